"""The paper's view of motion: the flow grid, smoothed in time, once a second."""

import numpy as np

from engine.detection.seconds import middles_ms
from engine.video import MOTION_FPS

SIGMA_S = 0.5  # the Gaussian is cut off a second either side, which makes it the paper's 2 s wide
_OFFSETS = np.arange(-MOTION_FPS, MOTION_FPS + 1)
_GAUSSIAN = np.exp(-0.5 * (_OFFSETS / (SIGMA_S * MOTION_FPS)) ** 2)
WEIGHTS = (_GAUSSIAN / _GAUSSIAN.sum()).astype(np.float32)


def smoothed_seconds(per_frame: np.ndarray, duration_ms: int) -> np.ndarray:
    """The Gaussian mean of `per_frame[frames, ...]` around the middle of each second."""
    middles = middles_ms(duration_ms) * MOTION_FPS // 1000
    flat = per_frame.reshape(len(per_frame), -1)
    means = [WEIGHTS @ flat.take(middle + _OFFSETS, axis=0, mode="clip") for middle in middles]
    return np.reshape(means, (len(middles), *per_frame.shape[1:]))
