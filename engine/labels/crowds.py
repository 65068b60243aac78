"""Leaving out each person of a crowd in turn, in a few large steps in place of thousands of small ones.

In a crowd the weighted rule is local. So the votes around each person's stretches can be laid end to end,
each without its person, and decided together.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine.intervals import Interval, Intervals
from engine.labels.reliability import Reliability
from engine.labels.votes import Votes
from engine.labels.weighted import largest_panel
from engine.marks import Track

EDGES_AT_ONCE = 50_000


class _Part(NamedTuple):
    annotator: str
    stretch: Interval
    nearby: Votes


def is_crowd(votes: Votes, reliability: Reliability) -> bool:
    """Whether so many people saw every instant that more than a panel remains when any one is left out."""
    seen = votes.count()[1]
    return not ((seen > 0) & (seen - 1 <= largest_panel(reliability))).any()


def leave_each_out(votes: Votes, decide: Callable[[Votes, np.ndarray], Intervals]) -> dict[str, Track]:
    """For each person, what `decide` makes of everyone else's votes in the time that they saw."""
    marked, step_ms = defaultdict(list), votes.duration_ms + 1
    for parts in _lots(votes):
        voting = np.concatenate([part.nearby.all_but(part.annotator) for part in parts])
        for interval in decide(Votes.end_to_end([part.nearby for part in parts], step_ms), voting):
            number, start_ms = divmod(interval.start_ms, step_ms)
            name, (low_ms, high_ms), _ = parts[number]
            marked[name].append((max(start_ms, low_ms), min(start_ms + interval.length_ms, high_ms)))
    return {
        ballot.annotator: Track(Intervals(marked[ballot.annotator]), ballot.track.seen)
        for ballot in votes.ballots
    }


def _lots(votes: Votes) -> Iterator[list[_Part]]:
    parts, edges = list[_Part](), 0
    for ballot in votes.ballots:
        for stretch in ballot.track.seen:
            parts.append(_Part(ballot.annotator, stretch, votes.around(stretch)))
            edges += len(parts[-1].nearby.edges_ms)
            if edges >= EDGES_AT_ONCE:
                yield parts
                parts, edges = [], 0
    if parts:
        yield parts
