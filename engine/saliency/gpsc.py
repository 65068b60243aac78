"""Gaze prediction by sparse coding: colour features, joined by CCA, coded by orthogonal matching pursuit."""

import numpy as np

from engine.saliency.coding import canonical_variates, omp_residuals, unit_rows
from engine.saliency.dictionary import Coder, dictionary_map
from engine.saliency.methods import DEFAULT_SPARSITY
from engine.saliency.scene import Scene
from engine.saliency.superpixels import Superpixels

RIDGE = 0.01


def pursuit(superpixels: Superpixels, sparsity: int) -> Coder:
    """The features have unit length, so an error is a share of its feature's norm."""
    histograms = superpixels.histograms[:, superpixels.histograms.any(axis=0)]
    features = unit_rows(np.hstack(canonical_variates(superpixels.colours, histograms, RIDGE)))
    return lambda members, allowed: np.linalg.norm(
        omp_residuals(features, features[members], allowed, sparsity), axis=1
    )


class Gpsc:
    """Averages each frame's map with that of the frame before."""

    def __init__(self, sparsity: int = DEFAULT_SPARSITY) -> None:
        self._sparsity = sparsity
        self._before: np.ndarray | None = None

    def __call__(self, scene: Scene) -> np.ndarray:
        now = dictionary_map(scene.superpixels, pursuit(scene.superpixels, self._sparsity))
        before, self._before = self._before, now
        return now if before is None or scene.before is None else (before + now) / 2
