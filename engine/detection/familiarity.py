"""Whether a video is like any that a model trained on. Where it is not, the model's scores mean little."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.detection.ego_motion import NOISE_FLOOR, ego_signals
from engine.pictures import WHOLE_PICTURE_WIDTH
from engine.video import MOTION_FPS

STRETCH_S = 60
MOST_STRETCHES = 1000
QUANTILES = (0.25, 0.5, 0.75, 0.9)
WIDTHS = {"motion": 9 * len(QUANTILES), "pictures": WHOLE_PICTURE_WIDTH}
FAR = {"motion": 0.3, "pictures": 0.6}
"""A stretch nearer than this to a training stretch is always familiar."""
FAR_AMONG_THEMSELVES = 1.25
"""So is one that is not this many times as far from them as the training videos are from each other."""


class Impressions(NamedTuple):
    """A row for each minute or so: how strongly the picture moves in each way, and what it shows."""

    motion: np.ndarray
    pictures: np.ndarray

    @classmethod
    def of(cls, flow: np.ndarray, pictures: np.ndarray | None) -> Impressions:
        count = max(1, round(len(flow) / (STRETCH_S * MOTION_FPS)))
        sizes = np.log(np.abs(ego_signals(flow)) + NOISE_FLOOR)
        motion = np.array(
            [np.quantile(part, QUANTILES, axis=0).ravel() for part in np.array_split(sizes, count)]
        )
        shown = np.empty((0, WHOLE_PICTURE_WIDTH), np.float32)
        if pictures is not None:
            shown = np.array(
                [
                    part.mean(axis=0, dtype=np.float32)
                    for part in np.array_split(pictures[:, :WHOLE_PICTURE_WIDTH], count)
                ]
            )
            shown /= np.linalg.norm(shown, axis=1, keepdims=True)
        return cls((motion / np.sqrt(WIDTHS["motion"])).astype(np.float32), shown)


class Experience(NamedTuple):
    """The impressions of the training videos, and for each kind how far off a familiar one may lie."""

    impressions: Impressions
    reach: tuple[float, ...]

    @classmethod
    def of(cls, videos: Sequence[Impressions]) -> Experience:
        kept, reach = [], []
        for kind, by_video in zip(Impressions._fields, zip(*videos, strict=True), strict=True):
            owners = np.repeat(np.arange(len(videos)), [len(rows) for rows in by_video])
            step = 1 + len(owners) // MOST_STRETCHES
            rows, owners = np.vstack(by_video)[::step], owners[::step]
            to_others = np.where(owners[:, None] == owners, np.inf, _distances(rows, rows))
            usual = np.median(to_others.min(axis=1)) if len(set(owners)) > 2 else 0
            kept.append(rows)
            reach.append(max(FAR[kind], FAR_AMONG_THEMSELVES * float(usual)))
        return cls(Impressions(*kept), tuple(reach))

    def is_unfamiliar(self, video: Impressions) -> bool:
        """Whether most of it moves, or looks, unlike all training video."""
        motion, *pictures = (
            float(np.median(_distances(new, known).min(axis=1))) / reach
            for known, new, reach in zip(self.impressions, video, self.reach, strict=True)
            if len(known)
        )
        # Pictures are the surer sign: a short video of a familiar scene can move unusually by chance.
        return pictures[0] > 1 or motion > 2 if pictures else motion > 1


def _distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = np.square(rows).sum(axis=1)[:, None] + np.square(others).sum(axis=1) - 2 * rows @ others.T
    return np.sqrt(squares.clip(0))
