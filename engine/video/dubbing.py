"""Giving a film its part of a soundtrack."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from engine.intervals import Interval, Intervals, ms_to_frame
from engine.video import WAVEFORM_MS
from engine.video.cut import copied, frame_rate, picture_packets
from engine.video.encode import new_mp4
from engine.video.sound import RATE, read_samples

_PER_MS = RATE // 1000
_BITS_PER_S = 64_000
# AAC spreads a sound over two frames of 1,024 samples, which would carry it into the silence beside it.
_SPREAD = 2048


def dub(film: Path, soundtrack: Path, shown: Intervals, private: Intervals, destination: Path) -> None:
    """Copies a silent film of the time `shown`, and adds its sound. `destination` may be the film itself."""
    with new_mp4(destination) as container, av.open(film) as silent:
        like = silent.streams.video[0]
        fps = frame_rate(like)
        pictures = copied(picture_packets(like), like, container)
        sound = container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="mono", bit_rate=_BITS_PER_S)
        # Stretches are whole frames long, so that no rounding adds up over many of them.
        spans = [[ms_to_frame(time_ms, fps) * RATE // fps for time_ms in stretch] for stretch in shown]
        written, total, copied_frames = 0, like.frames * RATE // fps, 0
        for block in _public_blocks(soundtrack, spans, private):
            if written >= total:  # the last stretch ran past the end of the video
                break
            while copied_frames * RATE <= written * fps:
                container.mux(next(pictures))
                copied_frames += 1
            frame = av.AudioFrame.from_ndarray(
                block[None, : total - written] / np.float32(32768), "fltp", "mono"
            )
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), written
            container.mux(sound.encode(frame))
            written += frame.samples
        container.mux(sound.encode(None))
        container.mux(list(pictures))


def waveform(soundtrack: Path, shown: Interval, private: Intervals) -> bytes:
    """The peak of every WAVEFORM_MS, from 0 to 255. It is a square root, so that quiet speech still shows."""
    step, peaks = WAVEFORM_MS * _PER_MS, bytearray()
    for block in _public_blocks(soundtrack, [[time_ms * _PER_MS for time_ms in shown]], private):
        loudest = np.maximum.reduceat(np.abs(block.astype(np.int32)), np.arange(0, len(block), step))
        peaks += np.rint(255 * np.sqrt(loudest / 32768)).astype(np.uint8).tobytes()
    return bytes(peaks)


def _public_blocks(soundtrack: Path, spans: Iterable[list[int]], private: Intervals) -> Iterator[np.ndarray]:
    """The samples of each span, a second at a time, with zeros for private time."""
    hushed = Intervals(
        (start_ms * _PER_MS - _SPREAD, end_ms * _PER_MS + _SPREAD) for start_ms, end_ms in private
    )
    with soundtrack.open("rb") as file:
        for start, end in spans:
            for first in range(start, end, RATE):
                block = read_samples(file, first, min(end, first + RATE))
                for hush_start, hush_end in hushed.overlapping(Interval(first, first + len(block))):
                    block[max(0, hush_start - first) : hush_end - first] = 0
                yield block
