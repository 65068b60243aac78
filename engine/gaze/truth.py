"""True gaze, which files number by the source's frames, placed in time."""

import logging
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.formats import write_table
from engine.formats.gaze import Gaze
from engine.gaze.scene import read_gaze_of
from engine.intervals import Intervals, ms_to_frame
from engine.video.decode import duration_ms, frame_times_ms
from engine.video.recording import Files

LEAST_USABLE_SHARE = 0.05
"""Of a file's rows. It is low because some trackers export their other sensors in the same table."""

log = logging.getLogger(__name__)


def within_video(gaze: Gaze, frame_count: int, name: str) -> Gaze:
    """The gaze without its points in frames that the video lacks."""
    kept = int(gaze.frames.searchsorted(frame_count))
    cause = f"{name} has {frame_count} frames, counted from 0, but its gaze runs to frame {gaze.frames[-1]}"
    if not kept:
        raise InputError(
            f"{cause}, and none of it is on a frame of the video. Check that they belong together."
        )
    if kept < len(gaze.frames):
        log.warning("%s. Left out %d gaze points.", cause, len(gaze.frames) - kept)
    return Gaze(gaze.frames[:kept], gaze.points[:kept])


def timed_gaze(gaze: Gaze, video: Files, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Each point's time in ms, and the points."""
    times_ms = frame_times_ms(video)
    gaze = within_video(gaze, len(times_ms), name)
    return times_ms[gaze.frames], gaze.points


def write_at_steady_rate(gaze: Gaze, video: Files, name: str, fps: int, destination: Path) -> int:
    """Write the gaze of a source video with the frame numbers of its proxy, and say how many points it has.

    A file is refused if so little of it fits that its scores would mislead.
    """
    times_ms, points = timed_gaze(gaze, video, name)
    if len(points) < len(gaze.points) / 2:
        raise InputError(
            f"Only {len(points):,} of the {len(gaze.points):,} gaze points are on a frame of {name}: "
            "the rest lie past its end. Check that they belong together. If they do, delete the later rows."
        )
    if len(points) < LEAST_USABLE_SHARE * gaze.rows:
        raise InputError(
            f"Only {len(points):,} of the file's {gaze.rows:,} rows can be used: in the rest the eyes were "
            "lost, or the tracker was unsure. Check that it is the right export."
        )
    last = max(0, ms_to_frame(duration_ms(video), fps) - 1)
    frames = (min(last, ms_to_frame(time_ms, fps)) for time_ms in times_ms.tolist())
    write_table(("frame", "x", "y"), zip(frames, *points.round(4).T.tolist(), strict=True), destination)
    return len(points)


def outside(gaze: Gaze, hidden: Intervals, fps: int) -> Gaze | None:
    """The points, if any, of the frames of a steady film that are not hidden."""
    edges = [ms_to_frame(time_ms, fps) for interval in hidden for time_ms in interval]
    kept = np.searchsorted(edges, gaze.frames, "right") % 2 == 0
    return Gaze(gaze.frames[kept], gaze.points[kept]) if kept.any() else None


def true_gaze_by_second(gaze_path: Path, video: Path, seconds: int) -> np.ndarray:
    """The median point in the middle half of each second, or NaN."""
    times_ms, points = timed_gaze(read_gaze_of(video, gaze_path), video, video.name)
    by_second = np.full((seconds, 2), np.nan)
    for second, (first, last) in enumerate(
        times_ms.searchsorted(1000 * np.arange(seconds)[:, None] + (250, 750))
    ):
        if first < last:
            by_second[second] = np.median(points[first:last], axis=0)
    return by_second
