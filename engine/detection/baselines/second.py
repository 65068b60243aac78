"""One second of video, as the baselines see it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.saliency.scene import Scene, following

FPS = 15
PICTURE_SIZE = (224, 160)


@dataclass
class Second:
    """Its RGB pictures, of PICTURE_SIZE: FPS of them, or fewer at the end of the video."""

    pictures: list[np.ndarray]

    @property
    def middle(self) -> np.ndarray:
        return self.pictures[len(self.pictures) // 2]

    def around_middle(self, offsets: range) -> list[np.ndarray]:
        last = len(self.pictures) - 1
        return [self.pictures[min(max(len(self.pictures) // 2 + offset, 0), last)] for offset in offsets]

    @cached_property
    def scene(self) -> Scene:
        """Of the middle picture, with its change from the picture before."""
        before, middle = self.around_middle(range(-1, 1))
        return following(Scene(before), middle, 1 / FPS)
