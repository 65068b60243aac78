"""Telling a camera that was put down from a wearer who stares: only the first never moves at all."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from engine.video import MOTION_FPS

LEAST_SHIFT = 0.025  # in frame widths: more than a grainy picture gives, and less than a steady head

StreamScorer = Callable[[Iterable[np.ndarray]], Iterator[tuple[int, float]]]
"""From flow grids, as they arrive, to (frame, score) pairs."""


def ever_moves(flow: np.ndarray) -> bool:
    """Whether any cell shifts within any second."""
    seconds = (flow[first : first + MOTION_FPS] for first in range(0, len(flow), MOTION_FPS))
    return any(np.abs(second.sum(axis=0)).max() > LEAST_SHIFT for second in seconds)


def once_moved(scorer: StreamScorer, grids: Iterable[np.ndarray]) -> Iterator[tuple[int, float]]:
    """The scorer's answers, but 0 until the picture has first moved."""
    moved = False

    def watched() -> Iterator[np.ndarray]:
        nonlocal moved
        recent: deque[np.ndarray] = deque(maxlen=MOTION_FPS)
        for grid in grids:
            recent.append(grid)
            moved = moved or ever_moves(np.array(recent))
            yield grid

    for frame, score in scorer(watched()):
        yield frame, score * moved
