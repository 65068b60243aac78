"""True gaze, read with the frame times and size of the video that it belongs to."""

from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.formats.gaze import Gaze, Scene, read_gaze
from engine.formats.source import Source as File
from engine.video.shape import Geometry
from engine.video.source import Source


def read_gaze_of(video: Path, gaze: File | Path) -> Gaze:
    return read_gaze(gaze, lambda: _scene(video))


def _scene(path: Path) -> Scene:
    if path.is_dir():
        raise InputError(f"{path} is a folder of images, which have no times. Give its gaze as `frame,x,y`.")
    with Source(path) as video:
        edges_ms = 1000 * np.array(video.edges_s())
    with Source(path) as video:
        first = next(video.pictures()).frame
        return Scene(edges_ms, *Geometry.of(first, video.pixel_aspect).shown_size(first))
