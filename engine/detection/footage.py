"""Where detectors get a video's motion, pictures and gaze."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path

import numpy as np

from engine.intervals import NO_TIME, Intervals, frame_to_ms
from engine.progress import Progress, silent
from engine.video import MOTION_FPS
from engine.video.cache import cache_folder
from engine.video.decode import nominal_fps
from engine.video.motion import cached_motion


@dataclass(frozen=True)
class Footage:
    """A video in a file. The app, whose files may be in a bucket, overrides the methods."""

    name: str
    path: Path
    duration_ms: int
    recorder: str = ""
    scenario: str = ""
    private: Intervals = NO_TIME
    """No detector reads its motion or its pictures."""
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def of_file(cls, path: Path, progress: Progress = silent) -> Footage:
        return cls(path.name, path, flow_duration_ms(cached_motion(path, progress)))

    @property
    def seconds(self) -> int:
        """How many scores a prediction has. The last second may be incomplete."""
        return ceil(self.duration_ms / 1000)

    def fingerprint(self) -> str:
        """The hash of the file's content."""
        return cache_folder(self.path).name

    def frame_rate(self) -> float:
        return nominal_fps(self.path) or MOTION_FPS

    def motion(self, progress: Progress = silent) -> np.ndarray:
        """The video's motion, with zeros in private time."""
        flow = self.whole_motion(progress)
        if self.private:
            flow = np.array(flow)
            for start_ms, end_ms in self.private:
                flow[max(start_ms * MOTION_FPS // 1000 - 1, 0) : ceil(end_ms * MOTION_FPS / 1000) + 1] = 0
        return flow

    def whole_motion(self, progress: Progress = silent) -> np.ndarray:
        return cached_motion(self.path, progress)

    def pictures(self, progress: Progress = silent) -> np.ndarray:
        """What the pretrained network sees. Raises NoWeightsError if that is not stored and cannot be had."""
        from engine.pictures.features import cached_features

        return cached_features(self.path, cache_folder(self.path), progress)

    def video_file(self) -> AbstractContextManager[Path]:
        return nullcontext(self.path)

    def cue_folder(self) -> AbstractContextManager[Path]:
        """Where the baselines keep what they have seen in the pictures."""
        return nullcontext(cache_folder(self.path))

    def gaze_file(self) -> AbstractContextManager[Path | None]:
        """The wearer's true gaze, if there is any: `walk.gaze.csv` beside `walk.mp4`."""
        beside = self.path.with_suffix(".gaze.csv")
        return nullcontext(beside if beside.is_file() else None)


def flow_duration_ms(flow: np.ndarray) -> int:
    return frame_to_ms(len(flow) + 1, MOTION_FPS)
