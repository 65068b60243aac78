"""Itti and Baldi (2009): how far each new frame moves what was believed about each place."""

import numpy as np
from scipy.special import digamma, gammaln

from engine.detection.baselines.cue import Baseline, MeanOfMap
from engine.detection.baselines.second import Second
from engine.saliency.channels import intensity, opponent_colours, orientations
from engine.saliency.maps import resized

GRID = (16, 12)
WORKING_SIZE = (56, 40)
MEMORY = 0.7
"""The share of its evidence that a belief keeps from frame to frame."""
RATE = 1 / (1 - MEMORY)
"""The Gamma distribution's rate, which settles here whatever is seen."""
SPIKES = 10
"""The Poisson count that stands for a feature at full strength."""


def spike_counts(picture: np.ndarray) -> np.ndarray:
    small = resized(picture, WORKING_SIZE)
    brightness = intensity(small)
    hues = [np.maximum(sign * colour, 0) for colour in opponent_colours(small) for sign in (1, -1)]
    features = [resized(feature, GRID) for feature in (brightness, *hues, *orientations(brightness))]
    return 0.1 + SPIKES * np.array(features, float)


def gamma_divergence(posterior: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Kullback-Leibler divergence between Gamma distributions of these shapes and of one rate."""
    return (posterior - prior) * digamma(posterior) - gammaln(posterior) + gammaln(prior)


class SurpriseCue(MeanOfMap):
    def __init__(self) -> None:
        self._shapes: np.ndarray | None = None

    def saliency(self, second: Second) -> np.ndarray:
        surprise = np.mean([self._observe(spike_counts(picture)) for picture in second.pictures], axis=0)
        return surprise / (1 + surprise)

    def _observe(self, counts: np.ndarray) -> np.ndarray:
        prior = RATE * counts if self._shapes is None else self._shapes
        self._shapes = MEMORY * prior + counts
        return gamma_divergence(self._shapes, prior).sum(axis=0)


class Surprise(Baseline):
    cues = ("surprise",)
