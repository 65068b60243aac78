"""Pictures in which it is known what stands out."""

import cv2
import numpy as np

SIZE = (224, 160)
RED, GREEN, SKIN, GREY_BLUE = (220, 30, 30), (60, 150, 70), (205, 150, 120), (110, 120, 135)


def wall(seed=0, size=SIZE):
    """A grey-blue surface with a faint texture, which optical flow can follow."""
    noise = np.random.default_rng(seed).normal(0, 9, (size[1] // 8, size[0] // 8, 1)) + GREY_BLUE
    return cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC).astype(np.uint8)


def with_disc(picture, place, colour=RED, radius=14):
    middle = (round(place[0] * picture.shape[1]), round(place[1] * picture.shape[0]))
    return cv2.circle(picture.copy(), middle, radius, colour, cv2.FILLED)


def holding(picture, colour=(30, 60, 220)):
    """An object in the middle, with a hand below it."""
    return with_disc(with_disc(picture, (0.55, 0.8), SKIN, 30), (0.5, 0.5), colour, 26)


def distance(first, second):
    return float(np.hypot(*np.subtract(first, second)))
