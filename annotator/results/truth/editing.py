"""What the researcher marks by hand: corrections, and the references of chunks."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator.jobs.events import Event, announce
from annotator.results.truth.models import Correction
from annotator.results.truth.places import reset_places
from annotator.studies.locking import lock_study
from annotator.studies.models import Chunk, Video
from annotator.work import references
from annotator.work.models import Assignment, Reference
from annotator.work.spans import to_answered_spans, to_intervals, to_marks, to_spans
from engine.errors import InputError
from engine.intervals import Interval

Spans = Sequence[Mapping[str, Any]]


class StaleError(InputError):
    """Saving would overwrite what was saved from elsewhere in the meantime."""


@transaction.atomic
def save_correction(video: Video, stretches: Spans, marks: Spans, version: int | None = None) -> Correction:
    """Replace the video's correction. `version`, if given, must be that of the one that is replaced."""
    whole = Interval(0, video.duration_ms)
    _require_inside(stretches, whole)
    overruled, kept = to_intervals(stretches), _sorted_marks(marks, whole)
    if to_intervals(kept) - overruled:
        raise InputError("Each corrected interval must lie inside the corrected stretches.")
    lock_study(video.study_id)
    correction, _ = Correction.objects.get_or_create(video=video)
    if (correction.stretches, correction.marks) == (to_spans(overruled), kept):
        return correction  # perhaps a request that was sent again, as its answer was lost
    if version not in (None, correction.version):
        raise StaleError("Someone, or another tab, has corrected this video meanwhile. Reload the page.")
    correction.stretches, correction.marks = to_spans(overruled), kept
    correction.version, correction.updated_at = correction.version + 1, timezone.now()
    correction.save()
    announce(Event.CORRECTED, video)
    return correction


@transaction.atomic
def save_reference(chunk: Chunk, use: str, marks: Spans, labels: Sequence[str] | None = None) -> Reference:
    lock_study(chunk.video.study_id)
    reference = references.store(chunk, use, marks, labels)
    _follow_reference(chunk)
    return reference


@transaction.atomic
def remove_reference(chunk: Chunk) -> None:
    lock_study(chunk.video.study_id)
    Reference.objects.filter(chunk=chunk).delete()
    _follow_reference(chunk)


def _follow_reference(chunk: Chunk) -> None:
    references.rescore(chunk.assignments.filter(state=Assignment.State.SUBMITTED))
    references.readmit(chunk.video.study)
    reset_places(chunk.video.study, Chunk.objects.filter(pk=chunk.pk))
    announce(Event.MARKS_CHANGED, chunk.video)


def _sorted_marks(marks: Spans, within: Interval) -> list[dict[str, Any]]:
    _require_inside(marks, within)
    kept = to_answered_spans(sorted(to_marks(marks), key=lambda mark: mark.start_ms))
    if any(first["end_ms"] > second["start_ms"] for first, second in pairwise(kept)):
        raise InputError("Intervals cannot overlap.")
    return kept


def _require_inside(spans: Iterable[Mapping[str, Any]], within: Interval) -> None:
    for span in spans:
        if not within.start_ms <= span["start_ms"] < span["end_ms"] <= within.end_ms:
            raise InputError(
                f"The interval from {span['start_ms']} to {span['end_ms']} ms must end after it starts, "
                f"and lie between {within.start_ms} and {within.end_ms} ms."
            )
