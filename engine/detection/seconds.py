"""Between intervals and arrays that have one value for each second."""

from collections.abc import Iterable, Sequence
from math import ceil

import numpy as np

from engine.detection.detector import Sample
from engine.evidence import runs
from engine.intervals import Interval, Intervals
from engine.marks import Mark


def middles_ms(duration_ms: int) -> np.ndarray:
    """The middle of each second. The last second may be incomplete."""
    starts_ms = np.arange(0, duration_ms, 1000)
    return (starts_ms + np.minimum(starts_ms + 1000, duration_ms)) // 2


def inside(intervals: Intervals, times_ms: np.ndarray) -> np.ndarray:
    edges_ms = np.array(list(intervals), np.int64).ravel()
    return np.searchsorted(edges_ms, times_ms, side="right") % 2 == 1


def covered_ms(time: Intervals, edges_ms: np.ndarray) -> np.ndarray:
    """How much of `time` lies between each edge and the next."""
    bounds_ms = np.array([(-1, -1), *time]).ravel()
    lengths_ms = np.diff(bounds_ms, prepend=0) * (np.arange(len(bounds_ms)) % 2)
    return np.diff(np.interp(edges_ms, bounds_ms, lengths_ms.cumsum()))


def sureness(scores: np.ndarray) -> np.ndarray:
    """Each second's chance of its likeliest outcome, from `[label, second]` of labels that never overlap."""
    return np.maximum(scores.max(axis=0), 1 - scores.sum(axis=0))


def second_labels(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """For each second, whether somebody saw it and whether it is marked."""
    times_ms = middles_ms(sample.footage.duration_ms)
    return inside(sample.truth.seen, times_ms), inside(sample.truth.marked, times_ms)


def seen_rows(samples: Sequence[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """The features and labels of all seen seconds, where features have one row for each second."""
    rows, labels = [], []
    for sample in samples:
        seen, marked = second_labels(sample)
        rows.append(sample.features[seen])
        labels.append(marked[seen])
    return np.concatenate(rows), np.concatenate(labels)


def flagged_time(flags: np.ndarray, duration_ms: int) -> Intervals:
    return Intervals(np.minimum(1000 * runs(flags), duration_ms).tolist())


def scored(intervals: Iterable[Interval], scores: np.ndarray) -> tuple[Mark, ...]:
    """Marks that carry the mean score of the seconds that they touch."""
    return tuple(
        Mark(start_ms, end_ms, round(float(scores[start_ms // 1000 : ceil(end_ms / 1000)].mean()), 3))
        for start_ms, end_ms in intervals
    )
