"""The ground plan: one aisle with right-angled corners.

A place is `along_m` its middle line and `across_m` to the right of it. In the world x is east, y up
and z north; a heading is in radians, clockwise from north.
"""

from collections.abc import Sequence

import numpy as np

DEAD_END_M = 45.0
"""How far the aisle goes on before the walk's start and after its end."""


def rightward(heading: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(heading), -np.sin(heading)], axis=-1)


class Aisle:
    def __init__(self, length_m: float, half_width_m: float, corners: Sequence[tuple[float, int]]) -> None:
        """`corners` are (along_m, side). Every second one turns north again, so no leg meets another."""
        self.half_width_m = half_width_m
        self.bends_m = np.array([-DEAD_END_M, *(along_m for along_m, _ in corners), length_m + DEAD_END_M])
        sides = [0, *(0 if index % 2 else side for index, (_, side) in enumerate(corners))]
        self._headings = np.pi / 2 * np.array(sides)
        legs = np.diff(self.bends_m)[:, None] * rightward(self._headings - np.pi / 2)
        self._bends = np.vstack([(0, 0), np.cumsum(legs, axis=0)])
        rights = rightward(self._headings)
        mitres = half_width_m * np.vstack([rights[0], rights[:-1] + rights[1:], rights[-1]])
        outline = np.vstack([self._bends - mitres, (self._bends + mitres)[::-1]])
        self.walls = np.stack([outline, np.roll(outline, -1, axis=0)], axis=1)
        """[wall, from or to, x or z]. Seen from inside, each runs from left to right."""

    def heading(self, along_m: np.ndarray) -> np.ndarray:
        """The direction of travel, which swings round each corner over a few steps."""
        return self._headings[np.searchsorted(self.bends_m[1:-1], self._around(along_m))].mean(axis=-1)

    def point(self, along_m: np.ndarray, across_m: np.ndarray) -> np.ndarray:
        """The (x, z) of places, with the corners rounded off."""
        near_m = self._around(along_m)
        middle = [np.interp(near_m, self.bends_m, axis).mean(axis=-1) for axis in self._bends.T]
        return np.stack(middle, axis=-1) + across_m[..., None] * rightward(self.heading(along_m))

    def has_corner_near(self, along_m: float) -> bool:
        return bool(np.abs(self.bends_m - along_m).min() < self.half_width_m + 0.6)

    @staticmethod
    def _around(along_m: np.ndarray) -> np.ndarray:
        return along_m[..., None] + np.linspace(-1.1, 1.1, 48)
