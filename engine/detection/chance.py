"""Detectors that never look at the video. Every other method should be read against them."""

from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np

from engine.detection.detector import LabelPrediction, Layout, Parameters, Sample
from engine.detection.footage import Footage
from engine.detection.label_set import LabelSet
from engine.detection.learner import Described, Learner, TrainingSet
from engine.detection.scoring import commonest
from engine.detection.seconds import inside, middles_ms, scored
from engine.intervals import Interval, Intervals
from engine.progress import Progress

QUANTILES = (np.arange(100) + 0.5) / 100
SHORTEST_GUESS_MS = 100


class Always(Learner):
    """Marks a lone label all the time. Of a group it marks the commonest label, which may be none."""

    def layout(self, labels: LabelSet) -> Layout:
        return {"marked": (len(labels.names),)}

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> None:
        return None

    def fit(self, training_set: TrainingSet, progress: Progress) -> Parameters:
        labels, truths = training_set.labels, [video.truth for video in training_set.videos]
        marked = {commonest(truths, choice)[0] if len(choice) > 1 else choice[0] for choice in labels.choices}
        return {"marked": np.array([name in marked for name in labels.names], float)}

    def predict(
        self, parameters: Parameters, labels: LabelSet, video: Described
    ) -> dict[str, LabelPrediction]:
        whole, ones = Interval(0, video.footage.duration_ms), np.ones(video.footage.seconds)
        always, never = LabelPrediction(ones, scored([whole], ones)), LabelPrediction.nothing(video.footage)
        return {
            name: always if on else never for name, on in zip(labels.names, parameters["marked"], strict=True)
        }


class Random:
    """Alternates gaps and intervals drawn from those of the training labels, seeded by the video's name."""

    cues: tuple[str, ...] = ()
    layout: Layout = {"lengths_ms": QUANTILES.shape, "gaps_ms": QUANTILES.shape}

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.empty(0)

    def fit(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        lengths_ms = [each.length_ms for sample in samples for each in sample.truth.marked]
        gaps_ms = [each.length_ms for sample in samples for each in sample.truth.seen - sample.truth.marked]
        return {
            "lengths_ms": np.quantile(lengths_ms, QUANTILES),
            # The guess has one gap for each interval, so scaling them keeps the labels' engaged share.
            "gaps_ms": np.quantile(gaps_ms, QUANTILES) * len(gaps_ms) / len(lengths_ms),
        }

    def predict(self, parameters: Parameters, sample: Sample) -> LabelPrediction:
        duration_ms = sample.footage.duration_ms
        random = np.random.default_rng(crc32(sample.footage.name.encode()))
        pairs = duration_ms // SHORTEST_GUESS_MS + 1
        steps_ms = np.column_stack([random.choice(parameters[of], pairs) for of in ("gaps_ms", "lengths_ms")])
        edges_ms = steps_ms.clip(SHORTEST_GUESS_MS, None).cumsum().clip(0, duration_ms).astype(int)
        marked = Intervals(edges_ms.reshape(-1, 2).tolist())
        scores = (inside(marked, middles_ms(duration_ms)) + random.random(sample.footage.seconds)) / 2
        return LabelPrediction(scores, scored(marked, scores))
