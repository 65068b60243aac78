"""Comparing someone's marks with a chunk's reference. One comparison gives both score and feedback."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from django.template.defaultfilters import pluralize

from annotator.work.marks import StoredMark
from annotator.work.models import Assignment, Reference
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import TOLERANCE_MS, Overlap, overlap

MOST_LABELS_TOLD = 4


@dataclass(frozen=True)
class Comparison:
    """The two sides' marks of one label, outside private time. At least one side has some."""

    key: str
    marked: Track
    expected: Track

    @property
    def overlap(self) -> Overlap:
        return overlap(self.marked, self.expected)

    @property
    def f1(self) -> float:
        return self.overlap.f1 or 0

    @property
    def words(self) -> str:
        """The comparison as the rest of a sentence that begins with “You”."""
        marked, expected = self.marked.marked, self.expected.marked
        if not marked and not expected:
            hits, given, wanted = self.overlap
            found = f"found {hits} of {wanted} point{pluralize(wanted)} to within {TOLERANCE_MS / 1000:g} s"
            return f"{found} and marked {given - hits} too many."
        hits = sum(any(marked.overlapping(interval)) for interval in expected)
        return (
            f"found {hits} of {len(expected)} mark{pluralize(len(expected))}, "
            f"left out {(expected - marked).total_ms / 1000:.1f} s "
            f"and marked {(marked - expected).total_ms / 1000:.1f} s too much."
        )


def compare(assignment: Assignment, reference: Reference) -> list[Comparison] | None:
    """Compare each label that both looked for. None if there is no such label, or all of it is private."""
    keys = [key for key in assignment.labels if key in reference.labels]
    seen = Intervals([assignment.seen]) - assignment.video.private
    if not keys or not seen:
        return None
    pairs = (
        Comparison(key, _track(assignment.marks, key, seen), _track(reference.marks, key, seen))
        for key in keys
    )
    return [pair for pair in pairs if pair.overlap.f1 is not None]


def score_of(comparisons: Sequence[Comparison]) -> float:
    """The mean F1 of the labels that either side marked. Agreeing that there is nothing scores 1."""
    return fmean(each.f1 for each in comparisons) if comparisons else 1.0


def in_words(comparisons: Sequence[Comparison], names: dict[str, str]) -> str:
    """The comparisons as feedback.

    `names` has each label that was asked for. With several, only the weakest are described.
    """
    if not comparisons:
        return "You agree 100% with the expected answer: there was nothing to mark."
    opening = (
        f"Your marks agree {score_of(comparisons):.0%} with the expected ones, which are now on the timeline."
    )
    if len(names) == 1:
        return f"{opening} You {comparisons[0].words}"
    weakest = sorted((each for each in comparisons if each.f1 < 1), key=lambda each: each.f1)
    return " ".join(
        [opening, *(f"“{names[each.key]}”: you {each.words}" for each in weakest[:MOST_LABELS_TOLD])]
    )


def _track(marks: Iterable[StoredMark], key: str, seen: Intervals) -> Track:
    times = [(mark["start_ms"], mark["end_ms"]) for mark in marks if mark["label"] == key]
    points_ms = tuple(start_ms for start_ms, end_ms in times if start_ms == end_ms)
    return Track(Intervals(time for time in times if time[0] < time[1]), seen, points_ms).within(seen)
