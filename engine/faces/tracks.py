"""A box that moves through a film."""

from dataclasses import dataclass

import numpy as np

from engine.intervals import Interval, frame_to_ms


@dataclass(frozen=True)
class Track:
    first_frame: int
    boxes: np.ndarray
    """What to cover in each frame from the first on, in fractions of the picture's width and height."""
    doubtful: bool = False
    """Somewhat like a face, but too little to be covered unless a person says so."""

    @property
    def end_frame(self) -> int:
        return self.first_frame + len(self.boxes)

    def interval(self, fps: int) -> Interval:
        return Interval(frame_to_ms(self.first_frame, fps), frame_to_ms(self.end_frame, fps))

    def rounded_boxes(self) -> list[list[float]]:
        """For storing. Four places are exact to a fifth of a pixel."""
        return self.boxes.round(4).tolist()
