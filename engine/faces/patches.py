"""Cutting a part out of a picture."""

import cv2
import numpy as np

from engine.faces.boxes import extent


def patch(
    picture: np.ndarray, window: np.ndarray, size: tuple[int, int], border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    """The `window`, which may reach past the picture's edge, scaled to `size`."""
    # Warping skips pixels, so a large window is cut out finer than asked and then averaged.
    fine = np.array(size) * int(np.clip(np.ceil(extent(window)[0] / size[0] / 1.5), 1, 4))
    step = extent(window) / fine
    to_picture = np.column_stack([np.diag(step), window[:2] + step / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cut = cv2.warpAffine(picture, to_picture, fine.tolist(), flags=flags, borderMode=border)
    return cv2.resize(cut, size, interpolation=cv2.INTER_AREA)
