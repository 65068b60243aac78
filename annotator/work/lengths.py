"""Fitting marks that were imported before their video to its length, once that is known."""

from annotator.studies.models import Video
from annotator.work import seats
from annotator.work.marks import StoredMark
from engine.errors import InputError
from engine.formats.loading import END_TOLERANCE_MS


def fit_to_length(video: Video) -> None:
    """Trim marks that end just past the video, and refuse any that go further, as an import does."""
    length_ms = video.duration_ms
    for work in video.assignments.all():
        last_ms = max([work.start_ms, *(mark["end_ms"] for mark in work.marks)])
        if last_ms > length_ms + END_TOLERANCE_MS or work.start_ms >= length_ms:
            raise InputError(
                f"{video.name} would last {length_ms / 1000:g} s, but the marks imported for it reach "
                f"{last_ms / 1000:g} s. Check that it is the right video, or undo that import."
            )
        work.end_ms = length_ms if work.ends_with_video else min(work.end_ms, length_ms)
        work.marks = [_before(mark, length_ms) for mark in work.marks if not _lies_past(mark, length_ms)]
        work.save(update_fields=["end_ms", "marks"])
    seats.work_changed(video.study, [video.pk])


def _lies_past(mark: StoredMark, length_ms: int) -> bool:
    """Whether the mark lies wholly past the end.

    A point never does, so that one on the last frame is kept.
    """
    return length_ms <= mark["start_ms"] < mark["end_ms"]


def _before(mark: StoredMark, length_ms: int) -> StoredMark:
    last_ms = length_ms - (mark["start_ms"] == mark["end_ms"])
    return mark | {"start_ms": min(mark["start_ms"], last_ms), "end_ms": min(mark["end_ms"], last_ms)}
