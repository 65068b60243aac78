"""Models and evaluations, for pages and exports. Nothing here loads a model file."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from django.db.models import Count, Max, Q, QuerySet, Sum

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.results.detection.jobs import EVALUATE, TRAIN
from annotator.results.detection.models import Choice, Evaluation, TrainedModel
from annotator.results.truth.models import Correction
from annotator.studies.models import Member, Study, Video
from annotator.work.counting import answered, voting
from annotator.work.models import Assignment, Reference, SpotCheck
from engine.detection import figures
from engine.detection.registry import METHODS, SPLITS
from engine.detection.splits import fold_name, folds_for
from engine.detection.verdict import Verdict
from engine.errors import InputError
from engine.marks import Role, VideoInfo

DELETED = "a deleted video"


@dataclass(frozen=True)
class ModelCard:
    model: TrainedModel
    job: Job | None
    chosen: bool
    newer_labels: bool
    verdict: Verdict | None
    """By the labels' present names."""
    labels: list[str]
    video_names: list[str]


def model_cards(
    study: Study, models: Iterable[TrainedModel], choice: Choice | None = None, stamp: str = ""
) -> list[ModelCard]:
    """What pages show of each model. Pass the study's `choice` and `labels_stamp` if you have them."""
    models = list(models)
    if not models:
        return []
    jobs = TRAIN.open_jobs("model_id", [model.pk for model in models])
    chosen_id, stamp = (choice or choice_of(study)).model_id, stamp or labels_stamp(study)
    labels, videos = (
        {label.key: label.name for label in study.scheme},
        dict(study.videos.values_list("pk", "name")),
    )
    return [
        ModelCard(
            model,
            jobs.get(model.pk),
            chosen=model.pk == chosen_id,
            newer_labels=model.labels_stamp not in ("", stamp),
            verdict=model.verdict.renamed(labels) if model.verdict else None,
            labels=_names_of(study.scheme.present(model.label_keys.values()), labels),
            video_names=[videos.get(pk, DELETED) for pk in model.video_ids],
        )
        for model in models
    ]


def _names_of(keys: set[str], names: dict[str, str]) -> list[str]:
    return [name for key, name in names.items() if key in keys]


def chosen_card(study: Study, stamp: str = "") -> ModelCard | None:
    chosen = study.trained_models.filter(pk__in=Choice.objects.values("model"))
    return next(iter(model_cards(study, chosen, stamp=stamp)), None)


def is_still_predicting(study: Study, videos: QuerySet[Video]) -> bool:
    """Whether the chosen model's job has yet to reach one of these videos."""
    model_id = choice_of(study).model_id
    lacking = videos.filter(state=Video.State.READY).exclude(predictions__model=model_id)
    return model_id is not None and lacking.exists() and TRAIN.is_unfinished(model_id=model_id)


def choice_of(study: Study) -> Choice:
    return Choice.objects.filter(study=study).first() or Choice(study=study)


@dataclass(frozen=True)
class EvaluationCard:
    """What `detection/results.html` shows."""

    evaluation: Evaluation
    job: Job | None
    newer_labels: bool

    @property
    def caption(self) -> str:
        return figures.caption(self._figures)

    @property
    def tables(self) -> list[tuple[list[str], list[list[str]]]]:
        tables = figures.summary_table(self._figures), figures.label_table(self._figures)
        return [(header, rows) for header, rows in tables if rows]

    @property
    def methods(self) -> list[tuple[str, str]]:
        """Each one's name, and what it does."""
        return [(name, METHODS[name].summary) for name in self.evaluation.methods if name in METHODS]

    @property
    def remarks(self) -> list[str]:
        return figures.remarks(self._figures)

    @property
    def _figures(self) -> figures.Figures:
        return self.evaluation.figures or {}


def figures_of(evaluation: Evaluation) -> dict[str, Any]:
    """The figures as `linger evaluate --json` prints them, with the present names of videos and recorders."""
    stored = evaluation.figures or {}
    rows = Video.objects.filter(study__in=[evaluation.study_id, evaluation.test_study_id or 0])
    videos, gone = _described(rows), VideoInfo(DELETED, recorder=DELETED, scenario=DELETED)
    folds = []
    for fold in stored["folds"]:
        train, test = ([videos.get(pk, gone) for pk in fold[side]] for side in ("train", "test"))
        names = {"train": sorted(each.name for each in train), "test": sorted(each.name for each in test)}
        folds.append({"name": fold_name(test, evaluation.split), **names})
    return stored | {"folds": folds}


def split_names(study: Study) -> list[str]:
    return list(dict.fromkeys([*SPLITS, *(name for name in study.video_columns if name != "test")]))


def possible_splits(study: Study) -> list[str]:
    """The splits for which enough different videos are labelled."""
    labelled = (
        Q(pk__in=voting(Assignment.objects.filter(video__study=study)).values("video"))
        | Q(pk__in=Correction.objects.exclude(stretches=[]).values("video"))
        | Q(pk__in=Reference.objects.values("chunk__video"))
        | Q(pk__in=_taught_checks(study).values("video"))
    )
    videos, possible = list(_described(study.videos.filter(labelled, state=Video.State.READY)).values()), []
    for split in split_names(study):
        with suppress(InputError):
            folds_for(videos, split)
            possible.append(split)
    return possible


def _described(videos: QuerySet[Video]) -> dict[int, VideoInfo]:
    rows = videos.values_list("pk", "name", "recorder", "scenario", "columns")
    return {row[0]: VideoInfo(row[1], None, None, *row[2:]) for row in rows}


def evaluation_cards(
    study: Study, evaluations: Iterable[Evaluation], stamp: str = ""
) -> list[EvaluationCard]:
    evaluations = list(evaluations)
    if not evaluations:
        return []
    jobs = EVALUATE.open_jobs("evaluation_id", [each.pk for each in evaluations])
    stamp = stamp or labels_stamp(study)
    return [
        EvaluationCard(evaluation, jobs.get(evaluation.pk), evaluation.labels_stamp not in ("", stamp))
        for evaluation in evaluations
    ]


def latest_evaluations(study: Study, stamp: str) -> list[EvaluationCard]:
    """The newest finished evaluation of each kind, newest first."""
    newest = study.evaluations.filter(ready=True).values("split", "test_study").annotate(last=Max("pk"))
    return evaluation_cards(
        study, study.evaluations.filter(pk__in=newest.values("last")).select_related("test_study"), stamp
    )


def studies_to_test_on(study: Study, user: User) -> QuerySet[Study]:
    """Other studies to test on.

    The user must own them, as the results show their video names to this study's members.
    """
    owned = Study.objects.filter(members__user=user, members__role=Member.Role.OWNER, restored_to=None)
    return owned.exclude(pk=study.pk).order_by("name")


def labels_stamp(study: Study) -> str:
    """Changes whenever the truth that a model would train on may have changed."""
    votes = voting(Assignment.objects.filter(video__study=study))
    parts: list[Any] = [
        (study.consensus_rule, [(label.key, label.group) for label in study.scheme if label.used]),
        votes.aggregate(count=Count("pk"), ids=Sum("pk")),
        *Correction.objects.filter(video__study=study).order_by("pk").values_list("pk", "version"),
        *Reference.objects.filter(chunk__video__study=study).order_by("pk").values_list("chunk", "marks"),
        *study.videos.exclude(private_stretches=[]).order_by("pk").values_list("pk", "private_stretches"),
    ]
    checks = _taught_checks(study).aggregate(ids=Sum("pk"), versions=Sum("version"))
    parts += [checks] * bool(checks["ids"])  # older stamps have no such part, and must stay valid
    return sha256(json.dumps(parts, default=int).encode()).hexdigest()


def _taught_checks(study: Study) -> QuerySet[SpotCheck]:
    return answered(SpotCheck.objects.filter(video__study=study)).exclude(role=Role.BLIND)
