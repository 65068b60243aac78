"""Weighted sparse coding (Li, Sun and Yu 2015): an atom costs more the less it is like what it codes."""

import numpy as np

from engine.saliency.coding import lasso_codes, unit_rows
from engine.saliency.dictionary import Coder, dictionary_map
from engine.saliency.scene import Scene

PENALTY = 0.01


def weighted_lasso(raw_features: np.ndarray) -> Coder:
    features = unit_rows(raw_features - raw_features.mean(axis=0)).astype(np.float32)

    def errors(members: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        atoms = features[members]
        unlikeness = np.exp(2 - 2 * features @ atoms.T)  # of the squared distance between unit vectors
        codes = lasso_codes(features, atoms, np.where(allowed, PENALTY * unlikeness, np.inf))
        return np.linalg.norm(features - codes @ atoms, axis=1)

    return errors


class Wscf:
    def __call__(self, scene: Scene) -> np.ndarray:
        superpixels = scene.superpixels
        by_colour = dictionary_map(superpixels, weighted_lasso(superpixels.colours))
        by_histogram = dictionary_map(superpixels, weighted_lasso(superpixels.histograms))
        return (by_colour + by_histogram) / 2
