"""The small, steady copy of a video that people label, and its motion, from one pass of decoding."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from engine.intervals import frame_to_ms
from engine.progress import Progress, silent
from engine.video import MOTION_FPS
from engine.video.encode import VideoWriter
from engine.video.flow import MotionMeter
from engine.video.motion import motion_file
from engine.video.recipe import Cover
from engine.video.recording import Files, open_recording
from engine.video.shape import Shaper


@dataclass(frozen=True)
class Proxy:
    fps: int
    frames: int
    width: int
    height: int
    warnings: tuple[str, ...]

    @property
    def duration_ms(self) -> int:
        return frame_to_ms(self.frames, self.fps)


def make_proxy(
    files: Files,
    destination: Path,
    *,
    fps: int = 15,
    longest_side: int = 640,
    motion: Path | None = None,
    cover: Cover | None = None,
    name: str | None = None,
    progress: Progress = silent,
) -> Proxy:
    """Writes the proxy and, if asked, the motion as .npy. Messages call the video `name`."""
    with (
        open_recording(files, name) as source,
        VideoWriter(destination, fps) as writer,
        motion_file(motion) if motion else nullcontext() as rows,
    ):
        shape = Shaper(source.pixel_aspect, "yuv420p", longest_side=longest_side)
        meter = MotionMeter(source.pixel_aspect)
        for picture in source.pictures([fps, MOTION_FPS] if rows else [fps], progress=progress):
            if rows and (repeats := len(picture.frames(MOTION_FPS))):
                rows.extend(meter.rows(picture.frame, repeats))
            if frames := picture.frames(fps):
                small = shape(picture.frame)
                writer.write_covered(small, frames, cover)
    return Proxy(fps, writer.frames, small.width, small.height, tuple(source.warnings))
