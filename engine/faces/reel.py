"""The pictures that faces are looked for in."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from engine.intervals import Interval, Intervals, frame_to_ms
from engine.video.recording import Files, open_recording
from engine.video.shape import Shaper


@dataclass(frozen=True)
class Reel:
    """A video at the rate and size at which people will see it."""

    files: Files
    fps: int
    longest_side: int

    def frames(self, wanted: range) -> Iterator[tuple[int, np.ndarray]]:
        """Numbered BGR pictures. There are fewer than wanted if the video ends first."""
        stretch = Interval(frame_to_ms(wanted.start, self.fps), frame_to_ms(wanted.stop, self.fps))
        with open_recording(self.files) as source:
            shape = Shaper(source.pixel_aspect, "yuv420p", longest_side=self.longest_side)
            for picture in source.pictures([self.fps], within=Intervals([stretch])):
                shown = picture.frames(self.fps)
                if numbers := range(max(shown.start, wanted.start), min(shown.stop, wanted.stop)):
                    bgr = cv2.cvtColor(shape(picture.frame).to_ndarray(), cv2.COLOR_YUV2BGR_I420)
                    yield from ((number, bgr) for number in numbers)
