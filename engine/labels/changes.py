"""Where one mark gives way to another with different answers, such as from "sit" to "walk"."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from engine.indexing import among
from engine.interval_rows import IntervalRows
from engine.intervals import Interval, Intervals
from engine.labels.points import gather
from engine.labels.votes import Votes
from engine.marks import Point


class Change(NamedTuple):
    """A moment inside an agreed interval at which `people` changed their answers, of `marking` people."""

    time_ms: int
    people: int
    marking: int


def split_at(changes: Sequence[Change], agreed: Intervals, least_share: float = 0.5) -> list[Interval]:
    """Cut each interval where more than `least_share` of those who marked it changed their answers.

    a        ssssswwww
    b        sssssshhh
    c        sssssssss
    result   #####|###
    """
    cuts_ms = sorted({time_ms for time_ms, people, marking in changes if people > least_share * marking})
    if not cuts_ms:
        return list(agreed)
    return [
        Interval(*piece)
        for start_ms, end_ms in agreed
        for piece in pairwise(
            (start_ms, *cuts_ms[bisect_right(cuts_ms, start_ms) : bisect_left(cuts_ms, end_ms)], end_ms)
        )
    ]


def find_changes(agreed: Intervals, votes: Votes, tolerance_ms: int) -> list[Change]:
    """Gather the changes that several people made at about the same time."""
    if not agreed or not votes.answers.questions:
        return []
    intervals, gathered = IntervalRows.of([agreed]), []
    for interval, by_person in _personal_changes(intervals, votes).items():
        people = by_person.values()
        # People place a change between long marks less exactly than one between short marks.
        reach_ms = max(tolerance_ms, int(median(ms for changes in people for _, ms in changes) / 2))
        events = gather((sorted(point for point, _ in changes) for changes in people), reach_ms)
        gathered += [(time_ms, len(points), interval) for time_ms, points in events]
    if not gathered:
        return []
    times_ms, changing, inside = np.array(sorted(gathered)).T
    marking = _people_marking(intervals, inside, times_ms, votes)
    return list(map(Change, times_ms.tolist(), changing.tolist(), marking.tolist()))


def _personal_changes(agreed: IntervalRows, votes: Votes) -> dict[int, dict[int, list[tuple[Point, int]]]]:
    """By interval and person: when their answers change, and how long the shorter of the two marks is."""
    marks, codes = votes.given.times, votes.answers.codes
    differs = (codes[:, 1:] != codes[:, :-1]).any(axis=0) & (marks.owner[1:] == marks.owner[:-1])
    before, after = (marks.pick(differs.nonzero()[0] + offset) for offset in (0, 1))
    interval = agreed.ends_ms.searchsorted(np.maximum(before.ends_ms, after.starts_ms), "right")
    is_inside = interval < agreed.starts_ms.searchsorted(np.minimum(before.ends_ms, after.starts_ms))
    shorter_ms = np.minimum(before.lengths_ms, after.lengths_ms)
    rows = np.transpose((interval, before.owner, (before.ends_ms + after.starts_ms) // 2, shorter_ms))
    changes: dict[int, dict[int, list[tuple[Point, int]]]] = defaultdict(lambda: defaultdict(list))
    for number, person, time_ms, length_ms in rows[is_inside].tolist():
        changes[number][person].append((Point(time_ms), length_ms))
    return changes


def _people_marking(
    agreed: IntervalRows, inside: np.ndarray, times_ms: np.ndarray, votes: Votes
) -> np.ndarray:
    """For each of the sorted times, how many people saw it and marked some of the interval that it is in."""
    tracks, intervals = votes.given.tracks, len(agreed.owner)
    _, interval, marked = tracks.marked.crossings_with(agreed)
    _, change, saw = tracks.seen.crossings_with(IntervalRows(0 * times_ms, times_ms, times_ms + 1))
    did_both = among(saw.owner * intervals + inside[change], marked.owner * intervals + interval)
    return np.bincount(change[did_both], minlength=len(times_ms))
