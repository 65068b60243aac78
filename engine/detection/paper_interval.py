"""Su and Grauman's interval estimate: propose intervals from the frame scores, then judge each as a whole.

A set of proposals is an array of [start, end) rows, in seconds.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.detection.detector import Layout, Parameters, Sample
from engine.detection.learners import grow_forest
from engine.detection.paper_frame import PaperFrame
from engine.detection.seconds import second_labels, seen_rows
from engine.detection.trees import Trees
from engine.evidence import runs
from engine.intervals import Interval
from engine.progress import Progress, part_of

DECILES = np.arange(1, 10) / 10
PYRAMID = np.array([(part / parts, (part + 1) / parts) for parts in (1, 2, 4) for part in range(parts)])
CELLS = np.vstack([PYRAMID - 1, PYRAMID, PYRAMID + 1])  # before, within and after, in proposal lengths
PROPOSALS_AT_ONCE = 512
MAX_TRAINING_PROPOSALS = 60_000  # 65 kB each; beyond this a random sample is used


class PaperInterval(PaperFrame):
    learns: Layout = {"frames": Trees, "intervals": Trees}

    def learn(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        # A forest scores its own training data almost perfectly, and would propose only true intervals.
        forest, out_of_bag = grow_forest(*seen_rows(samples), trees, part_of(progress, 0, 0.3))
        proposals = []
        for sample in samples:
            seen, _ = second_labels(sample)
            scores = np.full(len(seen), np.nan)
            scores[seen], out_of_bag = np.split(out_of_bag, [seen.sum()])
            proposals.append(level_sets(scores))
        judge = _grow_judge(samples, proposals, trees, part_of(progress, 0.3, 1))
        return {"frames": forest, "intervals": judge}

    def score(self, parameters: Parameters, sample: Sample) -> np.ndarray:
        proposals = level_sets(super().score(parameters, sample))
        return _best_covering_score(parameters["intervals"], sample, proposals)


class PaperOracle(PaperFrame):
    """The upper bound: the proposals are the true intervals and the gaps between them."""

    learns: Layout = {"intervals": Trees}

    def learn(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        return {"intervals": _grow_judge(samples, list(map(_true_stretches, samples)), trees, progress)}

    def score(self, parameters: Parameters, sample: Sample) -> np.ndarray:
        return _best_covering_score(parameters["intervals"], sample, _true_stretches(sample))


def level_sets(scores: np.ndarray) -> np.ndarray:
    """Every run of scores at or above one of their deciles. NaN stands for unseen time."""
    return np.unique(np.vstack([runs(scores >= level) for level in np.nanquantile(scores, DECILES)]), axis=0)


def pyramids(features: np.ndarray, proposals: np.ndarray) -> Iterator[np.ndarray]:
    """In batches, the mean and variance of the features in each cell of each proposal.

    A cell has at least one second, and beyond the video's ends it has the nearest one.
    """
    moments = np.hstack([features, np.square(features, dtype=float)])
    sums = np.vstack([np.zeros(moments.shape[1]), moments.cumsum(axis=0)])
    for done in range(0, len(proposals), PROPOSALS_AT_ONCE):
        start, end = proposals[done : done + PROPOSALS_AT_ONCE].T[:, :, None]
        first = np.floor(start + CELLS[:, 0] * (end - start)).astype(int).clip(0, len(features) - 1)
        last = np.ceil(start + CELLS[:, 1] * (end - start)).astype(int).clip(first + 1, len(features))
        mean, mean_square = np.split((sums[last] - sums[first]) / (last - first)[..., None], 2, axis=2)
        yield np.hstack([mean, mean_square - mean**2], dtype=np.float32).reshape(len(start), -1)


def _true_stretches(sample: Sample) -> np.ndarray:
    seen, marked = second_labels(sample)
    return np.vstack([runs(seen & marked), runs(seen & ~marked)])


def _grow_judge(
    samples: Sequence[Sample], proposals: Sequence[np.ndarray], trees: int, progress: Progress
) -> Trees:
    kept_share = MAX_TRAINING_PROPOSALS / sum(map(len, proposals))
    random = np.random.default_rng(0)
    proposals = [each[random.random(len(each)) < kept_share] for each in proposals]
    # Filled in place and in the forest's own order: a copy would double the peak memory.
    width = 2 * len(CELLS) * samples[0].features.shape[1]
    rows = np.empty((sum(map(len, proposals)), width), np.float32, order="F")
    labels: list[bool] = []
    filled = 0
    for sample, each in zip(samples, proposals, strict=True):
        labels += [_is_true(sample, Interval(*proposal)) for proposal in (1000 * each).tolist()]
        for batch in pyramids(sample.features, each):
            rows[filled : filled + len(batch)] = batch
            filled += len(batch)
    forest, _ = grow_forest(rows, np.array(labels), trees, progress)
    return forest


def _is_true(sample: Sample, proposal: Interval) -> bool:
    return any(proposal.iou(true) > 0.5 for true in sample.truth.marked.overlapping(proposal))


def _best_covering_score(judge: Trees, sample: Sample, proposals: np.ndarray) -> np.ndarray:
    verdicts = (verdict for batch in pyramids(sample.features, proposals) for verdict in judge(batch))
    scores = np.zeros(len(sample.features))
    for (start, end), verdict in zip(proposals, verdicts, strict=True):
        scores[start:end] = np.maximum(scores[start:end], verdict)
    return scores
