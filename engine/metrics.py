"""How close one answer about a video is to another. Only time that both sides saw is compared.

frame     marked time, exactly
boundary  an interval counts if more than half of it lies in one interval of the other side
presence  the most one-to-one matches between intervals that overlap at all
iou       one-to-one matches whose intersection is at least half of their union
"""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from engine.errors import InputError
from engine.intervals import Interval, Intervals
from engine.marks import Track

log = logging.getLogger(__name__)

MIN_IOU = 0.5
TOLERANCE_MS = 1000
ONSET_TOLERANCES_MS = tuple(range(0, 10_001, 500))


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float

    @classmethod
    def from_counts(cls, right: float, predicted: float, found: float, true: float) -> "Score":
        """Of `predicted`, `right` were right; of `true`, `found` were found.

        Both sides empty scores 1, and one side empty 0.
        """
        if not predicted and not true:
            return cls(1.0, 1.0, 1.0)
        if not right and not found:
            return cls(0.0, 0.0, 0.0)
        precision, recall = right / predicted, found / true
        return cls(precision, recall, 2 * precision * recall / (precision + recall))

    @classmethod
    def mean(cls, scores: Iterable["Score"]) -> "Score":
        return cls(*map(fmean, zip(*scores, strict=True)))


class Scores(NamedTuple):
    frame: Score
    boundary: Score
    presence: Score
    iou: Score

    @classmethod
    def from_counts(cls, counts: np.ndarray) -> "Scores":
        """Of `count_agreement`."""
        return cls(*(Score.from_counts(*row) for row in counts.tolist()))

    def as_dict(self) -> dict[str, float]:
        """Flat, with keys such as `frame_f1` and `iou_recall`."""
        return {
            f"{metric}_{part}": value
            for metric, score in self._asdict().items()
            for part, value in score._asdict().items()
        }


def compare(predicted: Track, truth: Track) -> Scores:
    return Scores.from_counts(count_agreement(predicted, truth))


def count_agreement(predicted: Track, truth: Track) -> np.ndarray:
    """For each metric, a row of what `Score.from_counts` takes. Such tables add up over videos."""
    shared = predicted.seen & truth.seen
    ours, theirs = predicted.marked & shared, truth.marked & shared
    pairs = [(a, b) for a in ours for b in theirs.overlapping(a)]
    both_ms, right, found, close = 0, 0, 0, []
    for pair in pairs:
        (our_start, our_end), (their_start, their_end) = pair
        shared_ms = min(our_end, their_end) - max(our_start, their_start)
        both_ms += shared_ms
        right += 2 * shared_ms > our_end - our_start
        found += 2 * shared_ms > their_end - their_start
        if shared_ms >= MIN_IOU * (max(our_end, their_end) - min(our_start, their_start)):
            close.append(pair)
    present, tight = _most_matches(pairs), _most_matches(close)
    events = ((right, found), (present, present), (tight, tight))
    frame = both_ms, ours.total_ms, both_ms, theirs.total_ms
    return np.array([frame, *((right, len(ours), found, len(theirs)) for right, found in events)])


def _most_matches(pairs: Iterable[tuple[Interval, Interval]]) -> int:
    """Count one-to-one matches. Intervals are in order and never cross, so matching greedily is optimal."""
    count, last_a, last_b = 0, None, None
    for a, b in pairs:
        if a != last_a and b != last_b:
            count, last_a, last_b = count + 1, a, b
    return count


class Overlap(NamedTuple):
    """What two sides marked, and what both did: milliseconds of a state, or numbers of events."""

    both: int = 0
    ours: int = 0
    theirs: int = 0

    @property
    def f1(self) -> float | None:
        """None if neither side marked anything."""
        return 2 * self.both / (self.ours + self.theirs) if self.ours + self.theirs else None

    @classmethod
    def total(cls, overlaps: Iterable["Overlap"]) -> "Overlap":
        return cls(*map(sum, zip(*overlaps, strict=True)))


def overlap(a: Track, b: Track, tolerance_ms: int = TOLERANCE_MS) -> Overlap:
    """Over the time that both saw: in events if they marked only points, and otherwise in time."""
    ours, theirs = a.marked & b.seen, b.marked & a.seen
    if ours or theirs or not (a.points_ms or b.points_ms):
        return Overlap((ours & theirs).total_ms, ours.total_ms, theirs.total_ms)
    ours_ms, theirs_ms = a.within(b.seen).points_ms, b.within(a.seen).points_ms
    return Overlap(len(match_times(ours_ms, theirs_ms, tolerance_ms)), len(ours_ms), len(theirs_ms))


def match_times(ours: Sequence[int], theirs: Sequence[int], tolerance_ms: int) -> list[tuple[int, int]]:
    """The most one-to-one pairs of sorted times within the tolerance, and of those the closest, as indices.

    Such pairs need never cross, so this aligns two sequences, and only times within reach are tried.
    """
    # best[j] aligns ours so far with theirs[:j]: its matches, minus its distance, and its chain of pairs.
    best: list[tuple[int, int, Any]] = [(0, 0, None)]
    merit = itemgetter(0, 1)
    for i, time_ms in enumerate(ours):
        low, high = bisect_left(theirs, time_ms - tolerance_ms), bisect_right(theirs, time_ms + tolerance_ms)
        best += best[-1:] * (high + 1 - len(best))
        before = best[low]
        for j in range(low, high):
            paired = before[0] + 1, before[1] - abs(time_ms - theirs[j]), (i, j, before[2])
            before = best[j + 1]
            best[j + 1] = max(best[j], before, paired, key=merit)
    pairs, chain = [], best[-1][2]
    while chain:
        i, j, chain = chain
        pairs.append((i, j))
    return pairs[::-1]


def mean_scores(scores: Iterable[Scores]) -> Scores:
    """The mean of each figure, over at least one comparison."""
    return Scores(*map(Score.mean, zip(*scores, strict=True)))


def pair_videos(predicted: Mapping[str, Track], truth: Mapping[str, Track]) -> dict[str, tuple[Track, Track]]:
    """(prediction, truth) for each of the truth's videos. A missing prediction has marked nothing."""
    if missing := [video for video in truth if video not in predicted]:
        log.warning(
            "The prediction lacks %d of the truth's %d videos, such as %s. They count as nothing marked.",
            *(len(missing), len(truth), missing[0]),
        )
    pairs = {video: (predicted.get(video, Track(Intervals(), t.seen)), t) for video, t in truth.items()}
    comparable = {video: (a, b) for video, (a, b) in pairs.items() if a.seen & b.seen}
    if not comparable:
        raise InputError("There is no stretch of video that both sides saw. Check seen_start and seen_end.")
    if apart := [video for video in pairs if video not in comparable]:
        log.warning(
            "Left out %d videos, such as %s, that the two sides saw no common part of.", len(apart), apart[0]
        )
    return comparable


def score_videos(predicted: Mapping[str, Track], truth: Mapping[str, Track]) -> Scores:
    """The mean over the truth's videos."""
    return mean_scores(compare(*pair) for pair in pair_videos(predicted, truth).values())


def onset_curve(
    predicted: Mapping[str, Track],
    truth: Mapping[str, Track],
    tolerances_ms: Sequence[int] = ONSET_TOLERANCES_MS,
) -> list[Score]:
    """For each tolerance, the score of starts against the nearest on the other side; the videos' mean."""
    curves = [_onset_scores(*pair, tolerances_ms) for pair in pair_videos(predicted, truth).values()]
    return [Score.mean(scores) for scores in zip(*curves, strict=True)]


def _onset_scores(predicted: Track, truth: Track, tolerances_ms: Sequence[int]) -> list[Score]:
    shared = predicted.seen & truth.seen
    # A mark that starts where a seen stretch starts, in mid-video, is not an onset.
    cuts_ms = {stretch.start_ms for stretch in shared} - {0}
    ours, theirs = (
        [start_ms for start_ms, _ in track.marked & shared if start_ms not in cuts_ms]
        for track in (predicted, truth)
    )
    our_errors, their_errors = _distances(ours, theirs), _distances(theirs, ours)
    return [
        Score.from_counts(
            sum(error <= tolerance_ms for error in our_errors),
            len(ours),
            sum(error <= tolerance_ms for error in their_errors),
            len(theirs),
        )
        for tolerance_ms in tolerances_ms
    ]


def _distances(points: list[int], others: list[int]) -> list[float]:
    """From each point to the nearest of the sorted `others`."""

    def nearest(point: int) -> float:
        after = bisect_left(others, point)
        return min(
            (abs(point - other) for other in others[max(0, after - 1) : after + 1]), default=float("inf")
        )

    return [nearest(point) for point in points]
