"""Opening a file that claims to be a video, or saying why it is not one."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition, Stream

from engine.errors import InputError

MAX_PIXELS = 8192 * 4608
_MAX_READ_ERRORS = 100

# Only formats that hold their own pictures. A playlist (HLS, DASH, concat) under a video's name
# would have the decoder read whichever files and addresses it lists.
_VIDEO_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,mxf,ogg,dv,nut,ivf,gif,yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg"
)
_SOUND_FORMATS = "mp3,wav,flac,aac"  # opened only to say that they have no picture
_LIMITS = {
    "format_whitelist": f"{_VIDEO_FORMATS},{_SOUND_FORMATS}",
    "protocol_whitelist": "file",
    "max_pixels": str(MAX_PIXELS),
}
_LIVE = {"analyzeduration": "200000"}  # microseconds; by default FFmpeg studies a stream for five seconds
# PyAV 18, the last for Python 3.11, must be told to accept tags that are not UTF-8. Later ones always do.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


def open_container(source: Path | BinaryIO, name: str) -> InputContainer:
    if not isinstance(source, Path):
        return _open(source, name, b"", _LIMITS | _LIVE)
    with source.open("rb") as file:
        head = file.read(12)
    if not head:
        raise InputError(f"{name} is empty (0 bytes). Copy it from the camera again.")
    return _open(f"file:{source.absolute()}", name, head, _LIMITS)


def _open(source: str | BinaryIO, name: str, head: bytes, options: dict[str, str]) -> InputContainer:
    try:
        return av.open(source, "r", options=options, buffer_size=4096, **_ANY_TAGS)
    except (av.FFmpegError, EOFError) as error:
        if head[4:8] == b"ftyp":
            raise InputError(
                f"{name} lacks its index, as when a camera stops before it has closed the file or a copy "
                "is cut short. Copy it again, or repair it in the camera or with a tool such as untrunc."
            ) from error
        raise InputError(
            f"{name} is not a video in a format that Linger reads. "
            "Check that it plays; then copy it again, or export it as MP4."
        ) from error


def picture_stream(container: InputContainer, name: str) -> av.VideoStream:
    """The largest moving picture: cameras also store covers and small previews."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    moving = [stream for stream in container.streams.video if not stream.disposition & stills]
    if not moving:
        raise InputError(f"{name} has no moving picture, only sound or a cover. Choose the video file.")
    readable = [stream for stream in moving if stream.codec_context is not None]
    if not readable:
        raise InputError(f"{name} uses a codec that Linger cannot decode. Export it as H.264 in MP4.")
    stream = max(readable, key=lambda stream: stream.width * stream.height)
    if stream.width * stream.height > MAX_PIXELS:
        raise InputError(
            f"{name} has pictures of {stream.width}x{stream.height}, over the limit of "
            f"{MAX_PIXELS / 1e6:.0f} million pixels. Export it at 8K or less."
        )
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}  # the size may grow midway
    return stream


def packets_of(container: InputContainer, stream: Stream, damaged: Callable[[], None]) -> Iterator[av.Packet]:
    """The stream's packets. At a broken part, call `damaged` and read on."""
    for _ in range(_MAX_READ_ERRORS):
        try:
            yield from (packet for packet in container.demux(stream) if packet.size)
            return
        except (av.FFmpegError, IndexError) as error:  # PyAV trips over a stream that damage adds
            if isinstance(error, OSError):  # the disk's fault and not the file's
                raise
            damaged()


def has_flag(container: InputContainer, flag: Flags) -> bool:
    return bool(container.format.flags & flag.value)  # type: ignore[operator]


def stated_fps(stream: av.VideoStream) -> float:
    """The mean frame rate, unless a gap has dragged that under one a second."""
    mean = float(stream.average_rate or 0)
    return mean if mean >= 1 else float(stream.guessed_rate or mean or 25)


def stated_start(container: InputContainer) -> datetime | None:
    """When the camera says that it made the file."""
    try:
        stated = datetime.fromisoformat(container.metadata["creation_time"])
        return stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)
    except (KeyError, ValueError, OverflowError):
        return None


def promised_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """The duration that the header states. It may be wrong, so use it only for progress and warnings."""
    tick_s = float(stream.time_base or 0)
    if container.format.name == "avi" and stream.frames:
        return stream.frames * tick_s  # its duration is scaled down to what is left of a cut-off file
    if stream.duration:
        return stream.duration * tick_s
    start_s = (stream.start_time or 0) * tick_s
    try:  # Matroska has the end of each stream in a tag
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except (KeyError, ValueError):
        return container.duration / av.time_base - start_s if container.duration else None
    return 3600 * hours + 60 * minutes + seconds - start_s


def runs_past(path: Path, name: str, limit_s: float) -> bool:
    """Whether pictures really lie beyond this time, found by seeking. One stray stamp is not enough."""
    with open_container(path, name) as container:
        stream = picture_stream(container, name)
        limit = (stream.start_time or 0) + round(limit_s / float(stream.time_base or 1))
        try:
            container.seek(limit, stream=stream)
            beyond = (packet for packet in container.demux(stream) if (packet.pts or 0) > limit)
            return len(list(islice(beyond, 2))) == 2
        except (av.FFmpegError, IndexError):  # decoding will say what is wrong with it
            return False
