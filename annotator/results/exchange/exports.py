"""A study's marks and results as files. Private time is never in them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

from annotator.results.checking.final import final_viewings, require_complete
from annotator.results.detection.models import Prediction
from annotator.results.detection.predictions import predicted_viewings
from annotator.results.detection.queries import choice_of
from annotator.results.truth import merging
from annotator.results.truth.models import Correction
from annotator.results.truth.queries import LabelResult, current_truth
from annotator.results.truth.viewings import submitted_viewings, unvoted_viewings
from annotator.studies.models import Study, Video
from annotator.studies.videos.columns import video_infos
from annotator.web.errors import GoneError
from annotator.work.counting import answered, submitted, voting
from annotator.work.models import Assignment, Reference, SpotCheck
from engine.errors import InputError
from engine.formats.bundle import Bundle
from engine.formats.registry import WRITERS, archive_bytes, labels_bytes
from engine.formats.values import name_key
from engine.formats.videos import videos_bytes
from engine.labels.labelling import Labelling
from engine.labels.truth import labelling_of
from engine.marks import Mark, Point, Role, Viewing
from engine.progress import Progress, counted, part_of, silent

AnyMark = TypeVar("AnyMark", Mark, Point)


@dataclass(frozen=True)
class ExportScope:
    """The part of a study to export. Each kind of content is a method that gives its viewings."""

    study: Study
    video_id: int | None = None
    model_id: int | None = None
    label_key: str | None = None
    identities: bool = False
    progress: Progress = silent

    @cached_property
    def videos(self) -> list[Video]:
        """The videos by name. They are sorted here, as each database orders names differently."""
        rows = self.study.videos.all()
        return sorted(rows.filter(pk=self.video_id) if self.video_id else rows, key=attrgetter("name"))

    def marks(self) -> list[Viewing]:
        batches = counted(list(merging.batches(self.study, self.videos)), self.progress)
        work = [viewing for batch in batches for viewing in submitted_viewings(batch)]
        if self.identities:
            names = self._identities()
            work = [replace(viewing, annotator=names[viewing.annotator]) for viewing in work]
        return work + unvoted_viewings(self.videos)

    def consensus(self) -> list[Viewing]:
        """The consensus without corrections, as `linger consensus` would compute it from `marks`."""
        return self._merged(
            lambda result: labelling_of(
                result.agreed, result.seen_by_crowd, result.label.free_text, with_spread=True
            )
        )

    def corrected(self) -> list[Viewing]:
        return self._merged(attrgetter("truth"))

    def final(self) -> list[Viewing]:
        require_complete(self.study)
        return final_viewings(self.videos, current_truth(self.videos))

    def predictions(self) -> list[Viewing]:
        model_id = self.model_id or choice_of(self.study).model_id
        if model_id is None:
            raise InputError("No model is in use, so there are no predictions. Train or choose one first.")
        if not (model := self.study.trained_models.filter(pk=model_id).first()):
            raise GoneError("This study has no such model. It may have been deleted.")
        return predicted_viewings(model, self.videos)

    def everything(self) -> list[Viewing]:
        """All layers in one file.

        Results get the role "reference", so that they do not vote if the file is read again.
        """
        models = self.study.trained_models.order_by("pk")
        results = self.consensus() + [
            viewing for model in models for viewing in predicted_viewings(model, self.videos)
        ]
        return self.marks() + [replace(viewing, role=Role.REFERENCE) for viewing in results]

    def _merged(self, truth_of: Callable[[LabelResult], Labelling]) -> list[Viewing]:
        return [
            viewing
            for results in current_truth(self.videos).values()
            for key, result in results.items()
            for viewing in truth_of(result).viewings(
                result.video.name, key, "consensus", result.video.duration_ms
            )
        ]

    def _identities(self) -> dict[str, str]:
        """Real names by pseudonym.

        People with the same name also keep their pseudonym, so that they stay apart.
        """
        people = self.study.annotators.values_list("name", "identity", "recorder")
        names = {name: identity or recorder or name for name, identity, recorder in people}
        uses = Counter(map(name_key, names.values()))
        return {
            name: identity if uses[name_key(identity)] == 1 else f"{identity} ({name})"
            for name, identity in names.items()
        }

    def bundle(self, viewings: Iterable[Viewing]) -> Bundle:
        """Prepare the viewings for a writer: in order, and with label names in place of keys."""
        labels = [label for label in self.study.scheme if self.label_key in (None, label.key)]
        names = {label.key: label.name for label in labels}
        asked = [
            question["key"] for label in labels for question in (*label.questions, *label.former_questions)
        ]
        named = [
            replace(
                viewing,
                label=names[viewing.label],
                marks=(*_in_order(viewing.marks),),
                points=(*_in_order(viewing.points),),
            )
            for viewing in sorted(viewings, key=attrgetter("video"))
            if viewing.label in names
        ]
        durations_ms = {video.name: video.duration_ms for video in self.videos if video.duration_ms}
        bundle = Bundle.of(named, durations_ms, [label.spec for label in labels])
        return replace(bundle, fps=max((video.fps for video in self.videos), default=None), questions=asked)


def _in_order(marks: Iterable[AnyMark]) -> Iterator[AnyMark]:
    """Sort each mark's answers.

    PostgreSQL does not keep their order, and the file must not depend on the database.
    """
    return (
        mark._replace(answers=dict(sorted(mark.answers.items()))) if len(mark.answers) > 1 else mark
        for mark in marks
    )


class Content(NamedTuple):
    title: str
    description: str
    viewings: Callable[[ExportScope], list[Viewing]]
    formats: tuple[str, ...] = tuple(WRITERS)


CONTENTS = {
    "marks": Content("Marks", "Everyone's marks and answers, and the stretches they saw.", ExportScope.marks),
    "consensus": Content("Consensus", "The annotators' marks, merged.", ExportScope.consensus),
    "corrected": Content(
        "Corrected consensus",
        "With your corrections, references and checks. Models train on this.",
        ExportScope.corrected,
    ),
    "final": Content(
        "Final",
        "The same, with the chosen model wherever nobody has looked. Each mark says who made it.",
        ExportScope.final,
    ),
    "predictions": Content(
        "Predictions",
        "What the chosen model found. On a video that it learned from, "
        "this is what it found when trained without that video, where that could be done.",
        ExportScope.predictions,
    ),
    "everything": Content(
        "Side by side",
        "Tiers for each annotator, the consensus and each model.",
        ExportScope.everything,
        ("elan",),
    ),
}


class ExportChoice(NamedTuple):
    what: str
    content: Content
    available: bool


def offers(study: Study) -> list[ExportChoice]:
    """What the page lists, and whether there is anything in it yet."""
    work = Assignment.objects.filter(video__study=study)
    marked = submitted(work).exists()
    corrected = (
        Correction.objects.filter(video__study=study).exclude(stretches=[]).exists()
        or Reference.objects.filter(chunk__video__study=study).exists()
        or answered(SpotCheck.objects.filter(video__study=study)).exists()
    )
    predicted = Prediction.objects.filter(model=choice_of(study).model_id).exists()
    available = {
        "marks": marked or corrected,
        "consensus": voting(work).exists(),
        "corrected": corrected,
        "final": predicted,
        "predictions": predicted,
        "everything": marked or corrected or predicted,
    }
    return [ExportChoice(what, content, available[what]) for what, content in CONTENTS.items()]


def extension_of(selection: ExportScope, what: str, to: str) -> str:
    """The extension of the exported file. Raises an error for content or a format that is not offered."""
    if what not in (*CONTENTS, "videos"):
        raise GoneError(f"Choose from: {', '.join(CONTENTS)}, videos.")
    formats = CONTENTS[what].formats if what in CONTENTS else ("csv",)
    if to not in formats:
        raise InputError(f"This is only written as {formats[0]}. Add to={formats[0]}.")
    return ".zip" if WRITERS[to].holds_one_video and not selection.video_id else WRITERS[to].extension


def export_bytes(scope: ExportScope, what: str, to: str, progress: Progress = silent) -> bytes:
    if what == "videos":
        return videos_bytes(video_infos(scope.study, scope.videos))
    is_archive = extension_of(scope, what, to) == ".zip"
    read_share = 0.02 if WRITERS[to].is_slow else 0.3 if is_archive else 0.6
    scope = replace(scope, progress=part_of(progress, 0, read_share))
    bundle = scope.bundle(CONTENTS[what].viewings(scope))
    progress(read_share)
    write = archive_bytes if is_archive else labels_bytes
    return write(bundle, to, part_of(progress, read_share, 1))
