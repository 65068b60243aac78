"""One pass over a film for any number of methods: their points, their scores and the overlay."""

from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from engine.formats.gaze import Gaze
from engine.gaze.film import GazeFilm
from engine.gaze.scoring import FIELD_OF_VIEW_DEGREES, GazeScores, angles_degrees, ranks
from engine.gaze.truth import within_video
from engine.progress import Progress, silent
from engine.saliency.maps import peak
from engine.saliency.methods import Saliency
from engine.saliency.scene import Scene, scenes

NO_POINTS = np.empty((0, 2))


@dataclass(frozen=True)
class Glance:
    """What the first method made of one frame."""

    scene: Scene
    saliency: np.ndarray
    point: tuple[float, float]
    true_points: np.ndarray


@dataclass(frozen=True)
class GazeAnalysis:
    """By method: `points[frame, (x, y)]`, and scores, which are empty without true gaze."""

    points: dict[str, np.ndarray]
    scores: dict[str, GazeScores]


def analyse(
    film: GazeFilm,
    methods: Mapping[str, Saliency],
    truth: Gaze | None = None,
    *,
    field_of_view_degrees: float = FIELD_OF_VIEW_DEGREES,
    watch: Callable[[Glance], None] | None = None,
    progress: Progress = silent,
) -> GazeAnalysis:
    """Run the methods over a film. It keeps only points and scores, so memory stays small."""
    points = {name: array("f") for name in methods}
    rows = {name: array("d") for name in methods}
    for frame, scene in enumerate(scenes(film.pictures(progress))):
        true_points = truth.at(frame) if truth else NO_POINTS
        maps = [method(scene) for method in methods.values()]
        glances = [Glance(scene, saliency, peak(saliency), true_points) for saliency in maps]
        for name, glance in zip(methods, glances, strict=True):
            points[name].extend(glance.point)
            if len(true_points):
                rows[name].frombytes(_score_rows(glance, field_of_view_degrees).tobytes())
        if watch:
            watch(glances[0])
    if truth:
        within_video(truth, frame + 1, str(film.path))
    return GazeAnalysis(
        {name: np.reshape(values, (-1, 2)) for name, values in points.items()},
        {name: GazeScores(np.reshape(values, (-1, 3))) for name, values in rows.items()},
    )


def _score_rows(glance: Glance, field_of_view_degrees: float) -> np.ndarray:
    height, width = glance.scene.picture.shape[:2]
    return np.column_stack(
        [
            np.full(len(glance.true_points), round(1000 * glance.scene.time_s)),
            ranks(glance.saliency, glance.true_points),
            angles_degrees(glance.point, glance.true_points, width / height, field_of_view_degrees),
        ]
    )
