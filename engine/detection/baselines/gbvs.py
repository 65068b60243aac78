"""Harel, Koch and Perona (2006), with flicker and motion among the channels."""

import numpy as np

from engine.detection.baselines.cue import Baseline, MeanOfMap
from engine.detection.baselines.second import Second
from engine.saliency import gbvs


class GbvsCue(MeanOfMap):
    def saliency(self, second: Second) -> np.ndarray:
        return gbvs.Gbvs()(second.scene)


class GbvsBaseline(Baseline):
    cues = ("gbvs",)
