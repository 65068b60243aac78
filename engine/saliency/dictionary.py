"""The loop that the sparse-coding methods share: code the superpixels, keep the salient ones, code again."""

from collections.abc import Callable

import numpy as np

from engine.saliency.maps import PRIOR_SIGMA, blurred, gaussian, peak_one
from engine.saliency.superpixels import Superpixels

MAX_ROUNDS = 4
SMOOTHING = 0.05
ERROR_FLOOR = 1e-4
"""Keeps a frame with nothing in it from getting an empty map: it gets the centre prior."""

Coder = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the dictionary's superpixels and `allowed[superpixel, atom]` to each superpixel's relative error."""


def coding_errors(coder: Coder, in_dictionary: np.ndarray) -> np.ndarray:
    """No superpixel may code itself: its error would be zero, whatever it showed."""
    members = np.flatnonzero(in_dictionary)
    return coder(members, np.arange(len(in_dictionary))[:, None] != members)


def background_errors(superpixels: Superpixels, coder: Coder) -> np.ndarray:
    """How badly the background explains each superpixel, from 0 to 1."""
    connectivity = superpixels.boundary_connectivity
    return peak_one(coding_errors(coder, connectivity >= np.median(connectivity)) + ERROR_FLOOR)


def dictionary_map(superpixels: Superpixels, coder: Coder) -> np.ndarray:
    """High where the background codes badly, the salient superpixels code well, and their centre is near.

    The first of these stays a factor in every round, as the loop alone drifts toward the prior.
    """
    evidence = unlike_background = np.sqrt(background_errors(superpixels, coder))
    salient = np.zeros(len(superpixels), bool)
    for _ in range(MAX_ROUNDS):
        offsets = (superpixels.places - _centroid(superpixels, evidence)) / PRIOR_SIGMA
        saliency = evidence * np.exp(-0.5 * (offsets**2).sum(axis=1))
        earlier, salient = salient, saliency > saliency.mean()
        if np.array_equal(earlier, salient):
            break
        evidence = unlike_background * np.exp(-coding_errors(coder, salient))
    return peak_one(
        blurred(superpixels.painted(evidence), SMOOTHING) * gaussian(_centroid(superpixels, evidence))
    )


def _centroid(superpixels: Superpixels, evidence: np.ndarray) -> np.ndarray:
    return np.average(superpixels.places, axis=0, weights=evidence * superpixels.areas)
