"""The disagreements that are worth a person's decision."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import compress, pairwise
from operator import and_
from typing import NamedTuple

import numpy as np

from engine.agreement.moments import Moment, ballots_by_person, disagreements
from engine.intervals import Interval, Intervals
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
        lane_votes = {label: votes[label] for label in lane if label in votes}
        if moments := disagreements("", lane_votes, lane, tolerance_ms):
            stretches = [*_of_states(moments, lane_votes, tolerance_ms), *_of_points(moments, tolerance_ms)]
            found += _by_witnesses(stretches, lane_votes)
    return sorted(found, key=lambda dispute: (dispute.stretch, dispute.labels))


def _of_states(moments: Sequence[Moment], votes: Mapping[str, Votes], tolerance_ms: int) -> list[Interval]:
    marked = [label_votes.where(label_votes.count()[0] > 0) for label_votes in votes.values()]
    stretches = Intervals((moment.start_ms, moment.end_ms) for moment in moments if moment.length_ms)
    starts_ms, ends_ms = np.reshape(list(stretches), (-1, 2)).T

    def marked_within(low_ms: np.ndarray, high_ms: np.ndarray) -> np.ndarray:
        """By label and stretch, whether anyone marked any of that time."""
        return np.array([_meets(time, low_ms, high_ms) for time in marked])

    before, after = marked_within(starts_ms - 1, starts_ms), marked_within(ends_ms, ends_ms + 1)
    only_inside = marked_within(starts_ms, ends_ms) & ~before & ~after
    is_an_edge = (before != after).any(axis=0) & ~only_inside.any(axis=0)
    return list(compress(stretches, (ends_ms - starts_ms > tolerance_ms) | ~is_an_edge))


def _meets(time: Intervals, low_ms: np.ndarray, high_ms: np.ndarray) -> np.ndarray:
    starts_ms, ends_ms = np.reshape(list(time), (-1, 2)).T
    return starts_ms.searchsorted(high_ms) > ends_ms.searchsorted(low_ms, "right")


def _of_points(moments: Sequence[Moment], tolerance_ms: int) -> list[Interval]:
    """Two people's points on one event, which a third missed, are one dispute."""
    runs: list[Interval] = []
    for time_ms in (moment.start_ms for moment in moments if not moment.length_ms):
        start_ms = runs.pop().start_ms if runs and time_ms < runs[-1].end_ms + tolerance_ms else time_ms
        runs.append(Interval(start_ms, time_ms + 1))
    return runs


def _by_witnesses(stretches: Sequence[Interval], votes: Mapping[str, Votes]) -> Iterator[Dispute]:
    """Cut disputes where someone began or stopped looking, so each names only people who saw all of it."""
    seen = {
        name: reduce(and_, (ballot.track.seen for ballot in ballots.values()))
        for name, ballots in ballots_by_person(votes).items()
        if len(ballots) == len(votes)
    }
    edges_ms = sorted({ms for time in seen.values() for stretch in time for ms in stretch})
    for start_ms, end_ms in stretches:
        for piece in pairwise([start_ms, *(ms for ms in edges_ms if start_ms < ms < end_ms), end_ms]):
            people = tuple(sorted(name for name, time in seen.items() if time.holds(piece[0])))
            if len(people) > 1:
                yield Dispute(tuple(votes), Interval(*piece), people)
