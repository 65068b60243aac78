"""A detector for head cameras, which judges each moment by the head's motion in the half minute either side.

1. Reduce each flow grid to a few ego-motion signals, and average them over windows (`ego_motion`).
2. Boosted trees turn those into calibrated log-odds for each second, lowered in a video that has
   little engagement (`calibration`).
3. Viterbi decoding joins seconds into intervals, at a cost for each switch (`engine.evidence`).
4. The same trees, asked at every frame near a boundary, place it within the second.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from engine.detection.calibration import grow_calibrated, rarity_discount
from engine.detection.detector import LabelPrediction, Layout, Parameters, Sample
from engine.detection.ego_motion import Surroundings, Window, ego_signals
from engine.detection.footage import Footage
from engine.detection.ranking import engaged_share
from engine.detection.seconds import inside, middles_ms, scored
from engine.detection.streaming import LOOKAHEAD_FRAMES, moments
from engine.detection.trees import Trees
from engine.evidence import best_cuts, most_likely_states, probability, runs
from engine.intervals import Intervals, frame_to_ms
from engine.progress import Progress, part_of
from engine.video import MOTION_FPS

SPANS_S = (2, 5, 12, 30)
_PAST = [(-0.5, 0.5), *((-span_s, 0) for span_s in SPANS_S)]
WINDOWS = [*_PAST, *((0, span_s) for span_s in SPANS_S)]
STREAM_WINDOWS = [*_PAST, (0, LOOKAHEAD_FRAMES / MOTION_FPS)]

SWITCH_COST = 2.0  # in log-odds, summed over seconds
REFINE_FRAMES = 10  # how far a boundary may move from its whole second
SHORTEST_MS = 1000
AMPLE_ROWS = 1000


class OfflineContext:
    """The detector for whole videos, without the trees that only a stream uses."""

    cues: tuple[str, ...] = ()
    layout: Layout = {"share": (), "offline": Trees}

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        return ego_signals(flow)

    def fit(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        return {
            "share": engaged_share(samples),
            "offline": grow_calibrated(*_training_rows(samples, WINDOWS), progress),
        }

    def predict(self, parameters: Parameters, sample: Sample) -> LabelPrediction:
        if not sample.moves:
            return LabelPrediction.nothing(sample.footage)
        trees, surroundings = parameters["offline"], Surroundings(sample.features)
        duration_ms = sample.footage.duration_ms
        log_odds = trees(surroundings.at(middles_ms(duration_ms) * MOTION_FPS // 1000, WINDOWS))
        discount = rarity_discount(log_odds, float(parameters["share"]))
        trees, log_odds = trees.rescaled(1, -discount), log_odds - discount
        coarse = runs(most_likely_states(log_odds, SWITCH_COST))
        scores = probability(log_odds)
        return LabelPrediction(scores, scored(_refined(coarse, trees, surroundings, duration_ms), scores))


class Context(OfflineContext):
    layout: Layout = {**OfflineContext.layout, "stream": Trees}
    for_trials = OfflineContext()

    def fit(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        offline = super().fit(samples, trees, part_of(progress, 0, 0.6))
        return offline | {"stream": grow_streaming(samples, part_of(progress, 0.6, 1))}


def grow_streaming(samples: Sequence[Sample], progress: Progress) -> Trees:
    """The classifier that looks no further ahead than a stream allows. The features are `ego_signals`."""
    return grow_calibrated(*_training_rows(samples, STREAM_WINDOWS), progress)


def stream_scores(trees: Trees, grids: Iterable[np.ndarray]) -> Iterator[tuple[int, float]]:
    signals = (ego_signals(grid[None])[0] for grid in grids)
    for frame, recent, now in moments(signals, history=(max(SPANS_S) + 1) * MOTION_FPS):
        row = Surroundings(recent).at(np.array([now]), STREAM_WINDOWS)
        yield frame, probability(trees(row)).item()


def _training_rows(samples: Sequence[Sample], windows: Sequence[Window]) -> tuple[np.ndarray, np.ndarray]:
    """A row for each seen second, and up to one for each frame where labels are scarce."""
    seen_frames = sum(sample.truth.seen.total_ms for sample in samples) * MOTION_FPS // 1000
    step = next(step for step in (15, 5, 3, 1) if seen_frames >= step * AMPLE_ROWS or step == 1)
    rows, labels = [], []
    for sample in sorted(samples, key=lambda sample: (sample.footage.recorder, sample.footage.name)):
        frames = np.arange(step // 2, len(sample.features), step)
        times_ms = (2 * frames + 1) * 500 // MOTION_FPS
        seen = inside(sample.truth.seen, times_ms)
        rows.append(Surroundings(sample.features).at(frames[seen], windows))
        labels.append(inside(sample.truth.marked, times_ms[seen]))
    return np.concatenate(rows), np.concatenate(labels)


def _refined(runs_s: np.ndarray, trees: Trees, surroundings: Surroundings, duration_ms: int) -> Intervals:
    edges_s = runs_s.ravel()
    frames = edges_s[:, None] * MOTION_FPS + np.arange(-REFINE_FRAMES, REFINE_FRAMES)
    evidence = trees(surroundings.at(frames.ravel(), WINDOWS)).reshape(frames.shape)
    evidence[1::2] *= -1  # an end is the onset of not being engaged
    edges_ms = np.array([frame_to_ms(frame, MOTION_FPS) for frame in frames[:, 0] + best_cuts(evidence)], int)
    at_video_edge = (edges_s == 0) | (1000 * edges_s >= duration_ms)
    edges_ms = np.where(at_video_edge, 1000 * edges_s, edges_ms).clip(0, duration_ms)
    return Intervals(edges_ms.reshape(-1, 2).tolist()).at_least(SHORTEST_MS)
