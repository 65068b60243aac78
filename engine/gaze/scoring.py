"""How well a map foretells true gaze: AUC, the ROC curve and angular error."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.saliency.maps import cells_at

FIELD_OF_VIEW_DEGREES = 60.0
"""From the frame's left edge to its right."""


def ranks(saliency: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each point, the share of the map that is lower than it is there. Ties count half."""
    values, ordered = saliency[cells_at(points, saliency.shape)], np.sort(saliency, axis=None)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * ordered.size)


def angles_degrees(
    predicted: tuple[float, float], points: np.ndarray, aspect: float, field_of_view_degrees: float
) -> np.ndarray:
    """The angles between pairs of points, for a pinhole camera whose width is `aspect` times its height."""
    focal_length = 0.5 / np.tan(np.radians(field_of_view_degrees) / 2)
    places = (np.vstack([predicted, points]) - 0.5) / (1, aspect)
    rays = np.column_stack([places, np.full(len(places), focal_length)])
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    return np.degrees(np.arccos(np.clip(rays[1:] @ rays[0], -1, 1)))


@dataclass(frozen=True)
class GazeScores:
    """One method's record: a row (time in ms, rank, angle in degrees) for each true gaze point."""

    rows: np.ndarray

    @classmethod
    def pooled(cls, parts: Iterable[GazeScores]) -> GazeScores:
        return cls(np.concatenate([part.rows for part in parts]))

    def __len__(self) -> int:
        return len(self.rows)

    def during(self, start_ms: int, end_ms: int) -> GazeScores:
        """The scores within this time. They must be of one video, in order of time."""
        first, last = self.rows[:, 0].searchsorted([start_ms, end_ms])
        return GazeScores(self.rows[first:last])

    @property
    def auc(self) -> float:
        return float(self.rows[:, 1].mean())

    @property
    def aae_degrees(self) -> float:
        return float(self.rows[:, 2].mean())

    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """The share of each map that is taken, best first, and the share of gaze that falls in it."""
        taken = np.linspace(0, 1, 201)
        return taken, np.sort(1 - self.rows[:, 1]).searchsorted(taken, "right") / len(self)

    def as_dict(self) -> dict[str, float]:
        return {"auc": self.auc, "aae_degrees": self.aae_degrees, "points": len(self)}
