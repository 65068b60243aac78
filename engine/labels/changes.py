"""Where one mark gives way to another with different answers, such as from "sit" to "walk"."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from engine.intervals import Interval, Intervals
from engine.labels.ballots import Ballot, alike
from engine.labels.points import gather
from engine.marks import Point


def split_at_changes(
    agreed: Intervals, ballots: Sequence[Ballot], tolerance_ms: int, least_share: float = 0.5
) -> list[Interval]:
    """Cut each interval where more than `least_share` of those who marked that time changed their answers.

    a        ssssswwww
    b        sssssshhh
    c        sssssssss
    result   #####|###
    """
    changes = _changes(agreed, ballots)
    pieces: list[Interval] = []
    for interval in agreed:
        if interval not in changes:
            pieces.append(interval)
            continue
        people = changes[interval].values()
        # People place a change between long marks less exactly than one between short marks.
        reach_ms = max(tolerance_ms, int(median(ms for changes in people for _, ms in changes) / 2))
        marking = [ballot for ballot in ballots if ballot.track.marked.overlapping(interval)]
        cuts_ms = {
            time_ms
            for time_ms, points in gather((sorted(p for p, _ in changes) for changes in people), reach_ms)
            if len(points) > least_share * sum(ballot.track.seen.holds(time_ms) for ballot in marking)
        }
        pieces += map(Interval._make, pairwise(sorted({*interval, *cuts_ms})))
    return pieces


def _changes(
    agreed: Intervals, ballots: Sequence[Ballot]
) -> dict[Interval, dict[int, list[tuple[Point, int]]]]:
    """By interval and person: when their answers change, and how long the shorter of the two marks is."""
    changes: dict[Interval, dict[int, list[tuple[Point, int]]]] = {}
    ends_ms = [interval.end_ms for interval in agreed]
    for person, ballot in enumerate(ballots):
        for before, after in pairwise(ballot.events if ballot.has_answers else ()):
            index = bisect_right(ends_ms, max(before.end_ms, after.start_ms))
            if index == len(ends_ms) or agreed[index].start_ms >= min(before.end_ms, after.start_ms):
                continue
            if not alike(before, after):
                change = Point((before.end_ms + after.start_ms) // 2)
                shorter_ms = min(before.interval.length_ms, after.interval.length_ms)
                changes.setdefault(agreed[index], {}).setdefault(person, []).append((change, shorter_ms))
    return changes
