"""How accurate a model is in the time that nobody has checked, from the blind stretches alone.

Accuracy is the share of time in which the model is right. Each stretch is one observation, since its
seconds are right or wrong together. The interval is a Bayesian bootstrap with one more stretch added, all
wrong for the lower end and all right for the upper (Gaffke 2005; Learned-Miller and Thomas 2019). It thus
stays wide for a small sample, even if that holds no error.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.checking.coverage import BLIND_MS, Coverage
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import TOLERANCE_MS, match_times

DRAWS = 2000
LEVEL = 0.95
Tracks = Mapping[str, Track]


class Accuracy(NamedTuple):
    """An estimated accuracy, its 95% interval, and the blind stretches that it rests on."""

    value: float
    low: float
    high: float
    stretches: int
    seen_ms: int


class LabelAccuracy(NamedTuple):
    """`trivial` is the accuracy of marking nothing or everything, whichever does better in the sample."""

    accuracy: Accuracy
    trivial: float


class AccuracyEstimate(NamedTuple):
    """`overall` counts a moment as right only if every label is."""

    overall: Accuracy
    labels: dict[str, LabelAccuracy]


class BlindStretch(NamedTuple):
    """One blind stretch, with what the person and the model say of its video."""

    time: Intervals
    truth: Tracks
    predicted: Tracks


def fair_sample(videos: Sequence[Coverage]) -> Iterator[tuple[int, Intervals]]:
    """The blind stretches that form a fair sample of the unchecked time, with their videos' numbers.

    A stretch counts only once all those before it in the random order are marked. Otherwise videos that were
    added last, or that few people may see, would be missing from the sample.
    """
    lowest_open = min((next(video.by_lot(video.remainder), (1,))[0] for video in videos), default=1)
    for video in videos:
        for lot, time in video.by_lot((video.blind & video.unlabelled) - video.passed):
            if lot < lowest_open:
                yield video.number, time


def estimate(
    sample: Sequence[BlindStretch], labels: Iterable[str], remainder_ms: int
) -> AccuracyEstimate | None:
    """Estimate the accuracy, or return None if the sample is empty.

    A label that the model lacks counts as unmarked.
    """
    by_label, wrong_in = {}, [Intervals()] * len(sample)
    for label in labels:
        rows = []
        for index, (time, truth, predicted) in enumerate(sample):
            if label in truth and (seen := time & truth[label].seen):
                nothing = Track(Intervals(), seen)
                wrong = wrong_time(predicted.get(label, nothing), truth[label], seen)
                wrong_in[index] |= wrong
                rows.append((seen.total_ms, wrong.total_ms, wrong_time(nothing, truth[label], seen).total_ms))
        if rows:
            seen_ms, wrong_ms, marked_ms = np.array(rows).T
            share = float(marked_ms.sum() / seen_ms.sum())
            by_label[label] = LabelAccuracy(_accuracy(seen_ms, wrong_ms, remainder_ms), max(share, 1 - share))
    if not by_label:
        return None
    totals = ([observation.time.total_ms for observation in sample], [wrong.total_ms for wrong in wrong_in])
    return AccuracyEstimate(_accuracy(np.array(totals[0]), np.array(totals[1]), remainder_ms), by_label)


def wrong_time(predicted: Track, truth: Track, stretch: Intervals) -> Intervals:
    """A point that is missed or invented makes the whole stretch wrong, as it has no length of its own."""
    true_ms = truth.within(stretch).points_ms
    reach = Intervals((start - TOLERANCE_MS, end + TOLERANCE_MS) for start, end in stretch)
    near_ms = predicted.within(reach).points_ms
    matched = {near_ms[index] for index, _ in match_times(near_ms, true_ms, TOLERANCE_MS)}
    if len(matched) < len(true_ms) or not matched.issuperset(predicted.within(stretch).points_ms):
        return stretch
    ours, theirs = predicted.marked & stretch, truth.marked & stretch
    return (ours - theirs) | (theirs - ours)


def _accuracy(seen_ms: np.ndarray, wrong_ms: np.ndarray, remainder_ms: int) -> Accuracy:
    weights = np.random.default_rng(0).standard_exponential((DRAWS, len(seen_ms) + 1), np.float32)
    right_ms, total_ms = seen_ms - wrong_ms, weights @ np.append(seen_ms, BLIND_MS)
    low = np.quantile(weights @ np.append(right_ms, 0) / total_ms, (1 - LEVEL) / 2)
    high = np.quantile(weights @ np.append(right_ms, BLIND_MS) / total_ms, (1 + LEVEL) / 2)
    value = right_ms.sum() / seen_ms.sum()
    # A short remainder is itself a small sample, and can differ from the blind one by chance.
    widening = np.sqrt(1 + seen_ms.sum() / remainder_ms)
    low, high = np.clip(value + widening * (np.array([low, high]) - value), 0, 1)
    return Accuracy(float(value), float(low), float(high), len(seen_ms), int(seen_ms.sum()))
