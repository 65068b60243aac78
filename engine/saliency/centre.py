"""The middle of the frame, whatever it shows: the figure that any other method has to beat."""

import numpy as np

from engine.saliency.maps import CENTRE, gaussian
from engine.saliency.scene import Scene


class Centre:
    def __call__(self, scene: Scene) -> np.ndarray:
        return gaussian(CENTRE)
