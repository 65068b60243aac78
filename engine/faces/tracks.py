"""A box that moves through a film."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.intervals import Interval, frame_to_ms


@dataclass(frozen=True)
class BoxTrack:
    first_frame: int
    boxes: np.ndarray
    """What to cover in each frame from the first on, in fractions of the picture's width and height."""
    doubtful: bool = False
    """It might be a face, but is covered only if a person says so."""
    clearest_frame: int | None = None

    @property
    def end_frame(self) -> int:
        return self.first_frame + len(self.boxes)

    def at(self, frame: int) -> np.ndarray | None:
        return self.boxes[frame - self.first_frame] if self.first_frame <= frame < self.end_frame else None

    def interval(self, fps: int) -> Interval:
        return Interval(frame_to_ms(self.first_frame, fps), frame_to_ms(self.end_frame, fps))

    def rounded_boxes(self) -> list[list[float]]:
        """The boxes for storing. Four decimals are exact to a fifth of a pixel."""
        return self.boxes.round(4).tolist()


def through_keyframes(frames: range, keyframes: Mapping[int, Sequence[float]]) -> BoxTrack:
    """Straight from each keyframe to the next, and still before the first and after the last."""
    numbers = sorted(keyframes)
    edges = np.array([keyframes[number] for number in numbers]).T
    return BoxTrack(frames.start, np.column_stack([np.interp(frames, numbers, edge) for edge in edges]))
