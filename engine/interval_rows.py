"""Many sets of time in a few arrays, so that NumPy can work on all of them at once."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from engine.indexing import expand_ranges, group_ends
from engine.intervals import Intervals

APART_MS = 2**36
"""Two years. Moved later by this times their owner's number, all owners' times fit on one line, in order."""


class IntervalRows(NamedTuple):
    """Row i is the interval from `starts_ms[i]` to `ends_ms[i]`, in the set numbered `owner[i]`.

    Unless a method says otherwise, it expects the rows in order of owner and start, and none to be empty.
    """

    owner: np.ndarray
    starts_ms: np.ndarray
    ends_ms: np.ndarray

    @classmethod
    def of(cls, sets: Sequence[Intervals | Collection[Sequence[Any]]]) -> "IntervalRows":
        """From sets of intervals or of marks."""
        owner = np.arange(len(sets)).repeat(np.fromiter(map(len, sets), int, len(sets)))
        items = list(chain.from_iterable(sets))
        return cls(owner, *(np.fromiter(map(itemgetter(end), items), np.int64, len(items)) for end in (0, 1)))

    @classmethod
    def from_line(cls, starts_ms: np.ndarray, ends_ms: np.ndarray) -> "IntervalRows":
        """The inverse of `on_one_line`."""
        return cls(starts_ms // APART_MS, starts_ms % APART_MS, ends_ms % APART_MS)

    @classmethod
    def concatenate(cls, parts: Iterable["IntervalRows"]) -> "IntervalRows":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def on_one_line(self) -> tuple[np.ndarray, np.ndarray]:
        """The starts and the ends, moved apart by owner: see `APART_MS`."""
        shifts_ms = self.owner * APART_MS
        return self.starts_ms + shifts_ms, self.ends_ms + shifts_ms

    def as_sets(self, owners: int) -> list[Intervals]:
        pairs = list(zip(self.starts_ms.tolist(), self.ends_ms.tolist(), strict=True))
        bounds = self.owner.searchsorted(np.arange(owners + 1)).tolist()
        return [Intervals(pairs[first:stop]) for first, stop in pairwise(bounds)]

    @property
    def lengths_ms(self) -> np.ndarray:
        return self.ends_ms - self.starts_ms

    def totals_ms(self, owners: int) -> np.ndarray:
        return np.bincount(self.owner, self.lengths_ms, owners).astype(np.int64)

    def pick(self, rows: np.ndarray | slice) -> "IntervalRows":
        return IntervalRows(self.owner[rows], self.starts_ms[rows], self.ends_ms[rows])

    def owned_by(self, owner: np.ndarray) -> "IntervalRows":
        return IntervalRows(owner, self.starts_ms, self.ends_ms)

    def between(self, low: int, high: int) -> "IntervalRows":
        """The sets `low` to `high - 1`, numbered from 0."""
        rows = slice(self.owner.searchsorted(low), self.owner.searchsorted(high))
        return IntervalRows(self.owner[rows] - low, self.starts_ms[rows], self.ends_ms[rows])

    def take(self, owners: np.ndarray) -> "IntervalRows":
        """These owners' sets, numbered from 0. An owner may be taken many times."""
        owner, rows = expand_ranges(self.owner.searchsorted(owners), self.owner.searchsorted(owners, "right"))
        return IntervalRows(owner, self.starts_ms[rows], self.ends_ms[rows])

    def united(self) -> "IntervalRows":
        """Each owner's rows as `Intervals` would hold them. They may be unsorted, overlapping or empty."""
        starts_ms, ends_ms = self.pick(self.starts_ms < self.ends_ms).on_one_line()
        starts_ms.sort()
        ends_ms.sort()
        # Where as many intervals have ended as have begun, there is a gap.
        firsts, lasts = group_ends(starts_ms[1:] > ends_ms[:-1], len(starts_ms))
        return IntervalRows.from_line(starts_ms[firsts], ends_ms[lasts])

    def overlaps(self) -> "IntervalRows":
        """The time that two or more of one owner's rows cover. They may be in any order."""
        starts_ms, ends_ms = map(np.sort, self.on_one_line())
        is_double = starts_ms[1:] < ends_ms[:-1]
        return IntervalRows.from_line(starts_ms[1:][is_double], ends_ms[:-1][is_double]).united()

    def less(self, inside: "IntervalRows") -> "IntervalRows":
        """Each owner's time without the rows of `inside`. These lie within it, and may be in any order."""
        (starts_ms, ends_ms), (lows_ms, highs_ms) = self.on_one_line(), inside.on_one_line()
        starts_ms, ends_ms = np.sort(np.append(starts_ms, highs_ms)), np.sort(np.append(ends_ms, lows_ms))
        return IntervalRows.from_line(starts_ms[is_left := starts_ms < ends_ms], ends_ms[is_left])

    def holds(self, owner: np.ndarray, times_ms: np.ndarray) -> np.ndarray:
        """For each time, whether it is in its owner's set."""
        edges_ms = np.column_stack(self.on_one_line()).ravel()
        return edges_ms.searchsorted(owner * APART_MS + times_ms, "right") % 2 == 1

    def crossings(self, other: "IntervalRows") -> tuple[np.ndarray, np.ndarray, "IntervalRows"]:
        """Each two rows of one owner that overlap: our row's index, the other's, and the time they share.

        Our own rows may be in any order.
        """
        our_starts_ms, our_ends_ms = self.on_one_line()
        starts_ms, ends_ms = other.on_one_line()
        reached_ms = np.maximum.accumulate(ends_ms)
        ours, theirs = expand_ranges(
            reached_ms.searchsorted(our_starts_ms, "right"), starts_ms.searchsorted(our_ends_ms)
        )
        shared = IntervalRows(
            self.owner[ours],
            np.maximum(self.starts_ms[ours], other.starts_ms[theirs]),
            np.minimum(self.ends_ms[ours], other.ends_ms[theirs]),
        )
        if (real := shared.starts_ms < shared.ends_ms).all():
            return ours, theirs, shared
        return ours[real], theirs[real], shared.pick(real)

    def crossings_with(self, one_set: "IntervalRows") -> tuple[np.ndarray, np.ndarray, "IntervalRows"]:
        """As `crossings`, but every owner's rows are held against the same set."""
        ours, theirs, shared = self.owned_by(np.zeros_like(self.owner)).crossings(one_set)
        return ours, theirs, shared.owned_by(self.owner[ours])

    def __and__(self, other: "IntervalRows") -> "IntervalRows":
        return self.crossings(other)[2]
