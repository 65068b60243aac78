"""A video as arrays."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from engine.progress import Progress, silent
from engine.video.recording import Files, open_recording
from engine.video.shape import Shaper, Size


def read_frames(
    source: Files | BinaryIO,
    *,
    fps: int | None = 15,
    longest_side: int | None = None,
    size: Size | None = None,
    pixel_format: str = "rgb24",
    progress: Progress = silent,
) -> Iterator[np.ndarray]:
    """Upright frames at a steady `fps`, exactly as a proxy shows them. With None, the source's own.

    `longest_side` only ever reduces; `size` (width, height) is met exactly. A picture that is held
    for several frames is the same array each time, so copy it before drawing on it.
    """
    with open_recording(source) as video:
        shape = Shaper(video.pixel_aspect, pixel_format, longest_side=longest_side, size=size)
        for picture in video.pictures([fps] if fps else [], progress=progress):
            if repeats := len(picture.frames(fps)) if fps else 1:
                array = np.ascontiguousarray(shape(picture.frame).to_ndarray())
                yield from (array for _ in range(repeats))


def nominal_fps(files: Files) -> float:
    """The frame rate that the header states."""
    with open_recording(files) as video:
        return video.nominal_fps


def duration_ms(files: Files) -> int:
    """How long a video lasts, whatever its header says. This reads the file, but decodes nothing."""
    with open_recording(files) as video:
        return round(1000 * video.edges_s()[-1])


def frame_times_ms(files: Files) -> np.ndarray:
    """When each of the source's own frames begins."""
    with open_recording(files) as video:
        return np.rint(1000 * np.array(video.edges_s()[:-1])).astype(np.int64)
