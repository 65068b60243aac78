"""People's time, cut wherever their label changes and laid side by side, for kappa and for disagreements.

one        sssss....ww
other      ss.....wwww
meetings   11222334455
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from engine.indexing import expand_ranges, lots
from engine.interval_rows import IntervalRows
from engine.labels.votes import Votes

MEETINGS_AT_ONCE = 200_000


class Meetings(NamedTuple):
    """A row for each stretch in which neither of two people changes state. `first` is less than `second`."""

    first: np.ndarray
    second: np.ndarray
    first_state: np.ndarray
    second_state: np.ndarray
    starts_ms: np.ndarray
    ends_ms: np.ndarray

    def pick(self, rows: np.ndarray) -> "Meetings":
        return Meetings(*(column[rows] for column in self))


class Spells(NamedTuple):
    """A row of `times` for each stretch that one person gave one `state`, in no particular order.

    A state is the number of one of the group's labels, or the next number for "none of them". Time counts
    only where the person has `seen` it for every label, and has not given it two labels in two looks.
    """

    names: list[str]
    seen: IntervalRows
    times: IntervalRows
    state: np.ndarray

    @classmethod
    def of(cls, group: Sequence[Votes]) -> "Spells":
        names = sorted({name for votes in group for name in votes.names})
        number = {name: number for number, name in enumerate(names)}
        looked, marked = [], []
        for votes in group:
            person, tracks = np.array([number[name] for name in votes.names]), votes.given.tracks
            looked.append(tracks.seen.owned_by(person[tracks.seen.owner]))
            marked.append(tracks.marked.owned_by(person[tracks.marked.owner]))
        seen, everything = reduce(and_, looked), IntervalRows.concatenate(marked)
        if group[1:]:
            seen = seen.less(everything.overlaps() & seen)
        label = np.arange(len(group)).repeat([len(rows.owner) for rows in marked])
        mark, _, labelled = everything.crossings(seen)
        rest = seen.less(labelled)
        state = np.concatenate((label[mark], np.full(len(rest.owner), len(group))))
        return cls(names, seen, IntervalRows.concatenate((labelled, rest)), state)

    def cut_at(self, edges_ms: np.ndarray) -> "Spells":
        """`edges_ms` runs from the start of the video to its end."""
        spell, _, pieces = self.times.crossings_with(
            IntervalRows(0 * edges_ms[1:], edges_ms[:-1], edges_ms[1:])
        )
        return self._replace(times=pieces, state=self.state[spell])

    def meetings(self) -> Iterator[Meetings]:
        """Every two people's spells that overlap, in one lot or more. Lots come in order of time."""
        order = self.times.starts_ms.argsort()
        (person, starts_ms, ends_ms), state = self.times.pick(order), self.state[order]
        # Each spell meets those that begin while it lasts.
        firsts, stops = np.arange(1, len(order) + 1), starts_ms.searchsorted(ends_ms)
        for lot in lots(stops - firsts, max(MEETINGS_AT_ONCE, 4 * len(self.names) ** 2)):
            earlier, later = expand_ranges(firsts[lot], stops[lot])
            earlier += lot.start
            in_order = person[earlier] < person[later]
            ours, theirs = np.where(in_order, earlier, later), np.where(in_order, later, earlier)
            times_ms = starts_ms[later], np.minimum(ends_ms[earlier], ends_ms[later])
            yield Meetings(person[ours], person[theirs], state[ours], state[theirs], *times_ms)
