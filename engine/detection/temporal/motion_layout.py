"""Where in the picture things move, and which way, once the camera's own shift is taken out."""

import numpy as np

from engine.video.flow import GRID_COLUMNS, GRID_ROWS

NOISE_FLOOR = 4e-4  # frame widths a frame; faster motion is described on a logarithmic scale
ROWS_AT_ONCE = 64
LAYOUT_WIDTH = 265

_ANGLES = np.arange(8) * np.pi / 4
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)
_Y, _X = np.mgrid[:GRID_ROWS, :GRID_COLUMNS].reshape(2, -1)
_MOMENTS = np.column_stack([_X, _Y, _X * _X, _Y * _Y, _X * _Y]).astype(np.float32)


def _regions(rows: int, columns: int) -> np.ndarray:
    """`[cell, region]`, for means. Regions blend into each other, so that a small shift matters little."""

    def along(cells: int, regions: int) -> np.ndarray:
        apart = np.abs((np.arange(cells)[:, None] + 0.5) * regions / cells - np.arange(regions) - 0.5)
        return (weights := np.maximum(1 - apart, 0)) / weights.sum(axis=0)

    return np.kron(along(GRID_ROWS, rows), along(GRID_COLUMNS, columns)).astype(np.float32)


_COARSE, _MEDIUM, _FINE = _regions(2, 3), _regions(3, 4), _regions(4, 6)


def motion_layout(flow: np.ndarray, row_frames: int) -> np.ndarray:
    """A row of LAYOUT_WIDTH numbers for every `row_frames` grids."""
    frames = np.arange(-(-len(flow) // row_frames) * row_frames).reshape(-1, row_frames)
    blocks = np.split(frames, range(ROWS_AT_ONCE, len(frames), ROWS_AT_ONCE))
    return np.vstack([_described(flow.take(block, axis=0, mode="clip")) for block in blocks])


def _described(grids: np.ndarray) -> np.ndarray:
    """From `[row, frame, grid row, grid column, x or y]`."""
    flow = np.ascontiguousarray(grids.reshape(*grids.shape[:2], -1, 2).swapaxes(2, 3))
    camera = np.sort(flow, axis=3)[..., flow.shape[3] // 2, None]  # several times as fast as np.median
    flow -= camera
    speed = np.sqrt(np.square(flow).sum(axis=2, keepdims=True))
    headings = np.maximum(2 * _DIRECTIONS @ flow - speed, 0).mean(axis=1)
    speed, coarse = speed.mean(axis=1), headings @ _COARSE
    parts = [
        np.arcsinh(headings @ _MEDIUM / NOISE_FLOOR),
        np.arcsinh(np.concatenate([camera, abs(camera)], axis=2).mean(axis=1) / NOISE_FLOOR),
        np.arcsinh(2 * _deformations(flow.mean(axis=1)) @ _COARSE / NOISE_FLOOR),
        # These tell the pattern whatever the pace, in which people differ most.
        np.sqrt(speed / (speed.mean(axis=2, keepdims=True) + NOISE_FLOOR)) @ _FINE,
        np.sqrt(coarse / (coarse.mean(axis=(1, 2), keepdims=True) + NOISE_FLOOR / 4)),
        _whereabouts(np.concatenate([headings, speed], axis=1)),
    ]
    return np.hstack([part.reshape(len(grids), -1) for part in parts], dtype=np.float16)


def _deformations(flow: np.ndarray) -> np.ndarray:
    """How much each cell spreads, turns, stretches and shears, in either sense."""
    down, across = np.gradient(flow.reshape(-1, 2, GRID_ROWS, GRID_COLUMNS), axis=(2, 3))
    (x_down, y_down), (x_across, y_across) = down.swapaxes(0, 1), across.swapaxes(0, 1)
    signed = np.stack([x_across + y_down, y_across - x_down, x_across - y_down, y_across + x_down], axis=1)
    return np.maximum(np.hstack([signed, -signed]), 0).reshape(len(flow), 8, -1)


def _whereabouts(speeds: np.ndarray) -> np.ndarray:
    """The centre, extent and slant of each kind of motion."""
    weights = np.square(speeds) + 1e-7
    x, y, xx, yy, xy = (weights @ _MOMENTS / weights.sum(axis=2, keepdims=True)).transpose(2, 0, 1)
    return np.hstack([x, y, np.sqrt(abs(xx - x * x)), np.sqrt(abs(yy - y * y)), xy - x * y])
