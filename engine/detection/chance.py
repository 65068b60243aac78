"""Detectors that never look at the video. Every other method should be read against them."""

from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np

from engine.detection.detector import Layout, Parameters, Prediction, Sample
from engine.detection.footage import Footage
from engine.detection.seconds import inside, middles_ms, scored
from engine.intervals import Interval, Intervals
from engine.progress import Progress

QUANTILES = (np.arange(100) + 0.5) / 100
SHORTEST_GUESS_MS = 100


class Always:
    cues: tuple[str, ...] = ()
    layout: Layout = {}

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.ones(footage.seconds)

    def fit(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        return {}

    def predict(self, parameters: Parameters, sample: Sample) -> Prediction:
        whole = Interval(0, sample.footage.duration_ms)
        return Prediction(sample.features, scored([whole], sample.features))


class Random(Always):
    """Alternates gaps and intervals drawn from those of the training labels, seeded by the video's name."""

    layout: Layout = {"lengths_ms": QUANTILES.shape, "gaps_ms": QUANTILES.shape}

    def fit(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        lengths_ms = [each.length_ms for sample in samples for each in sample.truth.marked]
        gaps_ms = [each.length_ms for sample in samples for each in sample.truth.seen - sample.truth.marked]
        return {
            "lengths_ms": np.quantile(lengths_ms, QUANTILES),
            # The guess has one gap for each interval, so scaling them keeps the labels' engaged share.
            "gaps_ms": np.quantile(gaps_ms, QUANTILES) * len(gaps_ms) / len(lengths_ms),
        }

    def predict(self, parameters: Parameters, sample: Sample) -> Prediction:
        duration_ms = sample.footage.duration_ms
        random = np.random.default_rng(crc32(sample.footage.name.encode()))
        pairs = duration_ms // SHORTEST_GUESS_MS + 1
        steps_ms = np.column_stack([random.choice(parameters[of], pairs) for of in ("gaps_ms", "lengths_ms")])
        edges_ms = steps_ms.clip(SHORTEST_GUESS_MS, None).cumsum().clip(0, duration_ms).astype(int)
        marked = Intervals(edges_ms.reshape(-1, 2).tolist())
        scores = (inside(marked, middles_ms(duration_ms)) + random.random(sample.footage.seconds)) / 2
        return Prediction(scores, scored(marked, scores))
