"""Writing video in the one format that every browser plays and seeks to the exact frame."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from engine.files import written_whole
from engine.intervals import frame_to_ms
from engine.video.recipe import Cover
from engine.video.shape import Size, even
from engine.video.source import THREADS


@contextmanager
def new_mp4(path: Path) -> Iterator[OutputContainer]:
    """An MP4 with its index first and no tags, which appears at `path` only once it is whole."""
    options = {"movflags": "+faststart", "fflags": "+bitexact"}
    with written_whole(path) as aside:
        aside.touch()  # FFmpeg would report a missing folder late, and without its name
        with av.open(f"file:{aside.absolute()}", "w", format="mp4", container_options=options) as container:
            yield container


def _configure_x264(encoder: av.VideoCodecContext, fps: Fraction, like: av.VideoFrame, crf: int = 25) -> None:
    """A keyframe each second and no others, and no B-frames: each second stands alone."""
    encoder.width, encoder.height, encoder.pix_fmt = like.width, like.height, "yuv420p"
    encoder.time_base, encoder.framerate = 1 / fps, fps
    encoder.colorspace, encoder.color_range = like.colorspace, 1
    encoder.color_primaries = encoder.color_trc = 1  # BT.709
    encoder.thread_type, encoder.thread_count = "FRAME", THREADS
    second = max(1, round(fps))
    encoder.options = {
        "preset": "veryfast",
        "crf": str(crf),
        "x264-params": f"keyint={second}:min-keyint={second}:scenecut=0:bframes=0:sar=1/1",
    }


class VideoWriter:
    """Writes frames at a steady rate. Without a `size`, the first frame sets it.

    with VideoWriter(path, 15, (640, 480)) as writer:
        writer.write(rgb)
    """

    def __init__(self, path: Path, fps: float, size: Size | None = None, *, crf: int = 25) -> None:
        self.size = size and even(size)
        self.frames = 0
        self._path, self._fps, self._crf = path, Fraction(fps).limit_denominator(1001), crf
        self._converter = VideoReformatter()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._container = stack.enter_context(new_mp4(self._path))
            self._stream = self._container.add_stream("libx264", self._fps)
            stack.push(self._finish)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def write(self, rgb: np.ndarray) -> None:
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
        width, height = self.size or even((frame.width, frame.height))
        colours: dict[str, Any] = {"dst_colorspace": "ITU601", "dst_color_range": "MPEG"}
        self.write_frame(self._converter.reformat(frame, width, height, "yuv420p", threads=1, **colours))

    def write_frame(self, frame: av.VideoFrame, repeats: int = 1) -> None:
        """Takes a picture that is already yuv420p, and shows it for `repeats` frames."""
        if not self.frames:
            self.size = frame.width, frame.height
            _configure_x264(self._stream.codec_context, self._fps, frame, self._crf)
        frame.duration, frame.time_base = 1, 1 / self._fps
        frame.pict_type = PictureType.NONE  # else the source's keyframes would become ours
        for _ in range(repeats):
            frame.pts = self.frames
            self._container.mux(self._stream.encode(frame))
            self.frames += 1

    def write_covered(self, frame: av.VideoFrame, numbers: Sequence[int], cover: Cover | None) -> None:
        """Write the picture once for each of the video's frame `numbers`, covered as at that frame."""
        for number in numbers:
            self.write_frame(cover(frame, frame_to_ms(number, float(self._fps))) if cover else frame)

    def _finish(self, error_type: object, *error: object) -> None:
        if error_type is None:
            self._container.mux(self._stream.encode(None))
