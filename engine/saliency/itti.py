"""Itti, Koch and Niebur (1998): centre against surround in intensity, colour and orientation."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from engine.saliency.channels import intensity, opponent_colours, orientations
from engine.saliency.maps import blurred, peak_one, resized
from engine.saliency.scene import Scene

CENTRE_SURROUND_LEVELS = [(centre, centre + step) for centre in (0, 1, 2) for step in (2, 3)]
"""A scene is already about as small as level 2 of the paper's pyramid."""
FAINT = 1e-3
SMOOTHING = 0.04


class Itti:
    def __call__(self, scene: Scene) -> np.ndarray:
        brightness = _pyramid(intensity(scene.rgb))
        channels = (
            [brightness],
            map(_pyramid, opponent_colours(scene.rgb)),
            zip(*map(orientations, brightness), strict=True),
        )
        return peak_one(blurred(np.sum([_conspicuity(channel) for channel in channels], axis=0), SMOOTHING))


def _pyramid(picture: np.ndarray) -> list[np.ndarray]:
    levels = [picture]
    for _ in range(CENTRE_SURROUND_LEVELS[-1][1]):
        levels.append(cv2.pyrDown(levels[-1]))
    return levels


def _conspicuity(pyramids: Iterable[Sequence[np.ndarray]]) -> np.ndarray:
    contrasts = [
        _promoted(np.abs(resized(pyramid[centre]) - resized(pyramid[surround])))
        for pyramid in pyramids
        for centre, surround in CENTRE_SURROUND_LEVELS
    ]
    return _promoted(np.sum(contrasts, axis=0))


def _promoted(contrast: np.ndarray) -> np.ndarray:
    """The paper's N: keeps a map with one strong peak, and mutes a map with many alike."""
    if contrast.max() < FAINT:
        return contrast
    contrast = peak_one(contrast)
    is_peak = (contrast == cv2.dilate(contrast, np.ones((5, 5), np.uint8))) & (contrast > 0.1)
    others = contrast[is_peak & (contrast < 1)]
    return contrast * (1 - others.mean()) ** 2 if len(others) else contrast
