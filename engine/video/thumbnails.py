"""Sheets of small pictures for sliders and timelines."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from math import ceil
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from engine.video.cut import frame_rate

COLUMNS = ROWS = 10
TILE_SIDE = 160
MIN_STEP_S = 2
MAX_SHEETS = 10


@dataclass(frozen=True)
class Thumbnails:
    """Tile i, counted by rows through the sheets, shows the time `i * every_ms`. Sizes are a tile's."""

    sheets: list[Path]
    every_ms: int
    width: int
    height: int
    columns: int = COLUMNS
    rows: int = ROWS


def make_thumbnails(film: Path) -> Thumbnails:
    """Writes JPEG sheets beside a proxy or chunk.

    They are made from the film's own keyframes, so they are cheap and hide whatever the film hides.
    """
    with av.open(film) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        fps = frame_rate(stream)
        step_s = max(MIN_STEP_S, ceil(stream.frames / fps / (MAX_SHEETS * ROWS * COLUMNS)))
        scale = min(1, TILE_SIDE / max(stream.width, stream.height))
        width, height = (max(2, round(side * scale)) for side in (stream.width, stream.height))
        # Not a Shaper: only the garbage collector frees its filters, and there are hundreds of chunks.
        shrink = partial(VideoReformatter().reformat, interpolation="BICUBIC", threads=1)
        keyframes = (
            packet for packet in islice(container.demux(stream), 0, None, step_s * fps) if packet.size
        )
        tiles = (shrink(frame, width, height, "bgr24").to_ndarray() for frame in _decoded(stream, keyframes))
        sheets = []
        for number in count():
            if not (batch := list(islice(tiles, ROWS * COLUMNS))):
                break
            sheets.append(film.with_name(f"{film.stem}-{number}.jpg"))
            sheets[-1].write_bytes(_sheet(batch))
    return Thumbnails(sheets, 1000 * step_s, width, height)


def _decoded(stream: av.VideoStream, packets: Iterator[av.Packet]) -> Iterator[av.VideoFrame]:
    for packet in packets:
        yield from stream.decode(packet)
    yield from stream.decode(None)


def _sheet(tiles: list[np.ndarray]) -> bytes:
    grid = np.zeros((ROWS * COLUMNS, *tiles[0].shape), np.uint8)
    grid[: len(tiles)] = tiles
    sheet = np.vstack([np.hstack(row) for row in grid.reshape(ROWS, COLUMNS, *tiles[0].shape)])
    return cv2.imencode(".jpg", sheet, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()
