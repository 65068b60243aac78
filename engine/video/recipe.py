"""What a film shows and hides. The web process imports this, so it must not load a decoder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from engine.intervals import Interval, Intervals

if TYPE_CHECKING:
    from av import VideoFrame

Cover = Callable[["VideoFrame", int], "VideoFrame"]
"""Hides the faces in an upright yuv420p frame of any size, given its time in milliseconds.

It must not draw on the frame that it is given, which may be shown again.
"""

HIGHLIGHTS_SIDE = 1920


@dataclass(frozen=True)
class Recipe:
    private: Intervals  # black and silent
    faces: str  # the version of the boxes that are blurred, or empty for none
    sound: bool
    size: int | None = None  # the most pixels on the longest side; by default, the proxy's size

    def reveals_more_than(self, allowed: Self) -> bool:
        """Whether a film made by this recipe shows or plays something that `allowed` would not."""
        shows_faces = allowed.faces not in ("", self.faces)
        return bool(allowed.private - self.private) or shows_faces or (self.sound and not allowed.sound)

    def within(self, stretch: Interval) -> Self:
        """The recipe of a film of only this stretch."""
        return replace(self, private=self.private & Intervals([stretch])) if self.private else self

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"private": [list(stretch) for stretch in self.private]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(Intervals(map(tuple, stored["private"])), stored["faces"], stored["sound"], stored["size"])
