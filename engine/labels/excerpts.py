"""Leaving out each person in turn, in a few large steps instead of thousands of small ones.

The votes around each of a person's stretches are copied without that person. These excerpts are laid on one
line as its parts, and a rule then decides all of them together.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.indexing import expand_ranges, lots
from engine.interval_rows import APART_MS, IntervalRows
from engine.labels.votes import SegmentRanges, Votes

SEGMENTS_AT_ONCE = 50_000


def decide_without(
    votes: Votes, stretches: IntervalRows, left_out: np.ndarray, decide: Callable[[Votes], IntervalRows]
) -> tuple[IntervalRows, IntervalRows]:
    """For each owner of `stretches`, what the others marked and saw there.

    `left_out` gives each owner's number among the votes, or -1 if they have no vote.
    """
    lows, highs = _surroundings(votes, stretches)
    marked: list[IntervalRows] = []
    seen: list[IntervalRows] = []
    for lot in lots(highs - lows, SEGMENTS_AT_ONCE):
        owner = stretches.owner[lot]
        windows = stretches.pick(lot).owned_by(np.arange(len(owner)))
        nearby = _excerpts(votes, lows[lot], highs[lot], left_out[owner])
        for found, rows in (marked, decide(nearby)), (seen, nearby.where_in_parts(nearby.count()[1] > 0)):
            inside = windows & rows
            found.append(inside.owned_by(owner[inside.owner]))
    return IntervalRows.concatenate(marked), IntervalRows.concatenate(seen)


def _surroundings(votes: Votes, stretches: IntervalRows) -> tuple[np.ndarray, np.ndarray]:
    """The first and the stop segment of each stretch, extended to time that nobody marked."""
    is_quiet = votes.count()[0] == 0
    is_quiet[[0, -1]] = True
    quiet = is_quiet.nonzero()[0]
    inside = votes.segments(stretches.starts_ms, stretches.ends_ms)
    lows = quiet[quiet.searchsorted(inside.start, "right") - 1]
    return lows, quiet.take(quiet.searchsorted(inside.stop - 1), mode="clip") + 1


def _excerpts(votes: Votes, lows: np.ndarray, highs: np.ndarray, left_out: np.ndarray) -> Votes:
    """Part n has the segments `lows[n]` to `highs[n] - 1`, without the person `left_out[n]`.

    Someone who is in two parts counts as two people.
    """
    part, edge = expand_ranges(lows, highs + 1)
    shifts = (highs + 1 - lows).cumsum() - highs - 1
    people = len(votes.names)

    def copied(spans: SegmentRanges) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        inside = (spans.first < highs[:, None]) & (spans.stop > lows[:, None])
        into, row = np.divmod(np.flatnonzero(inside & (spans.person != left_out[:, None])), inside.shape[1])
        first, stop = np.maximum(spans.first[row], lows[into]), np.minimum(spans.stop[row], highs[into])
        return into * people + spans.person[row], first + shifts[into], stop + shifts[into]

    marked, seen = copied(votes.marked), copied(votes.seen)
    is_present = np.bincount(seen[0], minlength=1) > 0
    number = is_present.cumsum() - 1
    part_of, name_of = np.divmod(is_present.nonzero()[0], people)
    return replace(
        votes,
        edges_ms=votes.edges_ms[edge] + part * APART_MS,
        marked=SegmentRanges(number[marked[0]], *marked[1:], len(edge) - 1),
        seen=SegmentRanges(number[seen[0]], *seen[1:], len(edge) - 1),
        name_of=name_of,
        part_of=part_of,
    )
