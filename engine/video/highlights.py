"""Stretches of a video as one film."""

from pathlib import Path

from engine.errors import InputError
from engine.intervals import Intervals, frame_to_ms, ms_to_frame
from engine.progress import Progress, silent
from engine.video.encode import VideoWriter
from engine.video.recipe import HIGHLIGHTS_SIDE, Cover
from engine.video.recording import Files, open_recording
from engine.video.shape import Shaper

MAX_FPS = 60


def make_highlights(
    files: Files,
    stretches: Intervals,
    destination: Path,
    *,
    longest_side: int = HIGHLIGHTS_SIDE,
    cover: Cover | None = None,
    name: str | None = None,
    progress: Progress = silent,
) -> int:
    """Writes the stretches in time order, without sound, and returns the film's length in milliseconds."""
    with open_recording(files, name) as source:
        fps = min(MAX_FPS, max(1, round(source.nominal_fps)))
        wanted = Intervals((ms_to_frame(start, fps), ms_to_frame(end, fps)) for start, end in stretches)
        shape = Shaper(source.pixel_aspect, "yuv420p", longest_side=longest_side)
        with VideoWriter(destination, fps, crf=21) as writer:
            for picture in source.pictures([fps], within=stretches):
                frames = picture.frames(fps)
                if parts := wanted & Intervals([(frames.start, frames.stop)]):
                    numbers = [number for part in parts for number in range(*part)]
                    writer.write_covered(shape(picture.frame), numbers, cover)
                    progress(writer.frames / wanted.total_ms)
            if not writer.frames:
                raise InputError(
                    f"{source.name} ends before the first interval begins. Check that the intervals are "
                    "this video's, and in seconds."
                )
    return frame_to_ms(writer.frames, fps)
