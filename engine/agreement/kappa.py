"""Cohen's kappa over time, for each pair of people. A label alone is a group of one.

It equals kappa over frames of a millisecond, but costs only as much as there are marks.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import mul
from typing import NamedTuple

import numpy as np

from engine.agreement.estimates import ratio
from engine.labels.votes import SegmentRanges, Votes, edges_of

WINDOW_SEGMENTS = 2000
"""So that a long video with many people needs no table of everyone at every instant."""


class PairRows(NamedTuple):
    """A row of `sums` for each block of a video and pair of people, who are numbered as in `names`."""

    names: Sequence[str]
    block: np.ndarray
    first: np.ndarray
    second: np.ndarray
    sums: np.ndarray


def kappa(sums: np.ndarray) -> np.ndarray:
    """Kappa from rows of sums.

    The columns are the time in the same state, then each person's time in each state.
    """
    first, second = np.split(sums[:, 1:], 2, axis=1)
    shared, by_chance = first.sum(axis=1), (first * second).sum(axis=1)
    return ratio(shared * sums[:, 0] - by_chance, shared**2 - by_chance)


def state_sums(group: Sequence[Votes], block_ms: int) -> tuple[PairRows, np.ndarray]:
    """What `kappa` takes, and the confusion matrix of all pairs, over the time when both saw every label.

    The last state is "none of them". The rows of the matrix are for the person whose name comes first.
    """
    names = sorted({name for votes in group for name in votes.numbers})
    edges_ms = edges_of(*(votes.edges_ms for votes in group)) if group[1:] else group[0].edges_ms
    marked, seen = zip(*(_restated(votes, names, edges_ms) for votes in group), strict=True)
    blocks, lengths_ms = edges_ms[:-1] // block_ms, edges_ms[1:] - edges_ms[:-1]
    parts, confusion_ms = [], np.zeros((len(group) + 1, len(group) + 1))
    for low, high in _windows(blocks):
        nearby = [spans.between(low, high) for spans in seen]
        people = np.bincount(nearby[0].person).nonzero()[0]
        saw = reduce(mul, (_table(spans, people, len(names)) for spans in nearby))
        states = np.array([saw * _table(spans.between(low, high), people, len(names)) for spans in marked])
        states = np.concatenate((states, [saw - states.sum(axis=0)]))  # by state, person and segment
        states_ms = states * lengths_ms[low:high]
        same_ms, state_ms = (states_ms @ states.transpose(0, 2, 1)).sum(axis=0), states_ms @ saw.T
        first, second = np.nonzero(np.less.outer(people, people) & state_ms.any(axis=0))
        sums = np.concatenate(
            ([same_ms[first, second]], state_ms[:, first, second], state_ms[:, second, first])
        ).T
        parts.append((np.full(len(first), blocks[low]), people[first], people[second], sums))
        earlier_ms = states_ms.cumsum(axis=1) - states_ms
        confusion_ms += earlier_ms.reshape(len(states), -1) @ states.reshape(len(states), -1).T
    return PairRows(names, *map(np.concatenate, zip(*parts, strict=True))), confusion_ms


def _restated(votes: Votes, names: Sequence[str], edges_ms: np.ndarray) -> Sequence[SegmentRanges]:
    """What was marked and what was seen, in the group's numbering of people and segments."""
    if edges_ms is votes.edges_ms:
        return votes.marked, votes.seen
    people, segments = np.searchsorted(names, list(votes.numbers)), edges_ms.searchsorted(votes.edges_ms)
    return [
        SegmentRanges(people[spans.person], segments[spans.first], segments[spans.stop], len(edges_ms) - 1)
        for spans in (votes.marked, votes.seen)
    ]


def _windows(blocks: np.ndarray) -> Iterator[tuple[int, int]]:
    """Runs of segments that lie in one block."""
    changes = (blocks[1:] != blocks[:-1]).nonzero()[0] + 1
    return pairwise(sorted({*changes.tolist(), *range(0, len(blocks), WINDOW_SEGMENTS), len(blocks)}))


def _table(spans: SegmentRanges, people: np.ndarray, everyone: int) -> np.ndarray:
    """By person and segment, 1 where they have a span."""
    steps = np.zeros((everyone, spans.segment_count + 1), np.int8)
    steps[spans.person, spans.first] = 1
    steps[spans.person, spans.stop] -= 1
    return steps[people, :-1].cumsum(axis=1, dtype=float)
