"""Models, predictions and evaluations, for pages and exports. Nothing here loads a model file."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from math import ceil
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet, Sum

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.results.detection.jobs import EVALUATE, TRAIN
from annotator.results.detection.models import Choice, Evaluation, Prediction, TrainedModel
from annotator.results.truth.models import Correction
from annotator.studies.models import Member, Study, Video
from annotator.work.counting import voting
from annotator.work.models import Assignment, Reference
from engine.detection import figures
from engine.intervals import Intervals
from engine.marks import Mark, Track

MAX_MODELS_SHOWN = 6
_SCORES = [round(level / 255, 3) for level in range(256)]


@dataclass(frozen=True)
class Predicted:
    """A prediction as it may be shown: with nothing in private time."""

    row: Prediction
    video: Video

    @property
    def held_out(self) -> bool:
        """Whether it comes from a model that did not train on the video."""
        return self.row.basis != Prediction.Basis.TRAINED_ON

    @property
    def explanation(self) -> str:
        return self.row.get_basis_display()

    @cached_property
    def marks(self) -> list[Mark]:
        private = self.video.private
        if not private:
            return [Mark(*stored) for stored in self.row.marks]
        return [
            Mark(*piece, score)
            for start_ms, end_ms, score in self.row.marks
            for piece in Intervals([(start_ms, end_ms)]) - private
        ]

    @property
    def track(self) -> Track:
        seen = Intervals([(0, self.video.duration_ms)]) - self.video.private
        return Track(Intervals(mark.interval for mark in self.marks), seen)

    @property
    def scores(self) -> bytes:
        """A byte for each second, where 255 is a score of 1."""
        levels = bytearray(self.row.scores)
        for start_ms, end_ms in self.video.private:
            seconds = slice(start_ms // 1000, ceil(end_ms / 1000))
            levels[seconds] = bytes(len(levels[seconds]))
        return bytes(levels)

    @property
    def curve(self) -> list[float]:
        """The same, from 0 to 1."""
        return [_SCORES[level] for level in self.scores]


def video_predictions(video: Video) -> list[Predicted]:
    """The chosen model's first, then those of the newest other models. One query."""
    rows = video.predictions.select_related("model").defer("model__video_names")
    rows = rows.alias(chosen=Exists(Choice.objects.filter(model=OuterRef("model"))))
    return [Predicted(row, video) for row in rows.order_by("-chosen", "-model_id")[:MAX_MODELS_SHOWN]]


def chosen_predictions(videos: Iterable[Video]) -> dict[int, Predicted]:
    """The chosen model's, by video id. One query, which leaves out the scores."""
    by_id = {video.pk: video for video in videos}
    rows = Prediction.objects.filter(video__in=by_id, model__in=Choice.objects.values("model"))
    return {row.video_id: Predicted(row, by_id[row.video_id]) for row in rows.defer("scores")}


@dataclass(frozen=True)
class ModelCard:
    model: TrainedModel
    job: Job | None
    chosen: bool
    newer_labels: bool


def model_cards(study: Study, models: Iterable[TrainedModel]) -> list[ModelCard]:
    models = list(models)
    jobs = _latest_jobs([TRAIN.key(model_id=model.pk) for model in models])
    chosen_id = choice_of(study).model_id
    stamp = labels_stamp(study) if models else ""
    return [
        ModelCard(model, job, model.pk == chosen_id, model.labels_stamp not in ("", stamp))
        for model, job in zip(models, jobs, strict=True)
    ]


def chosen_card(study: Study) -> ModelCard | None:
    chosen = study.trained_models.filter(pk__in=Choice.objects.values("model"))
    return next(iter(model_cards(study, chosen)), None)


def choice_of(study: Study) -> Choice:
    return Choice.objects.filter(study=study).first() or Choice(study=study)


@dataclass(frozen=True)
class EvaluationCard:
    """What `detection/results.html` shows."""

    evaluation: Evaluation
    job: Job | None
    newer_labels: bool

    headings = tuple(figures.HEADLINES.values())

    @property
    def caption(self) -> str:
        return figures.caption(self.evaluation.figures or {})

    @property
    def rows(self) -> list[list[str]]:
        return figures.summary_rows(self.evaluation.figures or {})


def evaluation_cards(study: Study, evaluations: Iterable[Evaluation]) -> list[EvaluationCard]:
    evaluations = list(evaluations)
    jobs = _latest_jobs([EVALUATE.key(evaluation_id=each.pk) for each in evaluations])
    stamp = labels_stamp(study) if evaluations else ""
    return [
        EvaluationCard(evaluation, job, evaluation.labels_stamp not in ("", stamp))
        for evaluation, job in zip(evaluations, jobs, strict=True)
    ]


def latest_evaluations(study: Study) -> list[EvaluationCard]:
    """The newest finished evaluation of each kind, newest first."""
    newest = dict(study.evaluations.filter(ready=True).order_by("pk").values_list("title", "pk"))
    return evaluation_cards(study, study.evaluations.filter(pk__in=newest.values()))


def studies_to_test_on(study: Study, user: User) -> QuerySet[Study]:
    """Only those that the user owns, since the results name their videos to this study's members."""
    owned = Study.objects.filter(members__user=user, members__role=Member.Role.OWNER)
    return owned.exclude(pk=study.pk).order_by("name")


def labels_stamp(study: Study) -> str:
    """Changes whenever the truth that a model would train on may have changed."""
    votes = voting(Assignment.objects.filter(annotator__study=study))
    parts: list[Any] = [
        (study.consensus_rule, study.min_interval_ms),
        votes.aggregate(count=Count("pk"), ids=Sum("pk")),
        *Correction.objects.filter(video__study=study).order_by("pk").values_list("pk", "version"),
        *Reference.objects.filter(chunk__video__study=study).order_by("pk").values_list("chunk", "marks"),
        *study.videos.exclude(private_stretches=[]).order_by("pk").values_list("pk", "private_stretches"),
    ]
    return sha256(json.dumps(parts, default=int).encode()).hexdigest()


def _latest_jobs(keys: Sequence[str]) -> list[Job | None]:
    """For each key its running job, else its newest; None if that is done, or long tidied away."""
    later = Job.objects.filter(key=OuterRef("key"), pk__gt=OuterRef("pk"))
    current = Job.objects.filter(key__in=keys).exclude(state=Job.State.DONE).alias(replaced=Exists(later))
    current = current.filter(replaced=False) | current.filter(state=Job.State.RUNNING)
    jobs = {job.key: job for job in current.order_by("-pk")}
    return [jobs.get(key) for key in keys]
