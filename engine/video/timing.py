"""Repairing a file's timestamps, and mapping its pictures to the frames of a steady rate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import floor, inf

import av
import numpy as np

MAX_REORDER = 16  # the most pictures that H.264 and HEVC may hold back
JUMP_S = 1.0  # a smaller step back of the clock is jitter
LONG_STALL_S = 60.0  # a gap up to this long is always believed


def first_frame(before_s: float, time_s: float, fps: float) -> int:
    """The first frame at a steady `fps` that shows the picture of `time_s` rather than that of `before_s`.

    A frame shows the nearest picture, but none that is over a quarter of a frame ahead. So jitter
    neither drops nor doubles pictures, and a gap holds the picture before it.
    """
    early_s = min((time_s - before_s) / 2, 0.25 / fps)
    return max(0, floor((time_s - early_s) * fps + 1e-6) + 1)


@dataclass(frozen=True, slots=True)
class Picture:
    """A decoded picture, on screen from `start_s` until `end_s`. The one before it began at `before_s`."""

    frame: av.VideoFrame
    before_s: float
    start_s: float
    end_s: float

    def frames(self, fps: float) -> range:
        """The numbers of the frames that show this picture at a steady `fps`: none, one or many."""
        first = first_frame(self.before_s, self.start_s, fps)
        return range(first, max(1, first_frame(self.start_s, self.end_s, fps)))


def is_needed(time_s: float, others_s: Iterable[float], rates: Iterable[float]) -> bool:
    """Whether any frame at these rates could show a picture, given the times of some of its neighbours."""
    before_s = max((other for other in others_s if other < time_s), default=-inf)
    after_s = min((other for other in others_s if other > time_s), default=None)
    return after_s is None or any(
        first_frame(before_s, time_s, fps) < first_frame(time_s, after_s, fps) for fps in rates
    )


def on_one_clock(
    packets: Iterator[av.Packet], tick_s: float, usual_step: int, max_gap_s: float
) -> Iterator[tuple[av.Packet, int]]:
    """Give every packet a `pts` that neither wraps nor restarts. Yields it with the offset that was added.

    Files joined end to end restart their clock, raw streams have none, and one damaged header may
    name any time at all.
    """
    offset = 0
    last_dts: int | None = None
    next_pts = 0
    for packet in packets:
        run = [packet]
        if last_dts is not None and packet.dts is not None and abs(packet.dts - last_dts) * tick_s > JUMP_S:
            following = next(packets, None)
            run += [] if following is None else [following]
            if following is not None and _is_stray(last_dts, packet.dts, following.dts):
                packet.pts = packet.dts = last_dts + 1
        for each in run:
            step = each.duration or usual_step
            if each.dts is not None:
                if last_dts is not None and not -JUMP_S <= (each.dts - last_dts) * tick_s <= max_gap_s:
                    offset += last_dts + step - each.dts
                last_dts = each.dts
                if each.pts is not None and abs(each.pts - each.dts) * tick_s > max_gap_s:
                    each.pts = each.dts
            stamp = each.dts if each.pts is None else each.pts
            each.pts = next_pts if stamp is None else stamp + offset
            next_pts = each.pts + step
            yield each, offset


def _is_stray(before: int, dts: int, after: int | None) -> bool:
    return after is not None and before < after and not before <= dts <= after


@dataclass(frozen=True, eq=False)
class Run:
    """Pictures during which the file's clock needed no repair. An undamaged file is one run."""

    start_s: float
    end_s: float
    offset_s: float  # from the file's clock to ours
    times_s: np.ndarray  # sorted
    positions: np.ndarray  # of the packets in the file, in bytes


def find_runs(
    times_s: np.ndarray, positions: np.ndarray, offsets_s: np.ndarray, start_s: float, end_s: float
) -> list[Run]:
    """Split a file into runs. Each array has a value for each packet, in the order of the file."""
    firsts = [0, *(np.flatnonzero(np.diff(offsets_s)) + 1), len(times_s)]
    rows = [slice(*pair) for pair in pairwise(firsts)]
    edges_s = [
        start_s,
        *(min(end_s, max(start_s, float(times_s[run_rows].min()))) for run_rows in rows[1:]),
        end_s,
    ]
    return [
        Run(
            *edges,
            float(offsets_s[run_rows.start]),
            np.sort(times_s[run_rows]),
            positions[run_rows].astype(float),
        )
        for run_rows, edges in zip(rows, pairwise(edges_s), strict=True)
    ]


def run_at(runs: list[Run], stamp_s: float, position: int) -> Run:
    """The run that a packet of sound belongs to.

    If the clock restarts, several runs have its timestamp, so the one that lies nearest in the file is taken.
    """

    def remoteness(run: Run) -> tuple[bool, float]:
        time_s = stamp_s + run.offset_s
        is_outside = not run.start_s - JUMP_S <= time_s <= run.end_s + JUMP_S
        return is_outside, abs(float(np.interp(time_s, run.times_s, run.positions)) - position)

    return runs[0] if len(runs) == 1 else min(runs, key=remoteness)


class DisplayOrder:
    """Puts timestamps in order where a file stamps its pictures in the order of decoding, as AVI does.

    Pictures leave the decoder in the right order. They wait here only while a packet with an earlier
    stamp is still inside the decoder, which never happens in a correctly stamped file.
    """

    def __init__(self) -> None:
        self._inside: set[int] = set()
        self._waiting: list[av.VideoFrame] = []

    def expect(self, pts: int) -> None:
        self._inside.add(pts)

    def add(self, frame: av.VideoFrame) -> list[tuple[int, av.VideoFrame]]:
        self._inside.discard(frame.pts or 0)
        self._waiting.append(frame)
        latest = max(frame.pts or 0 for frame in self._waiting)
        overdue = {pts for pts in self._inside if pts < latest}
        if overdue and len(self._waiting) <= MAX_REORDER:
            return []
        self._inside -= overdue
        return self.flush()

    def flush(self) -> list[tuple[int, av.VideoFrame]]:
        frames, self._waiting = self._waiting, []
        return list(zip(sorted(frame.pts or 0 for frame in frames), frames, strict=True))
