"""The stored marks as the engine takes them. Private time is cut out here, so it is unseen everywhere."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from annotator.results.truth.models import Correction
from annotator.studies.models import Video
from annotator.work.models import Annotator, Assignment, Purpose, Reference
from engine.intervals import Interval, Intervals
from engine.marks import Mark, Role, Viewing


class Submission(NamedTuple):
    """A submitted assignment. It has a viewing for each stretch that is not private."""

    pk: int
    video_id: int
    chunk_id: int | None
    annotator: str
    role: Role
    viewings: list[Viewing]


def submissions(
    videos: Iterable[Video], label: str = "", only: Iterable[int] | None = None
) -> list[Submission]:
    """`only` picks assignments by id."""
    by_id = {video.pk: video for video in videos}
    rows = Assignment.objects.filter(video__in=by_id, state=Assignment.State.SUBMITTED).order_by("pk")
    if only is not None:
        rows = rows.filter(pk__in=only)
    fields = ("pk", "video_id", "chunk_id", "start_ms", "end_ms", "marks", "purpose", "review")
    found = []
    for row in rows.values(*fields, "annotator__name", "annotator__role", "annotator__excluded").iterator():
        video = by_id[row["video_id"]]
        name, role, seen = row["annotator__name"], _role(row), Interval(row["start_ms"], row["end_ms"])
        viewings = _public(video, Viewing(video.name, name, to_marks(row["marks"]), seen, role, label))
        found.append(Submission(row["pk"], video.pk, row["chunk_id"], name, role, viewings))
    return found


def submitted_viewings(videos: Iterable[Video], label: str = "") -> list[Viewing]:
    """Everything that was submitted, under pseudonyms. Each viewing's role says whether it counts."""
    return [viewing for submission in submissions(videos, label) for viewing in submission.viewings]


def corrected_viewings(videos: Iterable[Video], label: str = "") -> list[Viewing]:
    by_id = {video.pk: video for video in videos}
    viewings: list[Viewing] = []
    for correction in Correction.objects.filter(video__in=by_id):
        video = by_id[correction.pk]
        whole = Viewing(video.name, "corrected", to_marks(correction.marks), None, Role.CORRECTED, label)
        viewings += map(whole.within, to_intervals(correction.stretches) - video.private)
    return viewings


def reference_viewings(videos: Iterable[Video], label: str = "") -> list[Viewing]:
    by_id = {video.pk: video for video in videos}
    viewings = []
    for reference in Reference.objects.filter(chunk__video__in=by_id).select_related("chunk"):
        video = by_id[reference.chunk.video_id]
        marks, seen = to_marks(reference.marks), reference.chunk.interval
        viewings += _public(video, Viewing(video.name, "reference", marks, seen, Role.REFERENCE, label))
    return viewings


def to_marks(stored: Iterable[Mapping[str, Any]]) -> tuple[Mark, ...]:
    return tuple(Mark(mark["start_ms"], mark["end_ms"], None, mark.get("answers") or {}) for mark in stored)


def to_intervals(stored: Iterable[Mapping[str, Any]]) -> Intervals:
    return Intervals((span["start_ms"], span["end_ms"]) for span in stored)


def to_spans(intervals: Iterable[Interval]) -> list[dict[str, int]]:
    return [interval._asdict() for interval in intervals]


def _role(row: Mapping[str, Any]) -> Role:
    if row["annotator__excluded"] or row["review"] == Assignment.Review.REJECTED:
        return Role.REJECTED
    if row["purpose"] != Purpose.LABEL:
        return Role.PRACTICE
    return Role.RECORDER if row["annotator__role"] == Annotator.Role.RECORDER else Role.CROWD


def _public(video: Video, viewing: Viewing) -> list[Viewing]:
    if not video.private_stretches or not viewing.seen:
        return [viewing]
    return [viewing.within(stretch) for stretch in Intervals([viewing.seen]) - video.private]
