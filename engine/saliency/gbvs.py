"""Graph-based visual saliency (Harel, Koch and Perona 2006): where a walk among unlike places settles."""

import cv2
import numpy as np

from engine.saliency.channels import intensity, opponent_colours, orientations
from engine.saliency.maps import TINY, blurred, peak_one, resized
from engine.saliency.scene import Scene

GRID = (24, 18)
ACTIVATION_SIGMA = 0.15
CONCENTRATION_SIGMA = 0.06
FAINT = 1e-3
SMOOTHING = 0.03


def _nearness(sigma: float) -> np.ndarray:
    places = np.dstack(np.meshgrid(*map(np.arange, GRID))).reshape(-1, 2) / GRID[0]
    return np.exp(-0.5 * ((places[:, None] - places) ** 2).sum(axis=2) / sigma**2).astype(np.float32)


_FAR, _NEAR = _nearness(ACTIVATION_SIGMA), _nearness(CONCENTRATION_SIGMA)
_NEAR[_NEAR < TINY] = 0  # denormal numbers are slow


def activation(feature: np.ndarray) -> np.ndarray:
    """The equilibrium, unscaled, of the chain that steps to near places in proportion to their unlikeness.

    Its weights are symmetric, so the equilibrium is each node's total weight: no iteration is needed.
    """
    return np.einsum("ij,ij->i", np.abs(feature[:, None] - feature), _FAR)


def concentrated(activity: np.ndarray) -> np.ndarray:
    """The equilibrium, unscaled, of the chain that steps to near places in proportion to their activity.

    Detailed balance gives this one in closed form too.
    """
    return activity * (_NEAR @ activity)


def channel_masses(scene: Scene) -> np.ndarray:
    """A map on GRID each for intensity, colour, orientation, flicker and motion, growing with contrast."""
    brightness = intensity(scene.rgb)
    channels = [[brightness], opponent_colours(scene.rgb), orientations(cv2.pyrDown(brightness))]
    channels += [[scene.flicker], [scene.own_motion]]
    masses = [
        np.mean([concentrated(activation(resized(feature, GRID).ravel())) for feature in channel], axis=0)
        for channel in channels
    ]
    return np.reshape(masses, (len(channels), GRID[1], GRID[0]))


class Gbvs:
    def __call__(self, scene: Scene) -> np.ndarray:
        masses = channel_masses(scene)
        equilibria = masses / (masses.sum(axis=(1, 2), keepdims=True) + FAINT)
        return peak_one(blurred(resized(equilibria.sum(axis=0)), SMOOTHING))
