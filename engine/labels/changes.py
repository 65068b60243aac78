"""Where one mark gives way to another with different answers, such as from "sit" to "walk"."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from engine.intervals import Interval, Intervals
from engine.labels.ballots import Ballot, alike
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
    found: list[Change] = []
    for interval, by_person in _personal_changes(agreed, votes.ballots).items():
        people = by_person.values()
        # People place a change between long marks less exactly than one between short marks.
        reach_ms = max(tolerance_ms, int(median(ms for changes in people for _, ms in changes) / 2))
        inside = votes.segments(*interval)
        overlaps = (votes.marked.first < inside.stop) & (votes.marked.stop > inside.start)
        marking = [votes.ballots[person].track.seen for person in set(votes.marked.person[overlaps].tolist())]
        found += (
            Change(time_ms, len(points), sum(seen.holds(time_ms) for seen in marking))
            for time_ms, points in gather((sorted(p for p, _ in changes) for changes in people), reach_ms)
        )
    return found


def _personal_changes(
    agreed: Intervals, ballots: Sequence[Ballot]
) -> dict[Interval, dict[int, list[tuple[Point, int]]]]:
    """By interval and person: when their answers change, and how long the shorter of the two marks is."""
    changes: dict[Interval, dict[int, list[tuple[Point, int]]]] = {}
    ends_ms = [interval.end_ms for interval in agreed]
    for person, ballot in enumerate(ballots):
        for before, after in pairwise(ballot.events if ballot.marks[1:] and ballot.has_answers else ()):
            index = bisect_right(ends_ms, max(before.end_ms, after.start_ms))
            if index == len(ends_ms) or agreed[index].start_ms >= min(before.end_ms, after.start_ms):
                continue
            if not alike(before, after):
                change = Point((before.end_ms + after.start_ms) // 2)
                shorter_ms = min(before.interval.length_ms, after.interval.length_ms)
                changes.setdefault(agreed[index], {}).setdefault(person, []).append((change, shorter_ms))
    return changes
