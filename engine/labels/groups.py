"""Labels that exclude each other, in one person's marks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from engine.intervals import Intervals
from engine.marks import Group, Mark, Viewing


def one_at_a_time(viewings: Iterable[Viewing], groups: Sequence[Group]) -> list[Viewing]:
    """Where one person's marks in a group overlap, the one that began later holds, as in the editor."""
    viewings = list(viewings)
    group_of = {label: number for number, group in enumerate(groups) for label in group}
    looks = defaultdict(list)
    for index, viewing in enumerate(viewings):
        if viewing.marks and viewing.label in group_of:
            looks[
                viewing.video, viewing.annotator, viewing.role, viewing.seen, group_of[viewing.label]
            ].append(index)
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
