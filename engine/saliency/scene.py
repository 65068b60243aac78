"""A frame as the saliency methods see it. Whatever one method computes from it is cached for the others."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from engine.saliency.maps import MAP_SIZE, TINY, resized
from engine.saliency.superpixels import Superpixels

SCENE_SIZE = (128, 96)
LEAD_S = 0.4
"""How far ahead `Scene.coming_turn` looks."""
SHORTEST_STEP_S = 1 / 240
CUT_CORRELATION = 0.7
"""Frames less alike than this, once aligned, are unrelated."""

_CELLS = np.dstack(np.meshgrid(*map(np.arange, MAP_SIZE))).astype(np.float32)


@dataclass
class Scene:
    """`before` is the `grey` of the frame `step_s` ago; None at the start and after a cut."""

    picture: np.ndarray
    time_s: float = 0.0
    before: np.ndarray | None = None
    step_s: float = 1.0
    coming_turn: np.ndarray = field(default_factory=lambda: np.zeros(2))
    """Where the head points LEAD_S from now, from the middle of this frame, in widths and heights."""
    coming: list[Scene] = field(default_factory=list, repr=False)
    """The scenes of the next LEAD_S, as far as the next cut."""

    @cached_property
    def rgb(self) -> np.ndarray:
        return resized(self.picture, SCENE_SIZE)

    @cached_property
    def grey(self) -> np.ndarray:
        return resized(cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY))

    @cached_property
    def lab(self) -> np.ndarray:
        return cv2.cvtColor(self.rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)

    @cached_property
    def superpixels(self) -> Superpixels:
        return Superpixels(self.rgb, self.lab)

    @cached_property
    def flow(self) -> np.ndarray:
        """For each cell of a map, the (x, y) offset in cells to where its content was a frame ago."""
        if self.before is None:
            return np.zeros_like(_CELLS)
        estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        estimator.setFinestScale(0)
        return estimator.calc(self.grey, self.before, None)  # type: ignore[call-overload]

    @cached_property
    def turn(self) -> np.ndarray:
        """How far the head has turned since the frame before, in widths and heights."""
        return np.median(self.flow.reshape(-1, 2), axis=0) / MAP_SIZE

    @cached_property
    def own_motion(self) -> np.ndarray:
        """The speed, in widths a second, of what moves other than with the head."""
        relative = self.flow - (self.turn * MAP_SIZE).astype(np.float32)
        return np.hypot(relative[..., 0], relative[..., 1]) / (MAP_SIZE[0] * self.step_s)

    @cached_property
    def flicker(self) -> np.ndarray:
        """The change of brightness since the frame before, from 0 to 1."""
        before = self.grey if self.before is None else self.before
        return cv2.absdiff(self.grey, before).astype(np.float32) / 255

    def carried(self, earlier: np.ndarray) -> np.ndarray:
        """A map of the frame before, moved along with what it showed."""
        return _sampled(earlier, _CELLS + self.flow)

    def carried_back(self, later: np.ndarray) -> np.ndarray:
        """A map of this frame, moved to about where its content was a frame ago."""
        return _sampled(later, _CELLS - self.flow)


def following(before: Scene | None, picture: np.ndarray, time_s: float) -> Scene:
    """The scene of `picture`, tied to the one before unless a cut lies between them."""
    if before is None:
        return Scene(picture, time_s)
    scene = Scene(picture, time_s, before.grey, max(time_s - before.time_s, SHORTEST_STEP_S))
    alike = _correlation(scene.grey, scene.carried(before.grey)) >= CUT_CORRELATION
    return scene if alike else Scene(picture, time_s)


def scenes(pictures: Iterable[tuple[float, np.ndarray]]) -> Iterator[Scene]:
    """A scene for each (time in seconds, RGB picture), holding only LEAD_S of them at a time."""
    waiting: deque[Scene] = deque()
    for time_s, picture in pictures:
        scene = following(waiting[-1] if waiting else None, picture, time_s)
        while waiting and (scene.before is None or len(waiting) > round(LEAD_S / scene.step_s)):
            yield waiting.popleft()
        for earlier in waiting:
            earlier.coming_turn += scene.turn
            earlier.coming.append(scene)
        waiting.append(scene)
    yield from waiting


def _sampled(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    across, down = cv2.split(places)
    return cv2.remap(values, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).sum() / (np.linalg.norm(first) * np.linalg.norm(second) + TINY))
