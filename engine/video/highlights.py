"""The engaged stretches of a video as one film."""

from collections.abc import Iterable
from pathlib import Path

from engine.errors import InputError
from engine.intervals import Interval, Intervals, frame_to_ms, ms_to_frame
from engine.marks import Mark
from engine.progress import Progress, silent
from engine.video.encode import VideoWriter
from engine.video.shape import Shaper
from engine.video.source import Source

LONGEST_SIDE = 1920
MAX_FPS = 60
SHORTEST_CUT_MS = 1000


def choose(marks: Iterable[Mark], max_ms: int | None = None, private: Intervals | None = None) -> Intervals:
    """The best marks that fit in `max_ms`: highest score first and, among equals, the longest.

    The first that does not fit is cut to the time that is left, keeping its beginning.
    """
    chosen = Intervals()
    for mark in sorted(marks, key=lambda mark: (-(mark.score or 0), -mark.interval.length_ms, mark.start_ms)):
        for part in Intervals([mark.interval]) - chosen - (private or Intervals()):
            left_ms = part.length_ms if max_ms is None else max_ms - chosen.total_ms
            if left_ms < min(part.length_ms, SHORTEST_CUT_MS) and chosen:
                return chosen
            chosen |= Intervals([(part.start_ms, part.start_ms + min(part.length_ms, left_ms))])
    return chosen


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
