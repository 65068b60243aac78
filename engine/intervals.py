"""Time is integer milliseconds from the first frame shown; intervals are half-open."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

_START, _END = itemgetter(0), itemgetter(1)
_new = tuple.__new__  # makes an Interval without a call into Python, which would be half of the cost


def frame_to_ms(frame: int, fps: float) -> int:
    """When a frame begins. Halves round up, as they do in the browser."""
    return int(1000 * frame / fps + 0.5)


def ms_to_frame(time_ms: int, fps: float) -> int:
    """The inverse of `frame_to_ms`: flooring would lose a frame wherever the time was rounded down."""
    return int(time_ms * fps / 1000 + 0.5)


class Interval(NamedTuple):
    """The time from `start_ms` up to, and not including, `end_ms`."""

    start_ms: int
    end_ms: int

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms

    def overlap_ms(self, other: Interval) -> int:
        return max(0, min(self.end_ms, other.end_ms) - max(self.start_ms, other.start_ms))

    def iou(self, other: Interval) -> float:
        """Intersection over union."""
        shared_ms = self.overlap_ms(other)
        return shared_ms / (self.length_ms + other.length_ms - shared_ms) if shared_ms else 0.0


class Intervals:
    """An immutable set of time: sorted intervals that neither overlap nor touch.

    a       ######    ####
    b          ####     #
    a | b   #######   ####
    a & b      ###      #
    a - b   ###       ## #
    """

    __slots__ = ("_items",)
    _items: tuple[Interval, ...]

    def __init__(self, pairs: Iterable[tuple[int, int]] = ()) -> None:
        """Unite any (start_ms, end_ms) pairs, dropping empty ones."""
        starts_ms: list[int] = []
        ends_ms: list[int] = []
        for start_ms, end_ms in sorted(pairs):
            if end_ms <= start_ms:
                continue
            if not ends_ms or start_ms > ends_ms[-1]:
                starts_ms.append(start_ms)
                ends_ms.append(end_ms)
            elif end_ms > ends_ms[-1]:
                ends_ms[-1] = end_ms
        self._items = tuple(map(_new, repeat(Interval), zip(starts_ms, ends_ms, strict=True)))

    @property
    def total_ms(self) -> int:
        return sum(map(_END, self._items)) - sum(map(_START, self._items))

    def overlapping(self, window: Interval) -> tuple[Interval, ...]:
        """The intervals, uncut, that share time with `window`."""
        first = bisect_right(self._items, window.start_ms, key=_END)
        return self._items[first : bisect_left(self._items, window.end_ms, first, key=_START)]

    def holds(self, time_ms: int) -> bool:
        return bool(self.overlapping(Interval(time_ms, time_ms + 1)))

    def at_least(self, length_ms: int) -> Intervals:
        return Intervals(item for item in self._items if item.length_ms >= length_ms)

    def __or__(self, other: Intervals) -> Intervals:
        return Intervals(self._items + other._items)

    def __and__(self, other: Intervals) -> Intervals:
        """Scores call this millions of times, so only the intervals that are cut are made anew."""
        few, many = sorted((self._items, other._items), key=len)
        shared: list[Interval] = []
        for start_ms, end_ms in few:
            low = bisect_right(many, start_ms, key=_END)
            high = bisect_left(many, end_ms, low, key=_START)
            if low < high:
                first = len(shared)
                shared += many[low:high]
                if many[low][0] < start_ms:
                    shared[first] = _new(Interval, (start_ms, many[low][1]))
                if many[high - 1][1] > end_ms:
                    shared[-1] = _new(Interval, (shared[-1][0], end_ms))
        result = object.__new__(Intervals)
        result._items = tuple(shared)  # already in order and apart
        return result

    def __sub__(self, other: Intervals) -> Intervals:
        kept = []
        for item in self._items:
            start_ms = item.start_ms
            for hole in other.overlapping(item):
                kept.append((start_ms, hole.start_ms))
                start_ms = hole.end_ms
            kept.append((start_ms, item.end_ms))
        return Intervals(kept)

    def __iter__(self) -> Iterator[Interval]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> Interval:
        return self._items[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Intervals) and self._items == other._items

    def __hash__(self) -> int:
        return hash(self._items)

    def __repr__(self) -> str:
        return f"Intervals({[tuple(item) for item in self._items]})"


NO_TIME = Intervals()
