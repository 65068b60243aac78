"""What the flow grid says about the wearer's head and body. A mirrored video gives the same features."""

from collections.abc import Sequence

import numpy as np

from engine.video import MOTION_FPS

Window = tuple[float, float]
"""From and to, in seconds after the moment described."""

NOISE_FLOOR = 3e-4  # frame widths a frame: about what optical flow reports of a picture at rest
STEP_FRAMES = MOTION_FPS // 2  # one step of a walk
FRAMES_AT_ONCE = 256

_Y, _X = ((np.mgrid[:12, :16] - np.array([5.5, 7.5])[:, None, None]) / 16).reshape(2, -1)
_ONE, _NIL = np.ones_like(_X), np.zeros_like(_X)
_FIELDS = {
    "pan": (_ONE, _NIL),
    "tilt": (_NIL, _ONE),
    "roll": (-_Y, _X),
    "expansion": (_X, _Y),
    "sideways parallax": (_Y, _X),
    "forward parallax": (-_X, _Y),
    # A wide lens bends a turn's flow. Fitting that keeps it out of the residual.
    "bent pan": (_X * _X, _X * _Y),
    "bent tilt": (_X * _Y, _Y * _Y),
}
_BASIS = np.array([np.column_stack(field).ravel() for field in _FIELDS.values()], np.float32)
_FIT = np.linalg.pinv(_BASIS)
_LOW_MIDDLE_HIGH = np.repeat([_Y > 0.1, (abs(_X) < 0.25) & (abs(_Y) < 0.2), _Y < -0.1], 2, axis=1)
_REGION_MEANS = (_LOW_MIDDLE_HIGH.T / _LOW_MIDDLE_HIGH.sum(axis=1)).astype(np.float32)


def ego_signals(flow: np.ndarray) -> np.ndarray:
    """For each frame: the first six fields' strengths, then the unexplained motion low, middle and high."""
    rows = []
    for first in range(0, len(flow), FRAMES_AT_ONCE):
        grids = flow[first : first + FRAMES_AT_ONCE].reshape(-1, _BASIS.shape[1])
        strengths = grids @ _FIT
        rows.append(np.hstack([strengths[:, :6], np.abs(grids - strengths @ _BASIS) @ _REGION_MEANS]))
    return np.concatenate(rows)


class Surroundings:
    """Describes any moment by the means of the signals over windows around it.

    It also tells how far the head is then turned and tilted from where it pointed while walking in each
    window. People look where they go, so that parts facing a shelf from merely stopping.
    """

    def __init__(self, signals: np.ndarray) -> None:
        pan, tilt, roll, expansion, sideways, forward, low, middle, high = signals.T.astype(float)
        bounce = tilt - _recent_mean(tilt, STEP_FRAMES)
        # In logarithms, one quick glance does not drown the seconds around it.
        sizes = np.log(np.abs([pan, tilt, roll, expansion, bounce, low, middle, high]) + NOISE_FLOOR)
        motion = [pan, sideways, tilt, expansion, forward, *sizes, sizes[5] - sizes[7]]
        pose = np.cumsum([pan, tilt], axis=1)
        walking = np.maximum(_recent_mean(expansion, MOTION_FPS), NOISE_FLOOR) ** 2
        self._sums = np.zeros((len(signals) + 1, len(motion) + 5))
        self._sums[1:] = np.cumsum([*pose, *(walking * pose), walking, *motion], axis=1).T

    def at(self, frames: np.ndarray, windows: Sequence[Window]) -> np.ndarray:
        """One row for each frame. The first window must be the moment itself."""
        pose, walking_pose, walking, motion = np.split(self._means(frames, windows), [2, 4, 5], axis=2)
        averted = pose[:, :1] - (walking_pose / walking)[:, 1:]
        # Turns and side steps count alike, whichever way they went.
        averted[..., 0], motion[..., :2] = np.abs(averted[..., 0]), np.abs(motion[..., :2])
        parts = [part.reshape(len(frames), part.shape[1] * part.shape[2]) for part in (motion, averted)]
        return np.hstack(parts, dtype=np.float32)

    def _means(self, frames: np.ndarray, windows: Sequence[Window]) -> np.ndarray:
        """Windows are cut at the video's ends, and keep at least one frame."""
        count = len(self._sums) - 1
        before, after = np.rint(np.multiply(windows, MOTION_FPS)).astype(int).T
        first = (frames[:, None] + before).clip(0, count - 1)
        last = (frames[:, None] + after).clip(first + 1, count)
        return (self._sums[last] - self._sums[first]) / (last - first)[..., None]


def _recent_mean(signal: np.ndarray, frames: int) -> np.ndarray:
    return np.convolve(signal, np.full(frames, 1 / frames))[: len(signal)]
