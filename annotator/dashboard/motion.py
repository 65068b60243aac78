"""The timeline's motion row. Hours of flow fill hundreds of megabytes, so a job sums them up once."""

import numpy as np

from annotator.dashboard.models import MotionLevels
from annotator.jobs.attempt import Attempt
from annotator.storage import media
from annotator.studies.models import Video
from engine.video import MOTION_FPS

FULL_SPEED = 0.75  # frame widths a second: a brisk turn of the head


def measure(attempt: Attempt, video_id: int) -> None:
    from engine.video.motion import motion_blocks  # the web process imports this module, and must not load av

    video = Video.objects.filter(pk=video_id).exclude(motion_key="").first()
    if video is None:
        return
    with media.fetched(video.motion_key) as path:
        seconds = motion_blocks(path, MOTION_FPS)
        speeds = np.array([np.hypot(*grids.T).mean() * MOTION_FPS for grids in seconds], float)
    # The square root spreads out the low speeds, so that standing, strolling and walking look different.
    levels = np.sqrt(speeds / FULL_SPEED).clip(max=1).round(2).tolist()
    with attempt.commit():
        if Video.objects.filter(pk=video_id).exists():
            MotionLevels.objects.update_or_create(video=video, defaults={"levels": levels})


def motion_levels(video: Video) -> list[float]:
    """Empty until the job has run. Private time shows no motion."""
    stored = MotionLevels.objects.filter(video=video).first()
    levels = stored.levels if stored else []
    for start_ms, end_ms in video.private:
        hidden = slice(start_ms // 1000, -(-end_ms // 1000))
        levels[hidden] = [0] * len(levels[hidden])
    return levels
