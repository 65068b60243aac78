"""Su and Grauman, *Detecting Engagement in Egocentric Video* (2016): the frame-wise estimate."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.detection.detector import Layout, Parameters, Sample
from engine.detection.footage import Footage
from engine.detection.learners import grow_forest
from engine.detection.ranking import Ranker
from engine.detection.seconds import seen_rows
from engine.detection.smoothing import smoothed_seconds
from engine.detection.trees import Trees
from engine.progress import Progress


class PaperFrame(Ranker):
    """A random forest on each second's smoothed cell vectors, with their mean and standard deviation."""

    learns: Layout = {"frames": Trees}

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        cells = smoothed_seconds(flow, footage.duration_ms).reshape(footage.seconds, -1, 2)
        return np.hstack([cells.reshape(len(cells), -1), cells.mean(axis=1), cells.std(axis=1)])

    def learn(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        forest, _ = grow_forest(*seen_rows(samples), trees, progress)
        return {"frames": forest}

    def score(self, parameters: Parameters, sample: Sample) -> np.ndarray:
        return parameters["frames"](sample.features)
