"""Converting times from a tool's clock to each video's own. A camera may start late, and have many files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.formats.found import Found
from engine.formats.names import KnownVideos
from engine.formats.notices import FileError, Notice
from engine.formats.options import ReadOptions
from engine.formats.values import MAX_TIME_MS, listed, quoted
from engine.marks import Mark


class CameraFile(NamedTuple):
    """A video, with the time on the tool's clock at which it starts."""

    video: str
    start_ms: int = 0
    duration_ms: int | None = None


CameraFiles = Sequence[CameraFile]
"""The files of one camera, in the order of their start."""


def choose_camera(cameras: Sequence[CameraFiles], options: ReadOptions, found: Found) -> CameraFiles:
    """The camera with the video that the user named, else one with a known video, else the first."""
    if len(cameras) == 1:
        return cameras[0]
    for videos in (KnownVideos({options.video: None} if options.video else {}), options.videos):
        for camera in cameras:
            if any(videos.match(recording.video) for recording in camera):
                return camera
    if len({camera[0].start_ms for camera in cameras}) > 1:
        names = listed(camera[0].video for camera in cameras)
        if options.video:
            finding = f"{found.name}: its videos {names} start at different times."
            raise FileError(Notice(finding, "Give one of them as {video}.", found.name))
        found.warn(
            f"its videos {names} start at different times. It is read for the first of them.",
            "Pick another with {video}.",
        )
    return cameras[0]


def on_video_clocks(mark: Mark, camera: CameraFiles, found: Found) -> Iterator[tuple[str, Mark]]:
    """The mark on its video's clock. One that runs on into the next file has a part in each."""
    if mark.end_ms - camera[-1].start_ms > MAX_TIME_MS:
        raise ValueError(
            f"the time {mark.end_ms / 1000:.0f} s lies far beyond the video, as a date would. "
            "Count times from the start of the video, and export them again."
        )
    if len(camera) == 1 and camera[0].start_ms == 0 <= mark.start_ms:
        yield camera[0].video, mark
        return
    if mark.start_ms < camera[0].start_ms:
        found.warn(f"some marks begin before {quoted(camera[0].video)} does, and are cut off at its start.")
    next_starts_ms = [recording.start_ms for recording in camera[1:]]
    for (video, from_ms, _), until_ms in zip(camera, [*next_starts_ms, mark.end_ms + 1], strict=True):
        start_ms, end_ms = max(mark.start_ms, from_ms), min(mark.end_ms, until_ms)
        if start_ms < end_ms or from_ms <= mark.start_ms == mark.end_ms < until_ms:
            yield video, mark._replace(start_ms=start_ms - from_ms, end_ms=end_ms - from_ms)
