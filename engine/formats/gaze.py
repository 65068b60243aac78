"""Where the eyes looked: `frame,x,y`, or Pupil's `gaze_positions.csv`."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.formats.source import Source
from engine.formats.table import Table, find_table, require_table
from engine.formats.values import parse_number

log = logging.getLogger(__name__)

MIN_PUPIL_CONFIDENCE = 0.6
MAX_FRAME = 2**31

HEADERS = {"frame": ["frame", "frame index", "frame number"], "x": ["x", "gaze x"], "y": ["y", "gaze y"]}
PUPIL_HEADERS = {
    "frame": ["world index", "index"],
    "x": ["norm pos x"],
    "y": ["norm pos y"],
    "confidence": ["confidence"],
}


@dataclass(frozen=True)
class Gaze:
    """Any number of points a frame, in frame order. `points[i]` is (x, y) in 0..1 from the top left."""

    frames: NDArray[np.int64]
    points: NDArray[np.float64]

    def at(self, frame: int) -> NDArray[np.float64]:
        """The points of one of the source's frames, counted from 0."""
        first, last = np.searchsorted(self.frames, [frame, frame + 1])
        return self.points[first:last]


def read_gaze(path: Source | Path | str) -> Gaze:
    """Leaves out gaze that was lost, unsure or outside the picture."""
    source = Source.of(path)
    pupil = find_table(source, PUPIL_HEADERS, list(HEADERS))
    table = pupil or require_table(source, HEADERS, list(HEADERS))
    with table.reading() as rows:
        samples = np.array([sample for cells in rows if (sample := _sample(table, cells))]).reshape(-1, 3)
    if pupil:
        samples[:, 2] = 1 - samples[:, 2]  # Pupil counts from the bottom
    inside = ((samples[:, 1:] >= 0) & (samples[:, 1:] <= 1)).all(axis=1)
    if not len(samples):
        raise source.error("it holds no usable gaze point. Check that it is the right file.")
    if inside.mean() < 0.1:
        raise source.error("nearly all its points are outside 0..1. Divide pixels by the picture's size.")
    if not inside.all():
        log.warning("%s: left out %d gaze points outside the picture.", source.name, (~inside).sum())
    samples = samples[inside]
    samples = samples[np.argsort(samples[:, 0], kind="stable")]
    return Gaze(samples[:, 0].astype(np.int64), samples[:, 1:])


def _sample(table: Table, cells: list[str]) -> tuple[float, float, float] | None:
    frame, x, y, confidence = (parse_number(cells[table.place(column)]) for column in PUPIL_HEADERS)
    if frame is None or frame % 1 or not 0 <= frame < MAX_FRAME:
        raise ValueError("the frame is not a whole number from 0. Correct it, or delete the row.")
    if x is None or y is None or (confidence is not None and confidence < MIN_PUPIL_CONFIDENCE):
        return None
    return frame, x, y
