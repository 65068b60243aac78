"""Boxes in a picture. A box is an array whose last axis is left, top, right, bottom."""

import cv2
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


def patch(
    picture: np.ndarray, window: np.ndarray, size: tuple[int, int], border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    """Cut `window` out of the picture and scale it to `size`. It may reach past the picture's edge."""
    # Warping skips pixels, so cut a large window out at a higher resolution and then average it.
    fine = np.array(size) * int(np.clip(np.ceil(extent(window)[0] / size[0] / 1.5), 1, 4))
    step = extent(window) / fine
    to_picture = np.column_stack([np.diag(step), window[:2] + step / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cut = cv2.warpAffine(picture, to_picture, fine.tolist(), flags=flags, borderMode=border)
    return cv2.resize(cut, size, interpolation=cv2.INTER_AREA)
