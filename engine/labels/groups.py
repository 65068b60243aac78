"""Labels that exclude each other: at each instant a group is in one of their states, or in none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.evidence import runs
from engine.intervals import Intervals
from engine.labels.votes import Votes, edges_of
from engine.marks import Group, Mark, Viewing


def one_at_a_time(viewings: Iterable[Viewing], groups: Sequence[Group]) -> list[Viewing]:
    """Where one person's marks in a group overlap, the one that began later holds, as in the editor."""
    viewings = list(viewings)
    group_of = {label: number for number, group in enumerate(groups) for label in group}
    looks = defaultdict(list)
    for index, own in enumerate(viewings):
        if own.marks and own.label in group_of:
            looks[own.video, own.annotator, own.role, own.seen, group_of[own.label]].append(index)
    for indices in looks.values():
        marks = [(mark, index) for index in indices for mark in viewings[index].marks]
        marks.sort(key=lambda pair: (pair[0].start_ms, -pair[0].end_ms, viewings[pair[1]].label))
        if all(a.end_ms <= b.start_ms for (a, _), (b, _) in pairwise(marks)):
            continue
        kept = _uncovered(marks)
        for index in indices:
            viewings[index] = replace(viewings[index], marks=tuple(sorted(kept[index], key=lambda m: m[:2])))
    return viewings


def _uncovered(marks: Sequence[tuple[Mark, int]]) -> dict[int, list[Mark]]:
    """By owner, the pieces of the marks that no later one covers."""
    kept: dict[int, list[Mark]] = defaultdict(list)
    covered: list[tuple[int, int]] = []  # by later marks, the earliest stretch last
    for mark, owner in reversed(marks):
        holes = []
        while covered and covered[-1][0] < mark.end_ms:
            holes.append(covered.pop())
        pieces = Intervals([mark.interval]) - Intervals(holes)
        kept[owner] += [Mark(*piece, *mark[2:]) for piece in pieces]
        covered.append((mark.start_ms, max([mark.end_ms, *(end_ms for _, end_ms in holes)])))
    return kept


def decide_jointly(
    claims: Sequence[Intervals], votes: Sequence[Votes], voting: Sequence[np.ndarray], fill: bool
) -> list[Intervals]:
    """One state for each instant, given what each label would claim if it stood alone.

    Where several claim it, the one with the most votes wins. With `fill`, so it does where none claims it
    but "nothing" has fewer votes still. A tie goes to a state that is under way, and then to the label that
    is furthest below its mean time.
    """
    claims_ms = [np.reshape(list(own), (-1, 2)) for own in claims]
    edges_ms = edges_of(*(own.edges_ms for own in votes), *claims_ms)
    starts_ms, lengths_ms = edges_ms[:-1], np.diff(edges_ms)
    claimed = np.array([own.ravel().searchsorted(starts_ms, "right") % 2 == 1 for own in claims_ms])
    ayes, voters = np.empty((2, *claimed.shape), np.float32)
    for label, (own, weights) in enumerate(zip(votes, voting, strict=True)):
        segments = own.edges_ms.searchsorted(starts_ms, "right") - 1
        ayes[label], voters[label] = (count[segments] for count in own.count(weights))

    rivals = claimed.sum(axis=0)
    orphaned = fill & (rivals == 0) & (ayes.max(axis=0) > voters.max(axis=0) - ayes.sum(axis=0))
    states = np.where(rivals == 1, claimed.argmax(axis=0), -1)
    owed_ms = (ayes / np.maximum(voters, 1) - (claimed & (rivals == 1))) @ lengths_ms
    for segment in np.flatnonzero((rivals > 1) | orphaned).tolist():
        running = np.flatnonzero(ayes[:, segment] if orphaned[segment] else claimed[:, segment]).tolist()
        neighbours = states[max(0, segment - 1) : segment + 2].tolist()
        ranks = [(ayes[label, segment], label in neighbours, owed_ms[label]) for label in running]
        states[segment] = winner = running[ranks.index(max(ranks))]
        owed_ms[winner] -= lengths_ms[segment]
    return [Intervals(edges_ms[runs(states == label)].tolist()) for label in range(len(claims))]
