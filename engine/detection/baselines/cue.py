"""What a baseline keeps of each second's pictures, and the detector that starts from it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from engine.detection.baselines.second import Second
from engine.detection.footage import Footage
from engine.detection.ranking import Ranker


class Cue(ABC):
    """Is shown one video's seconds in order, and may remember earlier ones."""

    version = "1"
    """Part of the cache's key, so it must change whenever the values would."""

    @abstractmethod
    def __call__(self, second: Second) -> np.ndarray:
        """An array that has the same shape for every second."""


class MeanOfMap(Cue):
    @abstractmethod
    def saliency(self, second: Second) -> np.ndarray:
        """A map with values from 0 to 1."""

    def __call__(self, second: Second) -> np.ndarray:
        return np.asarray(self.saliency(second).mean())


class Baseline(Ranker):
    """Its features are its one cue."""

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        return cues[self.cues[0]]
