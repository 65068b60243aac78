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
from engine.interval_rows import IntervalRows
from engine.intervals import Intervals
from engine.marks import Track
from engine.track_rows import TrackRows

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
        return cls(*scores_of(np.array([right, predicted, found, true])).tolist())

    @classmethod
    def mean(cls, scores: Iterable["Score"]) -> "Score":
        return cls(*map(fmean, zip(*scores, strict=True)))


class Scores(NamedTuple):
    frame: Score
    boundary: Score
    presence: Score
    iou: Score

    @classmethod
    def of(cls, table: np.ndarray) -> "Scores":
        """From `[metric, precision or recall or F1]`."""
        return cls(*map(Score._make, table.tolist()))

    def as_dict(self) -> dict[str, float]:
        """Flat, with keys such as `frame_f1` and `iou_recall`."""
        return {
            f"{metric}_{part}": value
            for metric, score in self._asdict().items()
            for part, value in score._asdict().items()
        }


def scores_of(counts: np.ndarray) -> np.ndarray:
    """Precision, recall and F1, from (right, predicted, found, true). Both run along the last axis.

    Of `predicted`, `right` were right; of `true`, `found` were found. Both sides empty scores 1, and one
    side empty 0.
    """
    right, predicted, found, true = np.moveaxis(counts, -1, 0)
    precision, recall = right / np.maximum(predicted, 1), found / np.maximum(true, 1)
    f1 = 2 * precision * recall / np.where(right + found, precision + recall, 1)
    return np.where(counts.any(axis=-1, keepdims=True), np.stack((precision, recall, f1), axis=-1), 1.0)


def compare(predicted: Track, truth: Track) -> Scores:
    return compare_each([(predicted, truth)])[0]


def compare_each(pairs: Iterable[tuple[Track, Track]]) -> list[Scores]:
    """For each (prediction, truth). Many at once cost far less than one at a time."""
    pairs = list(pairs)
    counts = count_agreement(*(TrackRows.of([pair[side] for pair in pairs]) for side in (0, 1)))
    return list(map(Scores.of, scores_of(counts)))


def count_agreement(predicted: TrackRows, truth: TrackRows) -> np.ndarray:
    """`[pair, metric, count]`, with the counts that `scores_of` takes. They add up over videos."""
    ours, theirs = _marked_where_both_saw(predicted, truth)
    our_rows, their_rows, both = ours.crossings(theirs)
    both_ms, our_ms, their_ms = both.lengths_ms, ours.lengths_ms[our_rows], theirs.lengths_ms[their_rows]

    def total(rows: IntervalRows, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(rows.owner, values, len(truth))

    frame_ms, present = total(both, both_ms), total(both, _one_to_one(our_rows, their_rows))
    # One side's intervals never touch, so no interval can share half of its union with two of them.
    tight = total(both, both_ms >= MIN_IOU * (our_ms + their_ms - both_ms))
    events = (
        (total(both, 2 * both_ms > our_ms), total(both, 2 * both_ms > their_ms)),
        (present, present),
        (tight, tight),
    )
    frame = frame_ms, total(ours, ours.lengths_ms), frame_ms, total(theirs, theirs.lengths_ms)
    counts = [frame, *((right, total(ours), found, total(theirs)) for right, found in events)]
    return np.array(counts, np.int64).transpose(2, 0, 1)


def _marked_where_both_saw(a: TrackRows, b: TrackRows) -> tuple[IntervalRows, IntervalRows]:
    shared = a.seen & b.seen
    return a.marked & shared, b.marked & shared


def _one_to_one(our_rows: np.ndarray, their_rows: np.ndarray) -> np.ndarray:
    """Which pairs of rows are matches. Intervals are in order and never cross, so greed is optimal."""
    taken, last_ours, last_theirs = [], -1, -1
    for ours, theirs in zip(our_rows.tolist(), their_rows.tolist(), strict=True):
        taken.append(ours != last_ours and theirs != last_theirs)
        if taken[-1]:
            last_ours, last_theirs = ours, theirs
    return np.array(taken, bool)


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


def overlap_each(a: TrackRows, b: TrackRows, tolerance_ms: int = TOLERANCE_MS) -> list[Overlap]:
    """The `overlap` of each pair of tracks."""
    if any(a.points_ms) or any(b.points_ms):
        return [overlap(*pair, tolerance_ms) for pair in zip(a.each, b.each, strict=True)]
    ours, theirs = _marked_where_both_saw(a, b)
    return list(map(Overlap, *(rows.totals_ms(len(a)).tolist() for rows in (ours & theirs, ours, theirs))))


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
    return mean_scores(compare_each(pair_videos(predicted, truth).values()))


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
