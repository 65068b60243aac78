"""How the picture moves: optical flow at 15 frames a second, averaged in a grid.

Row n is the movement (x to the right, y downward, both in frame widths) from frame n to frame n + 1,
so a video of N frames has N - 1 rows.
"""

import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from engine.arrays import GrowingArray, growing_array
from engine.files import written_whole
from engine.progress import Progress, silent
from engine.video import MOTION_FPS
from engine.video.cache import cache_folder
from engine.video.flow import GRID_COLUMNS, GRID_ROWS, MotionMeter
from engine.video.source import Source

MOTION_VERSION = 2
"""Raise it when the flow changes, so that cached rows are not mixed with new ones."""


def stream_motion(source: Path | BinaryIO, progress: Progress = silent) -> Iterator[np.ndarray]:
    """Each row, `[12, 16, 2]`, as soon as its frames have been read."""
    with Source(source) as video:
        meter = MotionMeter(video.pixel_aspect)
        for picture in video.pictures([MOTION_FPS], progress=progress):
            if repeats := len(picture.frames(MOTION_FPS)):
                yield from meter.rows(picture.frame, repeats)


def cached_motion(path: Path, progress: Progress = silent) -> np.ndarray:
    """`flow[n, 12, 16, 2]`, read-only and mapped from the cache: five hours would fill 400 MB."""
    return np.load(_cache_file(path, progress), mmap_mode="r")


def motion_blocks(file: Path, rows: int) -> Iterator[np.ndarray]:
    """Read stored motion in blocks of `rows`. Mapping it would keep all that was read in memory."""
    with file.open("rb") as stored:
        np.lib.format.read_magic(stored)
        np.lib.format.read_array_header_1_0(stored)
        while (block := np.fromfile(stored, "<f4", rows * GRID_ROWS * GRID_COLUMNS * 2)).size:
            yield block.reshape(-1, GRID_ROWS, GRID_COLUMNS, 2)


def save_motion(path: Path, destination: Path, progress: Progress = silent) -> None:
    """Writes an .npz with the one array `flow`."""
    with written_whole(destination) as aside, zipfile.ZipFile(aside, "w", strict_timestamps=False) as archive:
        archive.write(_cache_file(path, progress), "flow.npy")


def _cache_file(path: Path, progress: Progress) -> Path:
    cached = cache_folder(path) / f"motion-{MOTION_VERSION}.npy"
    if not cached.exists():
        with motion_file(cached) as file:
            file.extend(stream_motion(path, progress))
    return cached


def motion_file(path: Path) -> AbstractContextManager[GrowingArray]:
    return growing_array(path, "<f4", (GRID_ROWS, GRID_COLUMNS, 2))
