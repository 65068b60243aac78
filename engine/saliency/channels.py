"""The early visual features of Itti, Koch and Niebur (1998), which several methods start from."""

import cv2
import numpy as np

GABORS = [
    cv2.getGaborKernel((7, 7), 1.5, angle, 4.5, 1.0, np.pi / 2, ktype=cv2.CV_32F)
    for angle in np.arange(4) * np.pi / 4
]
DARK = 0.1
"""Below this brightness, hue cannot be seen."""


def intensity(rgb: np.ndarray) -> np.ndarray:
    return cv2.transform(rgb.astype(np.float32), np.full((1, 3), 1 / (3 * 255)))


def opponent_colours(rgb: np.ndarray) -> list[np.ndarray]:
    """Red against green, and blue against yellow."""
    red, green, blue = cv2.split(rgb.astype(np.float32) / 255)
    brightest = np.maximum(np.maximum(red, green), blue)
    scale = (brightest >= DARK) / np.maximum(brightest, DARK)
    return [(red - green) * scale, (blue - np.minimum(red, green)) * scale]


def orientations(brightness: np.ndarray) -> list[np.ndarray]:
    """The strength of edges at 0, 45, 90 and 135 degrees."""
    return [np.abs(cv2.filter2D(brightness, -1, kernel)) for kernel in GABORS]
