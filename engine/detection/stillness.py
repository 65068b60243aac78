"""Rallapalli et al. 2014: someone who is engaged holds still."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from engine.detection.detector import LabelPrediction
from engine.detection.footage import Footage
from engine.detection.ranking import Ranker
from engine.detection.rest import ever_moves
from engine.detection.seconds import flagged_time, scored
from engine.detection.smoothing import smoothed_seconds
from engine.detection.streaming import moments
from engine.evidence import most_likely_states
from engine.video import MOTION_FPS

STILL_WIDTHS_PER_S = 0.06  # a picture that moves this fast scores one half


class Stillness(Ranker):
    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        return _stillness(smoothed_seconds(_speeds(flow), footage.duration_ms))


def predict_untrained(footage: Footage, flow: np.ndarray) -> LabelPrediction:
    """Stillness against a fixed speed, so that a video that never rests gets no interval."""
    if not ever_moves(flow):
        return LabelPrediction.nothing(footage)
    scores = smoothed_seconds(_stillness(_speeds(flow)), footage.duration_ms).clip(0, 1)
    still = most_likely_states(scores - 0.5, switch_cost=0.1)
    return LabelPrediction(scores, scored(flagged_time(still, footage.duration_ms), scores))


def stream_untrained(grids: Iterable[np.ndarray]) -> Iterator[tuple[int, float]]:
    for frame, speeds, now in moments(map(_speeds, grids), history=MOTION_FPS // 2):
        yield frame, float(_stillness(np.median(speeds[: now + MOTION_FPS // 2 + 1], axis=0)))


def _speeds(flow: np.ndarray) -> np.ndarray:
    """The mean speed over a grid, in frame widths a second."""
    return np.sqrt(flow[..., 0] ** 2 + flow[..., 1] ** 2).mean(axis=(-2, -1)) * MOTION_FPS


def _stillness(speeds: np.ndarray) -> np.ndarray:
    return 1 / (1 + (speeds / STILL_WIDTHS_PER_S) ** 2)
