"""Scores for detections that are separate instances, which may overlap, as action-detection papers have them.

Mean average precision follows the ActivityNet challenge (Caba Heilbron et al., CVPR 2015). A label's
predictions are taken from the highest score down. Each claims the free true instance in its video with
which its IoU is greatest, if that reaches the threshold. Average precision is the area under the curve of
precision against recall, where precision is the best at that recall or any higher one.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from engine.intervals import Interval
from engine.marks import Mark

IOU_THRESHOLDS_PERCENT = tuple(range(50, 100, 5))

Instances = Mapping[str, Sequence[Mark]]
"""One label's marks, by video."""


def mean_average_precision(predicted: Instances, truth: Instances) -> float | None:
    """One label's average precision, averaged over the thresholds.

    None if nothing is true or a prediction has no score. Videos that the truth lacks are unknown, so
    predictions in them are left out.
    """
    count = sum(map(len, truth.values()))
    scores = [mark.score for video in truth for mark in predicted.get(video, ())]
    if not count or None in scores:
        return None
    hits = np.concatenate([_hits(predicted.get(video, ()), marks) for video, marks in truth.items()])
    ranked = hits[np.argsort(-np.array(scores, float), kind="stable")]
    precision = ranked.cumsum(axis=0) / np.arange(1, len(ranked) + 1)[:, None]
    best_from_here = np.maximum.accumulate(precision[::-1], axis=0)[::-1]
    return fmean((best_from_here * ranked).sum(axis=0) / count)


def _hits(predicted: Sequence[Mark], truth: Sequence[Mark]) -> np.ndarray:
    """By prediction and threshold, whether it claims a true instance."""
    hits = np.zeros((len(predicted), len(IOU_THRESHOLDS_PERCENT)), bool)
    claimed = set()
    matches = _close_matches(predicted, truth)
    for ours in sorted(matches, key=lambda ours: -(predicted[ours].score or 0)):
        for column, threshold in enumerate(IOU_THRESHOLDS_PERCENT):
            free = (
                true_mark
                for true_mark, iou in matches[ours]
                if iou >= threshold and (true_mark, threshold) not in claimed
            )
            if (theirs := next(free, None)) is not None:
                claimed.add((theirs, threshold))
                hits[ours, column] = True
    return hits


def _close_matches(predicted: Sequence[Mark], truth: Sequence[Mark]) -> dict[int, list[tuple[int, float]]]:
    """For each prediction that has any, the true instances with an IoU of 50% or more, the closest first."""
    order = sorted(range(len(truth)), key=lambda number: truth[number].start_ms)
    starts_ms = [truth[number].start_ms for number in order]
    matches = {}
    for ours, mark in enumerate(predicted):
        span = mark.interval
        # An instance that starts further off than the prediction is long cannot share half of their union.
        near = order[
            bisect_left(starts_ms, span.start_ms - span.length_ms) : bisect_left(starts_ms, span.end_ms)
        ]
        ious = ((theirs, _iou_percent(span, truth[theirs].interval)) for theirs in near)
        if close := [pair for pair in ious if pair[1] >= IOU_THRESHOLDS_PERCENT[0]]:
            matches[ours] = sorted(close, key=lambda pair: -pair[1])
    return matches


def _iou_percent(a: Interval, b: Interval) -> float:
    """Multiplied before it is divided, so that an IoU which is exactly at a threshold reaches it."""
    shared_ms = a.overlap_ms(b)
    return 100 * shared_ms / (a.length_ms + b.length_ms - shared_ms)


def count_matches(predicted: Sequence[Mark], truth: Sequence[Mark]) -> int:
    """The most one-to-one pairs whose IoU is at least a half."""
    matches = _close_matches(predicted, truth)
    if not matches:
        return 0
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    rows, columns = np.array(
        [(ours, true_mark) for ours, close in matches.items() for true_mark, _ in close], np.int32
    ).T
    graph = csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(predicted), len(truth)))
    return int((maximum_bipartite_matching(graph) >= 0).sum())
