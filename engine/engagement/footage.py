"""Where detectors get a video's motion, pictures and gaze."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np

from engine.progress import Progress, silent


@dataclass(frozen=True)
class Footage:
    """A video in a file. The app, whose files may be in a bucket, overrides the three methods."""

    name: str
    path: Path
    duration_ms: int
    recorder: str = ""
    scenario: str = ""

    @property
    def seconds(self) -> int:
        """How many scores a prediction has. The last second may be incomplete."""
        return ceil(self.duration_ms / 1000)

    def motion(self, progress: Progress = silent) -> np.ndarray:
        from engine.video.motion import cached_motion

        return cached_motion(self.path, progress)

    def video_file(self) -> AbstractContextManager[Path]:
        return nullcontext(self.path)

    def gaze_file(self) -> AbstractContextManager[Path | None]:
        """The wearer's true gaze, if there is any: `walk.gaze.csv` beside `walk.mp4`."""
        beside = self.path.with_suffix(".gaze.csv")
        return nullcontext(beside if beside.is_file() else None)
