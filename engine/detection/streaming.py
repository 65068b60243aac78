"""Onsets and ends while the video is still arriving."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from engine.intervals import frame_to_ms
from engine.video import MOTION_FPS

DELAY_MS = 2000
"""An event is reported before this much more video has been read."""

TREES = "0.stream"
"""The parameter of a one-label model that holds its classifier for streams."""

LOOKAHEAD_FRAMES = 24  # 1.6 s, which leaves the rest of the delay to the decoder
STEP_FRAMES = 3
ONSET_SCORE, END_SCORE = 0.7, 0.25
SHORTEST_FRAMES = MOTION_FPS


class StreamEvent(NamedTuple):
    kind: Literal["onset", "end"]
    time_ms: int
    score: float


def moments(per_frame: Iterable[np.ndarray], history: int) -> Iterator[tuple[int, np.ndarray, int]]:
    """(frame, the values around it, its index among them), as soon as the look-ahead has arrived.

    Moments are STEP_FRAMES apart. The last is the end of the video, one frame past the last value.
    """
    recent: deque[np.ndarray] = deque(maxlen=history + LOOKAHEAD_FRAMES)
    arrived = frame = 0
    for arrived, value in enumerate(per_frame, 1):
        recent.append(value)
        if arrived == frame + LOOKAHEAD_FRAMES:
            yield frame, np.array(recent), len(recent) - LOOKAHEAD_FRAMES
            frame += STEP_FRAMES
    if recent:
        for late in [*range(frame, arrived, STEP_FRAMES), arrived]:
            now = len(recent) - (arrived - late)
            yield late, np.array(recent)[max(0, now - history) :], min(now, history)


def events(scores: Iterable[tuple[int, float]]) -> Iterator[StreamEvent]:
    """Onsets and ends in turn, from (frame, score) pairs. An open interval ends with the video."""
    engaged = False
    settled_until = 0
    for frame, score in scores:
        if frame >= settled_until and (score < END_SCORE if engaged else score > ONSET_SCORE):
            engaged = not engaged
            settled_until = frame + SHORTEST_FRAMES
            yield StreamEvent("onset" if engaged else "end", frame_to_ms(frame, MOTION_FPS), score)
    if engaged:
        yield StreamEvent("end", frame_to_ms(frame + 1, MOTION_FPS), score)
