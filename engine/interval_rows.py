"""Many sets of time in one array, so that NumPy can work on all of them at once."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.evidence import expand_ranges
from engine.intervals import Interval, Intervals

_APART_MS = 2**40  # longer than any video


class IntervalRows(NamedTuple):
    """Row i is the interval `times_ms[i]`, as (start, end), of the set numbered `owner[i]`."""

    owner: np.ndarray
    times_ms: np.ndarray

    @classmethod
    def of(cls, sets: Sequence[Intervals | Sequence[Interval]]) -> "IntervalRows":
        """Each set's intervals must be in order of their starts, and none may be empty."""
        owner = np.arange(len(sets)).repeat(list(map(len, sets)))
        times_ms = np.fromiter(chain.from_iterable(chain.from_iterable(sets)), np.int64, 2 * len(owner))
        return cls(owner, times_ms.reshape(-1, 2))

    @property
    def lengths_ms(self) -> np.ndarray:
        return self.times_ms[:, 1] - self.times_ms[:, 0]

    def crossings(self, other: "IntervalRows") -> tuple[np.ndarray, np.ndarray, "IntervalRows"]:
        """Each two rows of one owner that overlap: our row's index, the other's, and the time they share."""
        ours_ms, theirs_ms = (rows.times_ms + _APART_MS * rows.owner[:, None] for rows in (self, other))
        reached_ms = np.maximum.accumulate(theirs_ms[:, 1])
        ours, theirs = expand_ranges(
            reached_ms.searchsorted(ours_ms[:, 0], "right"), theirs_ms[:, 0].searchsorted(ours_ms[:, 1])
        )
        limits_ms = other.times_ms[theirs]
        shared_ms = self.times_ms[ours].clip(limits_ms[:, :1], limits_ms[:, 1:])
        real = shared_ms[:, 0] < shared_ms[:, 1]
        return ours[real], theirs[real], IntervalRows(self.owner[ours[real]], shared_ms[real])

    def __and__(self, other: "IntervalRows") -> "IntervalRows":
        return self.crossings(other)[2]
