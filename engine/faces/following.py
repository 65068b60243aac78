"""Finding where a part of one picture has moved in the next, by matching its appearance."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from engine.faces.boxes import around, centre, extent, moved, patch, side

_SMALL_PX = 160  # the longer side of the picture in which the camera's turn is measured
_TEMPLATE_PX = 32
_REACH_PX = 12  # how far to search, at the template's scale
_SURROUNDINGS = 1.4  # a template's width, as a multiple of its box's
_ALIKE = 0.55  # the least correlation between two views of one thing
_FLAT = 1.5  # grey levels: a template that varies less matches anything


class FrameView:
    """One BGR picture of a film."""

    def __init__(self, picture: np.ndarray) -> None:
        self.picture = picture
        self.grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        self.size = np.array(self.grey.shape[::-1], float)

    @cached_property
    def _small(self) -> np.ndarray:
        size = np.maximum(8, self.size * _SMALL_PX // self.size.max()).astype(int).tolist()
        small = cv2.resize(self.grey, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        return (small - small.mean()) * cv2.createHanningWindow(size, cv2.CV_32F) ** 0.5

    def turn_to(self, other: "FrameView") -> np.ndarray:
        """How far the picture as a whole has moved. Phase correlation finds this even through a smear."""
        shift, _ = cv2.phaseCorrelate(self._small, other._small)
        return np.nan_to_num(shift) * self.size / self._small.shape[::-1]

    def shows(self, box: np.ndarray) -> bool:
        return bool((box[2:] > 0).all() and (box[:2] < self.size).all())


@dataclass(frozen=True)
class Move:
    shift: np.ndarray
    matched: bool
    """If false, nothing matched, and the shift is only the camera's turn."""


def step(box: np.ndarray, old: FrameView, new: FrameView, turn: np.ndarray, drift: np.ndarray) -> Move:
    """Looks for `box` where the camera's `turn` would take it, and where it would `drift` by itself."""
    guesses = [turn] if np.abs(turn - drift).max() < 4 else [turn, drift]
    likeness, shift = max((match(box, old, new, guess) for guess in guesses), key=lambda found: found[0])
    return Move(shift, True) if likeness >= _ALIKE else Move(turn, False)


def match(box: np.ndarray, old: FrameView, new: FrameView, guess: np.ndarray) -> tuple[float, np.ndarray]:
    """The best correlation of `new` with the box in `old`, and the shift near `guess` at which it occurs."""
    width = min(max(_TEMPLATE_PX, _SURROUNDINGS * float(side(box))), old.size.min() / 2)
    # At the picture's edge, the nearest part that both pictures show stands in for the box.
    least, most = width / 2 + np.maximum(0, -guess), old.size - width / 2 - np.maximum(0, guess)
    window = around(centre(box).clip(least, most), width)
    template = patch(old.grey, window, (_TEMPLATE_PX, _TEMPLATE_PX))
    if template.std() < _FLAT:
        return 0, guess
    scale, area_px = width / _TEMPLATE_PX, _TEMPLATE_PX + 2 * _REACH_PX
    area = around(centre(moved(window, guess)), extent(window) + 2 * _REACH_PX * scale)
    likeness = cv2.matchTemplate(patch(new.grey, area, (area_px, area_px)), template, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(likeness)
    position = np.array([_peak(likeness[y], x), _peak(likeness[:, x], y)])
    return best, guess + (position - _REACH_PX) * scale


def _peak(values: np.ndarray, top: int) -> float:
    """Where the top lies between whole pixels. Without this, a slow movement would never be followed."""
    if not 0 < top < len(values) - 1:
        return top
    before, at, after = values[top - 1 : top + 2]
    return top + float((after - before) / (2 * (2 * at - before - after) + 1e-9))
