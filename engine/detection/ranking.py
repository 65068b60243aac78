"""The paper's way from scores to intervals, shared by its methods and by all its baselines."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np

from engine.detection.detector import LabelPrediction, Layout, Parameters, Sample
from engine.detection.footage import Footage
from engine.detection.seconds import flagged_time, scored
from engine.progress import Progress


class Ranker(ABC):
    """A detector that scores each second, and marks in every video the share that training had marked.

    It therefore finds "engagement" even in a video that has none.
    """

    cues: tuple[str, ...] = ()
    learns: Layout = {}

    @abstractmethod
    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray: ...

    def learn(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        """The parameters that `learns` lists."""
        return {}

    def score(self, parameters: Parameters, sample: Sample) -> np.ndarray:
        """A score from 0 to 1 for each second. Unless overridden, the features are the scores."""
        return sample.features

    @property
    def layout(self) -> Layout:
        return {"share": (), **self.learns}

    def fit(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        return {"share": engaged_share(samples), **self.learn(samples, trees, progress)}

    def predict(self, parameters: Parameters, sample: Sample) -> LabelPrediction:
        scores = np.clip(self.score(parameters, sample), 0, 1)
        marked = flagged_time(top_share(scores, parameters["share"]), sample.footage.duration_ms)
        return LabelPrediction(scores, scored(marked, scores))


def engaged_share(samples: Sequence[Sample]) -> float:
    marked_ms = sum((sample.truth.marked & sample.truth.seen).total_ms for sample in samples)
    return marked_ms / sum(sample.truth.seen.total_ms for sample in samples)


def top_share(scores: np.ndarray, share: float) -> np.ndarray:
    """Flag the highest scores, as nearly `share` of them as is possible without parting equal ones."""
    levels, counts = np.unique(scores, return_counts=True)
    shares_from_level = 1 - np.cumsum([0, *counts]) / len(scores)
    return scores >= np.append(levels, [np.inf])[np.abs(shares_from_level - share).argmin()]
