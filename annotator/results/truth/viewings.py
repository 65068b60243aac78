"""The stored marks as the engine takes them. Private time is cut out here, so it is unseen everywhere."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from annotator.results.truth.models import Correction
from annotator.studies.models import Video
from annotator.work.counting import ROLE, submitted
from annotator.work.models import Assignment, Reference
from annotator.work.spans import to_intervals, to_marks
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
    rows = submitted(Assignment.objects.filter(video__in=by_id)).order_by("pk")
    if only is not None:
        rows = rows.filter(pk__in=only)
    fields = ("pk", "video_id", "chunk_id", "start_ms", "end_ms", "marks", "annotator__name")
    found, texts = [], dict[str, str]()
    for row in rows.values(*fields, role=ROLE).iterator():
        video = by_id[row["video_id"]]
        name, role, seen = row["annotator__name"], Role(row["role"]), Interval(row["start_ms"], row["end_ms"])
        viewing = Viewing(video.name, name, _lean_marks(row["marks"], texts), seen, role, label)
        viewings = _public(video, viewing, Intervals([seen])) if video.private_stretches else [viewing]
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
        viewings += _public(video, whole, to_intervals(correction.stretches))
    return viewings


def reference_viewings(videos: Iterable[Video], label: str = "") -> list[Viewing]:
    by_id = {video.pk: video for video in videos}
    viewings = []
    for reference in Reference.objects.filter(chunk__video__in=by_id).select_related("chunk"):
        video = by_id[reference.chunk.video_id]
        whole = Viewing(video.name, "reference", to_marks(reference.marks), None, Role.REFERENCE, label)
        viewings += _public(video, whole, Intervals([reference.chunk.interval]))
    return viewings


def _lean_marks(spans: list[dict[str, Any]], texts: dict[str, str]) -> tuple[Mark, ...]:
    """With one copy of each question and answer, kept in `texts`, which saves a fifth of the memory."""
    once = texts.setdefault
    for span in spans:
        span["answers"] = {once(key, key): once(text, text) for key, text in span.get("answers", {}).items()}
    return to_marks(spans)


def _public(video: Video, viewing: Viewing, seen: Intervals) -> list[Viewing]:
    """A viewing for each stretch of `seen` that is not private.

    A mark that reaches into private time loses its answers, as they may describe that part.
    """
    private = video.private
    marks = tuple(
        Mark(*own.interval) if any(private.overlapping(own.interval)) else own for own in viewing.marks
    )
    return list(map(replace(viewing, marks=marks).within, seen - private))
