"""The eyes lead the head: look where the head is about to point, at something that stands out."""

import numpy as np

from engine.saliency.dictionary import SMOOTHING, background_errors
from engine.saliency.gbvs import Gbvs
from engine.saliency.gpsc import pursuit
from engine.saliency.maps import CENTRE, blurred, gaussian, peak_one
from engine.saliency.methods import DEFAULT_SPARSITY
from engine.saliency.scene import Scene

MAX_LEAD = 0.4
"""The prior's centre stays inside the frame, however fast the turn."""
CONTRAST_FLOOR = 1e-3


def head_prior(coming_turn: np.ndarray) -> np.ndarray:
    return gaussian(CENTRE + np.clip(coming_turn, -MAX_LEAD, MAX_LEAD))


class Fused:
    def __init__(self, sparsity: int = DEFAULT_SPARSITY) -> None:
        self._sparsity = sparsity

    def __call__(self, scene: Scene) -> np.ndarray:
        return peak_one(self.standing_out(scene) * head_prior(scene.coming_turn))

    def standing_out(self, scene: Scene) -> np.ndarray:
        """Unlike the background by sparse coding, and unlike its surroundings by GBVS."""
        errors = background_errors(scene.superpixels, pursuit(scene.superpixels, self._sparsity))
        unlike_background = np.sqrt(blurred(scene.superpixels.painted(errors), SMOOTHING))
        return unlike_background * (Gbvs()(scene) + CONTRAST_FLOOR)
