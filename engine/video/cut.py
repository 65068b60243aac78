"""Editing a proxy by copying packets. Each of its seconds stands alone, so nothing is encoded again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import islice, starmap
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from av.container import OutputContainer

from engine.intervals import Interval, Intervals, ms_to_frame
from engine.video.encode import VideoWriter, new_mp4
from engine.video.proxy import make_proxy


@contextmanager
def chunk_cutter(proxy: Path) -> Iterator[Callable[[Interval, Path], None]]:
    """`cut_chunk` for many chunks. Opening a proxy reads its whole index, so this does it once."""
    with av.open(proxy) as container:
        stream = container.streams.video[0]
        fps = frame_rate(stream)

        def cut(chunk: Interval, destination: Path) -> None:
            if chunk.start_ms % 1000:
                raise ValueError("A chunk starts on a whole second.")
            container.seek(round(chunk.start_ms / 1000 / float(stream.time_base or 1)), stream=stream)
            count = ms_to_frame(chunk.end_ms, fps) - ms_to_frame(chunk.start_ms, fps)
            _copy(islice(picture_packets(stream), count), stream, destination)

        yield cut


def cut_chunk(proxy: Path, chunk: Interval, destination: Path) -> None:
    """The frames of `chunk`, which starts on a whole second, as a video of their own."""
    with chunk_cutter(proxy) as cut:
        cut(chunk, destination)


def black_out(proxy: Path, private: Intervals, destination: Path) -> None:
    """The proxy, just as long, with every second that touches `private` replaced by black."""
    seconds = {s for start_ms, end_ms in private for s in range(start_ms // 1000, ceil(end_ms / 1000))}
    with av.open(proxy) as container, TemporaryDirectory(dir=destination.parent) as folder:
        stream = container.streams.video[0]
        fps = frame_rate(stream)
        header, black = _black_second(stream, Path(folder, "black.mp4"))
        if header != stream.codec_context.extradata:  # made by another x264, whose packets do not mix
            again = Path(folder, "again.mp4")
            make_proxy(proxy, again, fps=fps, longest_side=max(stream.width, stream.height))
            return black_out(again, private, destination)

        def replaced(number: int, packet: av.Packet) -> av.Packet:
            if number // fps not in seconds:
                return packet
            blank = av.Packet(black[number % fps])
            blank.is_keyframe = number % fps == 0
            return blank

        return _copy((replaced(*each) for each in enumerate(picture_packets(stream))), stream, destination)


def frame_rate(stream: av.VideoStream) -> int:
    return round(float(stream.average_rate or 0))


def picture_packets(stream: av.VideoStream) -> Iterator[av.Packet]:
    return (packet for packet in stream.container.demux(stream) if packet.size)  # type: ignore[attr-defined]


def _black_second(like: av.VideoStream, path: Path) -> tuple[bytes | None, list[bytes]]:
    planes = np.full((like.height * 3 // 2, like.width), 128, np.uint8)
    planes[: like.height] = 16
    frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
    frame.colorspace = like.codec_context.colorspace
    with VideoWriter(path, frame_rate(like)) as writer:
        for _ in range(frame_rate(like)):
            writer.write_frame(frame)
    with av.open(path) as container:
        stream = container.streams.video[0]
        return stream.codec_context.extradata, [bytes(packet) for packet in picture_packets(stream)]


def copied(
    packets: Iterable[av.Packet], like: av.VideoStream, container: OutputContainer
) -> Iterator[av.Packet]:
    """Add a stream to the container, and return the packets renumbered as its frames, from 0."""
    step = Fraction(1, frame_rate(like))
    stream = container.add_stream_from_template(like)
    stream.time_base = step

    def stamped(number: int, packet: av.Packet) -> av.Packet:
        packet.stream, packet.time_base, packet.duration = stream, step, 1
        packet.pts = packet.dts = number
        return packet

    return starmap(stamped, enumerate(packets))


def _copy(packets: Iterable[av.Packet], like: av.VideoStream, destination: Path) -> None:
    with new_mp4(destination) as container:
        for packet in copied(packets, like, container):
            container.mux_one(packet)
