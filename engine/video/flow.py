"""Optical flow between small grey pictures.

It uses dense inverse search (Kroeger et al. 2016) on 80x60 pixels. Once averaged in a grid, that is nearly
as accurate as on the full picture. The method misses a fast turn of the head at any size, so the shift of
the whole picture is measured first and subtracted.
"""

from collections.abc import Iterator

import av
import cv2
import numpy as np

from engine.threads import one_thread
from engine.video.shape import Shaper

GRID_ROWS, GRID_COLUMNS = 12, 16

_WIDTH, _HEIGHT = 80, 60
_REACH_X, _REACH_Y = 10, 6  # of the search for a turn, at half size: a quarter of the width
_CLEARLY_BETTER = 0.15  # shelves repeat, so a turn must match much better than no turn


class MotionMeter:
    """Takes a video's pictures one by one, and measures a grid of flow (a "row") between frames."""

    def __init__(self, pixel_aspect: float) -> None:
        self._shape = Shaper(pixel_aspect, "gray", size=(_WIDTH, _HEIGHT))
        self._previous: np.ndarray | None = None
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._search.setFinestScale(0)
        self._search.setGradientDescentIterations(8)

    def rows(self, frame: av.VideoFrame, repeats: int) -> Iterator[np.ndarray]:
        """The motion into a picture, and then zero motion for each further frame that repeats it."""
        grey = np.ascontiguousarray(self._shape(frame).to_ndarray())
        if self._previous is not None:
            yield self._between(self._previous, grey)
        self._previous = grey
        for _ in range(repeats - 1):
            yield np.zeros((GRID_ROWS, GRID_COLUMNS, 2), np.float32)

    @one_thread()
    def _between(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        turn = _turn(before, after)
        if turn.any():
            back = np.array([[1, 0, -turn[0]], [0, 1, -turn[1]]])
            after = cv2.warpAffine(after, back.astype(float), None, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        flow = self._search.calc(before, after, None)  # type: ignore[call-overload]
        grid = cv2.resize(flow, (GRID_COLUMNS, GRID_ROWS), interpolation=cv2.INTER_AREA)
        return ((grid + turn) / (_WIDTH, _HEIGHT * self._shape.aspect)).astype(np.float32)


def _turn(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How far the middle of the picture has moved, in whole pixels, if that is far."""
    before, after = (cv2.resize(grey, (_WIDTH // 2, _HEIGHT // 2)) for grey in (before, after))
    middle = np.s_[_REACH_Y:-_REACH_Y, _REACH_X:-_REACH_X]
    likeness = cv2.matchTemplate(after, before[middle], cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(likeness)
    unmoved = likeness[_REACH_Y - 1 : _REACH_Y + 2, _REACH_X - 1 : _REACH_X + 2].max()
    return 2 * np.array([x - _REACH_X, y - _REACH_Y]) * (best > unmoved + _CLEARLY_BETTER)
