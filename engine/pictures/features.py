"""What a video's pictures show, a few times a second, as the pretrained network describes it.

Row i is of the frame at (i + 0.5) / PICTURE_FPS seconds. It holds what `pooled` gives, end to end.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from engine.arrays import growing_array
from engine.pictures import PICTURE_FEATURES, PICTURE_FPS, PICTURE_WIDTH
from engine.pictures.dinov2 import WIDTH, Tokens, fitting_size, load_network
from engine.progress import Progress, silent
from engine.video.shape import Geometry, Shaper
from engine.video.source import THREADS, Source

GRID_ROWS, GRID_COLUMNS = 2, 3
ROW_SHAPE = (PICTURE_WIDTH,)
PATCHES = 96
"""About so many of each frame are shown to the network. The cost is in proportion."""


def features_file(folder: Path) -> Path:
    return folder / f"{PICTURE_FEATURES}.npy"


def cached_features(video: Path, folder: Path, progress: Progress = silent) -> np.ndarray:
    """float16 `[n, *ROW_SHAPE]`, read-only and mapped from `folder`, which is this video's own.

    Raises NoWeightsError if they have yet to be computed and the network cannot be had.
    """
    if not features_file(folder).exists():
        with growing_array(features_file(folder), "<f2", ROW_SHAPE) as rows:
            rows.extend(_rows(stream_tokens(video, progress)))
    return np.load(features_file(folder), mmap_mode="r")


def stream_tokens(video: Path, progress: Progress = silent) -> Iterator[Tokens]:
    network, pictures = load_network(), sampled_pictures(video, progress)
    with ThreadPoolExecutor(THREADS) as pool:
        while batch := list(islice(pictures, 8 * THREADS)):
            yield from pool.map(network, batch)


def sampled_pictures(video: Path, progress: Progress = silent) -> Iterator[np.ndarray]:
    """The picture of each row. If the video ends before the middle of a row, its last picture serves."""
    with Source(video) as source:
        shape, halves = None, 0
        for picture in source.pictures([2 * PICTURE_FPS], progress=progress):
            if shape is None:
                width, height = Geometry.of(picture.frame, source.pixel_aspect).shown_size(picture.frame)
                shape = Shaper(source.pixel_aspect, "rgb24", size=fitting_size(width / height, PATCHES))
            halves = picture.frames(2 * PICTURE_FPS).stop
            if middles := sum(half % 2 for half in picture.frames(2 * PICTURE_FPS)):
                yield from [shape(picture.frame).to_ndarray()] * middles
        if shape and halves % 2:
            yield shape(picture.frame).to_ndarray()


def pooled(tokens: Tokens, before: Tokens) -> np.ndarray:
    """The class token, each cell of a coarse grid, what has changed since `before`, and the patches' spread.

    What changes is most often what acts, such as a hand or a tool, wherever in the picture it is.
    """
    rows, columns, _ = tokens.patches.shape
    cells = _shares(GRID_COLUMNS, columns) @ np.tensordot(_shares(GRID_ROWS, rows), tokens.patches, 1)
    patches = tokens.patches.reshape(-1, WIDTH)
    change = np.square(patches - before.patches.reshape(-1, WIDTH)).sum(axis=1) ** 2 + 1e-6
    changed = np.average(patches, axis=0, weights=change)
    # The factors keep the parts that vary least from being lost among the others.
    return np.vstack([tokens.whole / 2, cells.reshape(-1, WIDTH), 2 * changed, 6 * patches.std(axis=0)])


def _rows(frames: Iterator[Tokens]) -> Iterator[np.ndarray]:
    before = None
    for tokens in frames:
        yield pooled(tokens, before or tokens).ravel()
        before = tokens


def _shares(cells: int, patches: int) -> np.ndarray:
    """`[cell, patch]`: how much of each cell each patch covers, along one side."""
    return np.eye(patches, dtype=np.float32).repeat(cells, axis=0).reshape(cells, patches, -1).mean(axis=1)
