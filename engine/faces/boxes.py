"""Boxes are arrays whose last axis is left, top, right, bottom."""

import numpy as np


def centre(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def extent(boxes: np.ndarray) -> np.ndarray:
    """Width and height."""
    return boxes[..., 2:] - boxes[..., :2]


def side(boxes: np.ndarray) -> np.ndarray:
    """The longer of width and height."""
    return extent(boxes).max(axis=-1)


def around(middle: np.ndarray, size: np.ndarray | float) -> np.ndarray:
    return np.concatenate([middle - size / 2, middle + size / 2], axis=-1)


def moved(box: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return box + np.concatenate([shift, shift])


def hull(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest box that holds both."""
    return np.concatenate([np.minimum(first, second)[..., :2], np.maximum(first, second)[..., 2:]], axis=-1)


def overlap(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union."""
    common = np.minimum(box[2:], others[..., 2:]) - np.maximum(box[:2], others[..., :2])
    shared = common.clip(0).prod(axis=-1)
    return shared / (extent(box).prod() + extent(others).prod(axis=-1) - shared)
