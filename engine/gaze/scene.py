"""True gaze, read with the frame times and size of the video that it belongs to."""

from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.formats.gaze import Gaze, ViewedVideo, read_gaze
from engine.formats.input_file import InputFile
from engine.video.recording import Files, open_recording
from engine.video.shape import Geometry


def read_gaze_of(video: Files, gaze: InputFile | Path) -> Gaze:
    return read_gaze(gaze, lambda: _scene(video))


def _scene(files: Files) -> ViewedVideo:
    if isinstance(files, Path) and files.is_dir():
        raise InputError(f"{files} is a folder of images, which have no times. Give its gaze as `frame,x,y`.")
    with open_recording(files) as video:
        edges_ms = 1000 * np.array(video.edges_s())
    with open_recording(files) as video:
        first = next(video.pictures()).frame
        return ViewedVideo(edges_ms, *Geometry.of(first, video.pixel_aspect).shown_size(first))
