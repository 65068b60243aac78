"""Leaving out each person of a crowd in turn, in a few large steps instead of thousands of small ones.

In a crowd the weighted rule is local. So the votes around each person's stretches can be laid end to end,
each without its person, and decided together.
"""

from collections.abc import Callable

import numpy as np

from engine.interval_rows import IntervalRows
from engine.intervals import Intervals
from engine.labels.reliability import Reliability
from engine.labels.votes import Votes
from engine.labels.weighted import largest_panel
from engine.marks import Track

SEGMENTS_AT_ONCE = 50_000


def is_crowd(votes: Votes, reliability: Reliability) -> bool:
    """Whether so many people saw every instant that more than a panel remains when any one is left out."""
    seen = votes.count()[1]
    return not ((seen > 0) & (seen - 1 <= largest_panel(reliability))).any()


def leave_each_out(votes: Votes, decide: Callable[[Votes, np.ndarray], Intervals]) -> dict[str, Track]:
    """For each person, what `decide` makes of everyone else's votes in the time that they saw."""
    seen = IntervalRows.of([ballot.track.seen for ballot in votes.ballots])
    segments = votes.surroundings(seen.times_ms)
    lots = np.diff(segments).cumsum() // SEGMENTS_AT_ONCE
    marked: list[list[tuple[int, int]]] = [[] for _ in votes.ballots]
    for rows in np.split(np.arange(len(lots)), np.flatnonzero(np.diff(lots)) + 1):
        people, stretches_ms = seen.owner[rows].tolist(), seen.times_ms[rows].tolist()
        for interval in decide(*votes.excerpts(segments[rows], seen.owner[rows])):
            number, start_ms = divmod(interval.start_ms, votes.excerpt_step_ms)
            low_ms, high_ms = stretches_ms[number]
            marked[people[number]].append(
                (max(start_ms, low_ms), min(start_ms + interval.length_ms, high_ms))
            )
    return {
        ballot.annotator: Track(Intervals(pairs), ballot.track.seen)
        for ballot, pairs in zip(votes.ballots, marked, strict=True)
    }
