"""Rahtu et al. (2010): a pixel is salient if its colour belongs to a window's inside and not to its rim."""

from itertools import product

import numpy as np

from engine.detection.baselines.cue import Baseline, MeanOfMap
from engine.detection.baselines.second import Second
from engine.saliency.maps import resized
from engine.saliency.superpixels import COLOUR_BINS, colour_bins

WINDOW_SIDES = (12, 20, 32, 44)
"""In cells of a map. The inside leaves out a fifth at each edge."""
PRIOR_INSIDE = 0.25


def inside_posterior(window: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """For each pixel of `inside`, by Bayes' rule, the chance that it is part of an object there."""
    inner = np.bincount(inside.ravel(), minlength=COLOUR_BINS)
    rim = np.bincount(window.ravel(), minlength=COLOUR_BINS) - inner + 1  # no colour is impossible
    for_object = PRIOR_INSIDE * inner / inside.size
    return (for_object / (for_object + (1 - PRIOR_INSIDE) * rim / (window.size - inside.size)))[inside]


class SalientObjectCue(MeanOfMap):
    def saliency(self, second: Second) -> np.ndarray:
        bins = colour_bins(resized(second.scene.rgb))
        best = np.zeros(bins.shape)
        for side in WINDOW_SIDES:
            rim = side // 5
            for top, left in product(*(range(0, length - side + 1, side // 4) for length in bins.shape)):
                inside = np.s_[top + rim : top + side - rim, left + rim : left + side - rim]
                posterior = inside_posterior(bins[top : top + side, left : left + side], bins[inside])
                best[inside] = np.maximum(best[inside], posterior)
        return best


class SalientObject(Baseline):
    cues = ("salient-object",)
