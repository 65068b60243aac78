"""The one decoder: any camera's file in, pictures with their true times out."""

import logging
import os
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import BinaryIO, Self

import av
import numpy as np
from av.format import Flags

from engine.errors import InputError
from engine.intervals import Interval, Intervals
from engine.progress import Progress, silent
from engine.video import MAX_HOURS
from engine.video.chapters import Part
from engine.video.container import (
    has_flag,
    open_container,
    packets_of,
    picture_stream,
    promised_s,
    runs_past,
    stated_fps,
    stated_start,
)
from engine.video.shape import Geometry
from engine.video.timing import (
    LONG_STALL_S,
    MAX_REORDER,
    DisplayOrder,
    Picture,
    Run,
    find_runs,
    is_needed,
    on_one_clock,
)

MAX_S = 3600 * MAX_HOURS
THREADS = min(4, os.cpu_count() or 1)  # each holds whole pictures, so more would only cost memory
_SMALL_PIXELS = 500_000  # up to here, threads cost more than they gain
_LONGEST_UNPROMISED_STALL_S = 3600
_MAX_HELD_PACKETS = 1000
_MARGIN_MS = 1000  # around a wanted stretch, for the pictures that are stored out of order

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Survey:
    """What must be known of a file to put its sound, or the next chapter, in the right place."""

    name: str
    nominal_fps: float
    geometry: Geometry
    runs: list[Run]

    @property
    def start_s(self) -> float:
        return self.runs[0].start_s

    @property
    def end_s(self) -> float:
        return self.runs[-1].end_s


class Source:
    """An open video. Time counts from the first picture that decodes, whatever the header says.

    with Source(path) as source:
        for picture in source.pictures(rates=[15]): ...
    """

    def __init__(self, source: Path | BinaryIO, name: str | None = None, start_s: float = 0) -> None:
        """For a later chapter of a recording, `start_s` is the time at which the one before it ends."""
        self.name = name or (str(source) if isinstance(source, Path) else "The stream")
        self.warnings: list[str] = []
        """What was wrong with the file, once it has been read to its end."""
        self._container = open_container(source, self.name)
        try:
            self._stream = picture_stream(self._container, self.name)
            claims_too_long = (promised_s(self._container, self._stream) or 0) > MAX_S
            if claims_too_long and isinstance(source, Path) and runs_past(source, self.name, MAX_S):
                raise self._too_long()
        except InputError:
            self._container.close()
            raise
        self._size = source.stat().st_size if isinstance(source, Path) else None
        self._decoder = self._stream.codec_context
        self._decoder.thread_count = (
            THREADS if self._stream.width * self._stream.height > _SMALL_PIXELS else 1
        )
        self._decoder.thread_type = "AUTO" if self._size else "SLICE"  # frame threads delay a live stream
        self._tick_s = float(self._stream.time_base or 1)
        self._origin: int | None = None
        self._offset = 0  # what was added to the stamps of the latest packet
        self._start_s = self._time_s = start_s
        self._longest_hold_s = 0.0
        self._damaged_s: list[float] = []
        self.nominal_fps = stated_fps(self._stream)
        self.pixel_aspect = float(self._stream.sample_aspect_ratio or 1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._container.close()

    def pictures(
        self, rates: Sequence[float] = (), within: Intervals | None = None, progress: Progress = silent
    ) -> Iterator[Picture]:
        """The pictures in order, at least one. Two hints let the decoder leave some out:

        `rates`: only the pictures that a steady film at one of these rates shows are needed.
        `within`: only the pictures of this time are.
        """
        if self.nominal_fps < 1 / LONG_STALL_S:
            raise InputError(
                f"{self.name} has under one picture a minute, so its clock is damaged. Copy it again."
            )
        packets = self._packets(progress)
        frames = self._decode(packets if within is None else self._around(within, packets), rates)
        shown, before_s, start_s = self._first(frames), -inf, self._start_s
        for pts, frame in frames:
            self._time_s = max(start_s, self._seconds(pts))
            if self._time_s > MAX_S:
                raise self._too_long()
            self._longest_hold_s = max(self._longest_hold_s, self._time_s - start_s)
            yield Picture(shown, before_s, start_s, self._time_s)
            shown, before_s, start_s = frame, start_s, self._time_s
        end_s = start_s + self._last_length_s(shown.duration or 0, start_s - before_s)
        yield Picture(shown, before_s, start_s, end_s)
        if within is None:
            self._report_losses(end_s - self._start_s)

    def edges_s(self) -> list[float]:
        """When each picture begins, and then when the last ends. This takes no decoding."""
        stamps, step = [], 0
        for packet in self._packets(silent):
            if not packet.is_discard:
                stamps.append(packet.pts or 0)
                step = packet.duration or 0
        self._origin = min(stamps, default=0)
        starts_s = [self._seconds(pts) for pts in sorted(stamps)] or [self._start_s]
        previous_s = starts_s[-1] - starts_s[-2] if len(starts_s) > 1 else inf
        return [*starts_s, starts_s[-1] + self._last_length_s(step, previous_s)]

    def as_part(self) -> Part:
        """What its header says, which is enough to tell whether another file continues it."""
        return Part(self.name, stated_start(self._container), promised_s(self._container, self._stream))

    def survey(self) -> Survey:
        """Reads the whole file, but decodes only its first picture."""
        stamps, positions, offsets, step = array("q"), array("q"), array("q"), 0

        def noted() -> Iterator[av.Packet]:
            nonlocal step
            for packet in self._packets(silent):
                if not packet.is_discard:
                    stamps.append(packet.pts or 0)
                    positions.append(packet.pos or (positions[-1] if positions else 0))
                    offsets.append(self._offset)
                    step = packet.duration or 0
                yield packet

        packets = noted()
        first = self._first(self._decode(packets, ()))
        deque(packets, maxlen=0)
        times_s = self._seconds(0) + np.array(stamps or [self._origin]) * self._tick_s
        before_s, last_s = np.sort(np.append(times_s, -inf))[-2:].tolist()
        end_s = max(last_s, self._start_s) + self._last_length_s(step, last_s - before_s)
        if end_s > MAX_S:
            raise self._too_long()
        offsets_s = self._seconds(0) + np.array(offsets or [0]) * self._tick_s
        runs = find_runs(times_s, np.array(positions or [0]), offsets_s, self._start_s, end_s)
        return Survey(self.name, self.nominal_fps, Geometry.of(first, self.pixel_aspect), runs)

    def _first(self, frames: Iterator[tuple[int, av.VideoFrame]]) -> av.VideoFrame:
        """Decode the first picture, whose time becomes zero."""
        first = next(frames, None)
        if first is None:
            raise InputError(
                f"{self.name} has no picture that can be decoded: it is damaged, encrypted or larger than "
                "8K. Check that it plays; then copy it again, or export it as MP4."
                if self._size is not None
                else "The stream has no picture that can be decoded. Send a format that can be read from the "
                "front, such as MPEG-TS, Matroska or fragmented MP4."
            )
        self._origin, frame = first
        return frame

    def _too_long(self) -> InputError:
        return InputError(f"{self.name} lasts over {MAX_HOURS} hours by its own clock. Split it.")

    def _seconds(self, pts: int) -> float:
        return self._start_s + (pts - (self._origin or 0)) * self._tick_s

    def _last_length_s(self, stated: int, previous_s: float) -> float:
        stated_s = stated * self._tick_s
        return stated_s if 0.004 < stated_s <= 60 else min(previous_s, 1 / self.nominal_fps)

    def _packets(self, progress: Progress) -> Iterator[av.Packet]:
        step = max(1, round(1 / self.nominal_fps / self._tick_s))
        stored = packets_of(self._container, self._stream, lambda: self._damaged_s.append(self._time_s))
        for packet, offset in on_one_clock(stored, self._tick_s, step, self._longest_stall_s()):
            self._offset = offset
            if self._size and packet.pos:
                progress(min(1.0, packet.pos / self._size))
            yield packet

    def _longest_stall_s(self) -> float:
        """A gap that is longer than this is damage to the clock, or a new clock."""
        if has_flag(self._container, Flags.ts_discont):
            return LONG_STALL_S
        return max(LONG_STALL_S, promised_s(self._container, self._stream) or _LONGEST_UNPROMISED_STALL_S)

    def _around(self, within: Intervals, packets: Iterator[av.Packet]) -> Iterator[av.Packet | None]:
        """The packets from the keyframe before each wanted stretch to its end, with None at each cut.

        Reading past the rest costs little, and unlike seeking it works in a file with no index.
        """
        held: list[av.Packet] = []
        skipped, previous_ms = False, 0
        for packet in packets:
            time_ms = round(1000 * self._seconds(packet.pts or 0))
            window = Interval(min(previous_ms, time_ms) - _MARGIN_MS, time_ms + _MARGIN_MS)
            previous_ms = time_ms
            wanted = self._origin is None or any(within.overlapping(window))
            if not wanted and (not within or window.start_ms > within[-1].end_ms):
                return
            if packet.is_keyframe and held and not wanted:
                held, skipped = [], True
            held.append(packet)
            if wanted or len(held) > _MAX_HELD_PACKETS:
                yield from [None, *held] if skipped else held
                held, skipped = [], False

    def _decode(
        self, packets: Iterator[av.Packet | None], rates: Sequence[float]
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        order = DisplayOrder()
        recent: deque[int] = deque(maxlen=MAX_REORDER)
        for packet in packets:
            if packet is not None:
                pts = packet.pts or 0
                spare = bool(rates) and self._is_spare(pts, recent, rates)
                self._decoder.skip_frame = "NONREF" if spare else "DEFAULT"
                recent.append(pts)
                if not spare and not packet.is_discard:
                    order.expect(pts)
            for frame in self._feed(packet):
                yield from order.add(frame)
        for frame in self._feed(None):
            yield from order.add(frame)
        yield from order.flush()

    def _is_spare(self, pts: int, recent: Sequence[int], rates: Sequence[float]) -> bool:
        """Whether no output frame shows this picture.

        If so, it is decoded only if other pictures depend on it.
        """
        if self._origin is None or pts >= max(recent):
            return False
        return not is_needed(self._seconds(pts), [self._seconds(other) for other in recent], rates)

    def _feed(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        """Decodes one packet. None drains the decoder, and readies it for a fresh start."""
        try:
            frames = self._decoder.decode(packet)
            damaged = any(frame.is_corrupt for frame in frames) or (packet is not None and packet.is_corrupt)
        except av.FFmpegError:
            frames, damaged = [], True
        if damaged:
            self._damaged_s.append(self._time_s)
        if packet is None:
            self._decoder.flush_buffers()
        return frames

    def _report_losses(self, end_s: float) -> None:
        missing_s = (promised_s(self._container, self._stream) or 0) - end_s
        if missing_s > 0.5:
            self.warnings.append(
                f"{self.name} ends after {end_s:.1f} s, and {missing_s:.1f} s that its header promises are "
                "missing. The readable part is kept; for the rest, copy it from the camera again."
            )
        elif has_flag(self._container, Flags.no_timestamps):
            self.warnings.append(
                f"{self.name} is a bare stream with no times of its own, and was taken to run "
                f"{end_s:.1f} s. If that is wrong, put it into an MP4 at its true frame rate."
            )
        if self._longest_hold_s > LONG_STALL_S:
            self.warnings.append(
                f"{self.name} shows one picture for {self._longest_hold_s:.0f} s. If the recording did not "
                "pause, its clock is damaged and later times are wrong: copy it from the camera again."
            )
        damaged_s = (time_s - self._start_s for time_s in self._damaged_s)
        if places := [time_s for time_s in damaged_s if missing_s <= 0.5 or time_s < end_s - 1]:
            first, last = f"{places[0]:.0f} s", f"{places[-1]:.0f} s"
            where = f"near {first}" if first == last else f"in places between {first} and {last}"
            self.warnings.append(
                f"{self.name} is damaged {where}, where pictures are smeared or missing. Times are still "
                "right. If the camera's own copy plays well, use that."
            )
        for warning in self.warnings:
            log.warning(warning)
