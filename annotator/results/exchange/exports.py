"""A study's marks and results as files. Private time is never in them."""

import gc
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from annotator.results.api import attachment
from annotator.results.detection.models import Prediction
from annotator.results.detection.queries import Predicted, choice_of
from annotator.results.truth import queries as truth
from annotator.results.truth.models import Correction
from annotator.results.truth.viewings import corrected_viewings, reference_viewings, submitted_viewings
from annotator.studies.access import is_owner
from annotator.studies.models import Study, Video
from annotator.web.errors import GoneError
from annotator.work.models import Assignment, Reference
from engine.errors import InputError
from engine.formats.bundle import Bundle
from engine.formats.names import bare_name
from engine.formats.registry import WRITERS, archive_bytes, labels_bytes
from engine.formats.source import MB
from engine.formats.values import name_key
from engine.formats.videos import videos_bytes
from engine.intervals import Intervals
from engine.labels.ballots import as_viewings
from engine.marks import Mark, Role, VideoInfo, Viewing

MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".eaf": "application/xml",
    ".json": "application/json",
    ".vtt": "text/vtt; charset=utf-8",
    ".zip": "application/zip",
}


@dataclass(frozen=True)
class Selection:
    """The part of a study that was asked for. Each content is a method that gives its viewings."""

    study: Study
    videos: list[Video]
    model_id: int | None = None
    identities: bool = False

    def marks(self) -> list[Viewing]:
        label = self.study.label
        submitted = submitted_viewings(self.videos, label)
        if self.identities:
            names = self._identities()
            submitted = [replace(viewing, annotator=names[viewing.annotator]) for viewing in submitted]
        viewings = submitted + reference_viewings(self.videos, label) + corrected_viewings(self.videos, label)
        return sorted(viewings, key=lambda viewing: viewing.video)

    def consensus(self) -> list[Viewing]:
        """The crowd's alone: what `linger consensus` makes of `marks`."""
        free_text = truth.open_questions(self.study)
        return self._merged(
            lambda own: (
                [agreed.as_mark(free_text, with_spread=True) for agreed in own.agreed],
                own.consensus.seen,
            )
        )

    def corrected(self) -> list[Viewing]:
        free_text = truth.open_questions(self.study)
        return self._merged(lambda own: (own.marks(free_text), own.track.seen))

    def predictions(self) -> list[Viewing]:
        model_id = self.model_id or choice_of(self.study).model_id
        if model_id is None:
            raise InputError("No model is in use, so there are no predictions. Train or choose one first.")
        model = get_object_or_404(self.study.trained_models, pk=model_id)
        return self._predicted(model.predictions.all())

    def everything(self) -> list[Viewing]:
        """For looking at side by side. Results are references here, so that they never vote."""
        results = self.consensus() + self._predicted(Prediction.objects.order_by("model_id"))
        return self.marks() + [replace(viewing, role=Role.REFERENCE) for viewing in results]

    def _merged(self, answer: Callable[[truth.Truth], tuple[Iterable[Mark], Intervals]]) -> list[Viewing]:
        current = truth.current_truth(self.study)
        return [
            viewing
            for video in self.videos
            if video.pk in current
            for viewing in self._answer(video, "consensus", *answer(current[video.pk]))
        ]

    def _predicted(self, rows: QuerySet[Prediction]) -> list[Viewing]:
        videos = {video.pk: video for video in self.videos}
        rows = rows.filter(video__in=videos).select_related("model").defer("scores")
        found = (Predicted(row, videos[row.video_id]) for row in rows)
        viewings = (
            viewing
            for own in found
            for viewing in self._answer(own.video, own.row.model.title, own.marks, own.track.seen)
        )
        return sorted(viewings, key=lambda viewing: viewing.video)

    def _answer(self, video: Video, by: str, marks: Iterable[Mark], seen: Intervals) -> list[Viewing]:
        return as_viewings(video.name, by, marks, seen, video.duration_ms, self.study.label)

    def _identities(self) -> dict[str, str]:
        """By pseudonym. Namesakes keep theirs too, or they would be one person to whoever reads the file."""
        people = self.study.annotators.values_list("name", "identity", "recorder")
        names = {name: identity or recorder or name for name, identity, recorder in people}
        uses = Counter(map(name_key, names.values()))
        return {name: own if uses[name_key(own)] == 1 else f"{own} ({name})" for name, own in names.items()}


class Content(NamedTuple):
    title: str
    description: str
    viewings: Callable[[Selection], list[Viewing]]
    formats: tuple[str, ...] = tuple(WRITERS)


CONTENTS = {
    "marks": Content(
        "Marks", "Everyone's intervals and answers, and the stretches they saw.", Selection.marks
    ),
    "consensus": Content("Consensus", "The annotators' marks, merged.", Selection.consensus),
    "corrected": Content(
        "Corrected consensus",
        "With your corrections and references. Models train on this.",
        Selection.corrected,
    ),
    "predictions": Content(
        "Predictions", "The intervals that the model in use found.", Selection.predictions
    ),
    "everything": Content(
        "Side by side",
        "A tier for each annotator, the consensus and each model.",
        Selection.everything,
        ("elan",),
    ),
}


class Offer(NamedTuple):
    what: str
    content: Content
    available: bool


def offers(study: Study) -> list[Offer]:
    """What the page lists, and whether there is anything in it yet."""
    marked = Assignment.objects.filter(video__study=study, state=Assignment.State.SUBMITTED).exists()
    corrected = (
        Correction.objects.filter(video__study=study).exclude(stretches=[]).exists()
        or Reference.objects.filter(chunk__video__study=study).exists()
    )
    predicted = Prediction.objects.filter(model=choice_of(study).model_id).exists()
    available = {
        "marks": marked or corrected,
        "consensus": marked,
        "corrected": corrected,
        "predictions": predicted,
        "everything": marked or corrected or predicted,
    }
    return [Offer(what, content, available[what]) for what, content in CONTENTS.items()]


def export_response(
    request: HttpRequest,
    study: Study,
    what: str,
    to: str,
    identities: bool,
    video_id: int | None = None,
    model_id: int | None = None,
) -> HttpResponse:
    if identities and not is_owner(request):
        raise PermissionDenied("Only the study's owners can see who the annotators are.")
    videos = study.videos.defer("thumbnails")
    chosen = [get_object_or_404(videos, pk=video_id)] if video_id else list(videos)
    stem = slugify(bare_name(chosen[0].name) if video_id else study.name, allow_unicode=True)[:80] or "study"
    extension, data = _file(
        Selection(study, chosen, model_id, identities), what, to, one_video=bool(video_id)
    )
    if len(data) > MB:
        gc.collect()  # the server seldom collects, so a large study's rows would stay in its memory
    return attachment(f"{stem}-{what}{extension}", data, MEDIA_TYPES[extension])


def _file(selection: Selection, what: str, to: str, one_video: bool) -> tuple[str, bytes]:
    """The extension and the content."""
    if what not in (*CONTENTS, "videos"):
        raise GoneError(f"Choose from: {', '.join(CONTENTS)}, videos.")
    formats = CONTENTS[what].formats if what in CONTENTS else ("csv",)
    if to not in formats:
        raise InputError(f"This is only written as {formats[0]}. Add to={formats[0]}.")
    infos = [VideoInfo(v.name, None, v.duration_ms or None, v.recorder, v.scenario) for v in selection.videos]
    if what == "videos":
        return ".csv", videos_bytes(infos)
    viewings = CONTENTS[what].viewings(selection)
    durations_ms = {info.name: info.duration_ms for info in infos if info.duration_ms}
    if WRITERS[to].holds_one_video and not one_video:
        return ".zip", archive_bytes(Bundle.of(viewings, durations_ms), to)
    return WRITERS[to].extension, labels_bytes(Bundle.of(viewings, durations_ms), to)
