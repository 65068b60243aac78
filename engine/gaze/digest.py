"""A second of gaze, made small enough to store for hours of video and to send to a player."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from engine.gaze.analysis import Glance
from engine.saliency.maps import resized

HEAT_SIZE = (32, 24)
"""Whole JPEG blocks, so that no frame's map bleeds into the next."""
THUMBNAIL_PX = 112
MAX_TRUE_POINTS = 20
"""Shown on one frame. All are scored."""


@dataclass(frozen=True)
class Digest:
    second: int
    unsteadiness: float
    tracked: bool
    points: list[list[float]]
    true_points: list[list[list[float]]]
    heat: bytes
    thumbnail: bytes


class Digester:
    """Takes glances as the `watch` of `analyse`, and hands `keep` a digest of each second."""

    def __init__(self, keep: Callable[[Digest], None]) -> None:
        self._keep = keep
        self._glances: list[Glance] = []

    def __call__(self, glance: Glance) -> None:
        if self._glances and _second(glance) != _second(self._glances[0]):
            self._flush()
        self._glances.append(glance)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *error: object) -> None:
        if error_type is None and self._glances:
            self._flush()

    def _flush(self) -> None:
        self._keep(digest(self._glances))
        self._glances = []


def digest(glances: Sequence[Glance]) -> Digest:
    """The thumbnail is of the most typical frame, and follows true gaze where there is some."""
    tracked = [glance for glance in glances if len(glance.true_points)]
    points = np.array([glance.point for glance in glances])
    places = np.array([np.median(each.true_points, axis=0) for each in tracked]) if tracked else points
    offsets = np.linalg.norm(places - np.median(places, axis=0), axis=1)
    typical = int(offsets.argmin())
    heat = np.vstack([resized(glance.saliency.astype(np.float32), HEAT_SIZE) for glance in glances])
    thumbnail = _around((tracked or glances)[typical].scene.picture, places[typical])
    return Digest(
        second=_second(glances[0]),
        unsteadiness=float(offsets.mean() + sum(np.linalg.norm(glance.scene.turn) for glance in glances)),
        tracked=bool(tracked),
        points=points.round(3).tolist(),
        true_points=[glance.true_points[:MAX_TRUE_POINTS].round(3).tolist() for glance in glances],
        heat=_jpeg(cv2.convertScaleAbs(heat, alpha=255)),
        thumbnail=_jpeg(cv2.cvtColor(thumbnail, cv2.COLOR_RGB2BGR)),
    )


def _second(glance: Glance) -> int:
    return round(1000 * glance.scene.time_s) // 1000


def _around(picture: np.ndarray, place: np.ndarray) -> np.ndarray:
    """The square around a place, half as large as the picture's shorter side."""
    size = np.array(picture.shape[1::-1])
    side = size.min() // 2
    left, top = np.clip(place * size - side / 2, 0, size - side).astype(int)
    return resized(picture[top : top + side, left : left + side], (THUMBNAIL_PX, THUMBNAIL_PX))


def _jpeg(picture: np.ndarray) -> bytes:
    settings = [cv2.IMWRITE_JPEG_QUALITY, 75, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", picture, settings)[1].tobytes()
