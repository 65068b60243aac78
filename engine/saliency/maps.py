"""A map is an array over the whole frame, whatever its shape. Places are shares of width and height."""

import cv2
import numpy as np

MAP_SIZE = (64, 48)
CENTRE = (0.5, 0.5)
PRIOR_SIGMA = 0.25
TINY = 1e-9


def cell_centres(count: int) -> np.ndarray:
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def gaussian(place: tuple[float, float] | np.ndarray, sigma: float = PRIOR_SIGMA) -> np.ndarray:
    across, down = (
        np.exp(-0.5 * ((cell_centres(count) - float(middle)) / sigma) ** 2)
        for count, middle in zip(MAP_SIZE, place, strict=True)
    )
    return np.outer(down, across)


def resized(picture: np.ndarray, size: tuple[int, int] = MAP_SIZE) -> np.ndarray:
    shrinks = picture.shape[1] > size[0]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    """`sigma` is a share of the width."""
    return cv2.GaussianBlur(picture, (0, 0), sigma * picture.shape[1])


def peak_one(values: np.ndarray) -> np.ndarray:
    return values / max(float(values.max()), TINY)


def peak(saliency: np.ndarray) -> tuple[float, float]:
    """Where a map is highest; the middle of the top, if that is flat."""
    rows, columns = np.nonzero(saliency == saliency.max())
    height, width = saliency.shape
    return float(columns.mean() + 0.5) / width, float(rows.mean() + 0.5) / height


def cells_at(points: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns that hold `points[n, (x, y)]`."""
    last = np.array([shape[1], shape[0]]) - 1
    columns, rows = np.clip((points * (last + 1)).astype(int), 0, last).T
    return rows, columns
