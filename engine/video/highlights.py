"""Stretches of a video as one film."""

from pathlib import Path

from engine.errors import InputError
from engine.intervals import Interval, Intervals, frame_to_ms, ms_to_frame
from engine.progress import Progress, silent
from engine.video.encode import VideoWriter
from engine.video.shape import Shaper
from engine.video.source import Source

LONGEST_SIDE = 1920
MAX_FPS = 60


def make_highlights(
    path: Path,
    stretches: Intervals,
    destination: Path,
    *,
    name: str | None = None,
    progress: Progress = silent,
) -> int:
    """Writes the stretches in time order, without sound, and returns the film's length in milliseconds."""
    with Source(path, name) as source:
        fps = min(MAX_FPS, max(1, round(source.nominal_fps)))
        wanted = Intervals((ms_to_frame(start, fps), ms_to_frame(end, fps)) for start, end in stretches)
        shape = Shaper(source.pixel_aspect, "yuv420p", longest_side=LONGEST_SIDE)
        with VideoWriter(destination, fps, crf=21) as writer:
            for picture in source.pictures([fps], within=stretches):
                frames = picture.frames(fps)
                shown = Interval(frames.start, frames.stop)
                if repeats := sum(shown.overlap_ms(part) for part in wanted.overlapping(shown)):
                    writer.write_frame(shape(picture.frame), repeats)
                    progress(writer.frames / wanted.total_ms)
            if not writer.frames:
                raise InputError(
                    f"{source.name} ends before the first interval begins. Check that the intervals are "
                    "this video's, and in seconds."
                )
    return frame_to_ms(writer.frames, fps)
