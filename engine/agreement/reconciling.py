"""The disagreements that are worth a person's decision."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.agreement.moments import differences
from engine.agreement.spells import Meetings, Spells
from engine.evidence import runs
from engine.interval_rows import IntervalRows
from engine.intervals import Interval
from engine.labels.votes import Votes
from engine.marks import Group
from engine.metrics import TOLERANCE_MS


class Dispute(NamedTuple):
    """A stretch in which people differ on one label or group. The `annotators` saw all of it."""

    labels: Group
    stretch: Interval
    annotators: tuple[str, ...]


def find_disputes(
    votes: Mapping[str, Votes], groups: Sequence[Group], tolerance_ms: int = TOLERANCE_MS
) -> list[Dispute]:
    """One video's disputes, in order of time. Edges within the tolerance of each other are no dispute.

    one        ####......#####...##.##
    other      #####.....##......#####
    disputes               ###     #
    """
    grouped = {label for group in groups for label in group}
    lanes = [*groups, *((label,) for label in votes if label not in grouped)]
    found: list[Dispute] = []
    for lane in lanes:
        if present := {label: votes[label] for label in lane if label in votes}:
            group = list(present.values())
            spells = Spells.of(group)
            unlike = differences(spells, group, tolerance_ms)
            stretches = [*_of_states(unlike, group, tolerance_ms), *_of_points(unlike, tolerance_ms)]
            found += _by_witnesses(stretches, tuple(present), spells)
    return sorted(found, key=lambda dispute: (dispute.stretch, dispute.labels))


def _of_states(unlike: Meetings, group: Sequence[Votes], tolerance_ms: int) -> list[Interval]:
    stretches = IntervalRows(0 * unlike.first, unlike.starts_ms, unlike.ends_ms).united()
    _, starts_ms, ends_ms = stretches
    # For each stretch: the millisecond before it, itself, and the millisecond after it.
    bounds_ms = np.array([starts_ms - 1, starts_ms, ends_ms, ends_ms + 1])
    marked = [_is_marked(votes, bounds_ms[:-1], bounds_ms[1:]) for votes in group]
    before, inside, after = np.stack(marked, axis=1)  # each by label and stretch
    is_an_edge = (before != after).any(axis=0) & ~(inside & ~before & ~after).any(axis=0)
    return list(stretches.pick((stretches.lengths_ms > tolerance_ms) | ~is_an_edge).as_sets(1)[0])


def _is_marked(votes: Votes, starts_ms: np.ndarray, ends_ms: np.ndarray) -> np.ndarray:
    """For each stretch, whether anyone marked any of it."""
    marked_ms = votes.edges_ms[runs(votes.count()[0] > 0)]
    return marked_ms[:, 0].searchsorted(ends_ms) > marked_ms[:, 1].searchsorted(starts_ms, "right")


def _of_points(unlike: Meetings, tolerance_ms: int) -> list[Interval]:
    """Two people's points on one event, which a third missed, are one dispute."""
    found: list[Interval] = []
    for time_ms in sorted(unlike.starts_ms[unlike.starts_ms == unlike.ends_ms].tolist()):
        start_ms = found.pop().start_ms if found and time_ms < found[-1].end_ms + tolerance_ms else time_ms
        found.append(Interval(start_ms, time_ms + 1))
    return found


def _by_witnesses(stretches: Sequence[Interval], labels: Group, spells: Spells) -> Iterator[Dispute]:
    """Cut disputes where someone began or stopped looking, so each names only people who saw all of it."""
    seen = dict(zip(spells.names, spells.seen.as_sets(len(spells.names)), strict=True))
    edges_ms = sorted({ms for time in seen.values() for stretch in time for ms in stretch})
    for start_ms, end_ms in stretches:
        for piece in pairwise([start_ms, *(ms for ms in edges_ms if start_ms < ms < end_ms), end_ms]):
            people = tuple(sorted(name for name, time in seen.items() if time.holds(piece[0])))
            if len(people) > 1:
                yield Dispute(labels, Interval(*piece), people)
