"""The figures of one video. The timeline, the list and the report all use these, so they always agree."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from annotator.results.truth.queries import LabelResult
from engine.detection.label_set import marking_everything
from engine.marks import Track
from engine.metrics import overlap


class Match(NamedTuple):
    """How close an answer is to the truth, and how close marking everything would be."""

    f1: float
    trivial_f1: float
    compared_ms: int
    labels: int = 1

    @property
    def beats_trivial(self) -> bool:
        return self.f1 > self.trivial_f1


def match_of(track: Track, truth: LabelResult | None) -> Match | None:
    """Compare a track with the truth. None if too little is known, or neither side marked anything."""
    if truth is None or not truth.speaks_for_video or (f1 := overlap(track, truth.track).f1) is None:
        return None
    shared = track.seen & truth.track.seen
    trivial_f1 = overlap(marking_everything(shared, truth.label.is_point), truth.track).f1
    return Match(f1, trivial_f1 or 0, shared.total_ms)


def mean_match(matches: Iterable[Match | None]) -> Match | None:
    if not (known := list(filter(None, matches))):
        return None
    f1s, trivial_f1s, times_ms, _ = zip(*known, strict=True)
    return Match(fmean(f1s), fmean(trivial_f1s), max(times_ms), len(known))


def share_of(truth: LabelResult | None) -> float | None:
    """The share of the time seen that a state covers."""
    if truth is None or truth.label.is_point or not truth.speaks_for_video:
        return None
    return truth.track.marked.total_ms / truth.track.seen.total_ms
