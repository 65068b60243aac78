"""Blurring boxes beyond recognition.

A box is reduced to a grid of three by three mean colours, because a gentler blur can be undone.
"""

from collections.abc import Callable, Iterable

import av
import cv2
import numpy as np

from engine.faces.boxes import hull
from engine.faces.tracks import BoxTrack
from engine.intervals import Interval, frame_to_ms, ms_to_frame
from engine.threads import one_thread

_CELLS = 3
_HELD_MS = 30_000


class Blur:
    """A `Cover` that blurs tracked boxes. It loads them from `tracks_in` half a minute at a time."""

    def __init__(self, tracks_in: Callable[[Interval], Iterable[BoxTrack]], fps: int) -> None:
        self._tracks_in, self._fps = tracks_in, fps
        self._held = Interval(0, 0)
        self._tracks: list[BoxTrack] = []

    def __call__(self, frame: av.VideoFrame, time_ms: int) -> av.VideoFrame:
        boxes = self.boxes_at(time_ms)
        return blurred(frame, boxes) if boxes else frame

    def boxes_at(self, time_ms: int) -> list[np.ndarray]:
        """The boxes to blur. At a time between two frames, each box spans its positions in both."""
        if not self._held.start_ms <= time_ms < self._held.end_ms:
            self._held = Interval(time_ms, time_ms + _HELD_MS)
            self._tracks = list(self._tracks_in(Interval(time_ms - 1000, self._held.end_ms + 1000)))
        nearest = ms_to_frame(time_ms, self._fps)
        other = nearest + int(np.sign(time_ms - frame_to_ms(nearest, self._fps)))
        ends = ([box for n in (nearest, other) if (box := track.at(n)) is not None] for track in self._tracks)
        return [hull(boxes[0], boxes[-1]) for boxes in ends if boxes]


@one_thread()
def blurred(frame: av.VideoFrame, boxes: list[np.ndarray]) -> av.VideoFrame:
    """A copy of a yuv420p frame, with the boxes blurred."""
    pixels, (width, height) = frame.to_ndarray().copy(), (frame.width, frame.height)
    light, colours = pixels[:height], pixels[height:].reshape(2, height // 2, width // 2)
    for box in boxes:
        # Rounded outward to the blocks of two by two pixels that share a colour.
        corners = box.clip(0, 1).reshape(2, 2) * (width // 2, height // 2)
        (left, top), (right, bottom) = np.floor(corners[0]).astype(int), np.ceil(corners[1]).astype(int)
        for part in (light[2 * top : 2 * bottom, 2 * left : 2 * right], *colours[:, top:bottom, left:right]):
            if part.size:
                means = cv2.resize(part, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
                part[:] = cv2.resize(means, part.shape[::-1], interpolation=cv2.INTER_LINEAR)
    covered = av.VideoFrame.from_ndarray(pixels, "yuv420p")
    covered.colorspace, covered.color_range = frame.colorspace, frame.color_range
    return covered
