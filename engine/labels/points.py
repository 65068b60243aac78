"""Instants that several people marked: which of them are the same event, and which events to keep."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from engine.labels.votes import Votes
from engine.marks import Point
from engine.metrics import match_times


class Candidate(NamedTuple):
    """One event, with a point from each person who marked it, and the number who saw its time."""

    time_ms: int
    points: list[Point]
    voters: int


def gather(people: Iterable[Sequence[Point]], tolerance_ms: int) -> list[tuple[int, list[Point]]]:
    """Points that are one event, under their median time. Nobody has two points in one event.

    Each person in turn is matched with the events so far. Their points, not their names, set the turns.
    """
    events: list[tuple[int, list[Point]]] = []
    for points in sorted(people, key=lambda cluster: (-len(cluster), [point.time_ms for point in cluster])):
        pairs = match_times([p.time_ms for p in points], [time_ms for time_ms, _ in events], tolerance_ms)
        joins = dict(pairs)
        for index, point in enumerate(points):
            if index in joins:
                members = [*events[joins[index]][1], point]
                events[joins[index]] = _median_ms(members), members
            else:
                events.append((point.time_ms, [point]))
        events.sort(key=lambda event: event[0])
    return events


def _median_ms(points: list[Point]) -> int:
    times_ms = sorted(point.time_ms for point in points)
    return (times_ms[(len(points) - 1) // 2] + times_ms[len(points) // 2]) // 2


def candidates(votes: Votes, tolerance_ms: int, left_out: str | None = None) -> list[Candidate]:
    people = [
        points
        for name, points in zip(votes.names, votes.given.points, strict=True)
        if points and name != left_out
    ]
    if not people:
        return []
    events = gather(people, tolerance_ms)
    segments = votes.edges_ms.searchsorted([time_ms for time_ms, _ in events], "right") - 1
    seen = np.pad(votes.count(votes.all_but(left_out))[1], (0, 1))[segments].astype(int).tolist()
    return [
        Candidate(time_ms, points, max(voters, len(points)))
        for (time_ms, points), voters in zip(events, seen, strict=True)
        if voters
    ]


def decide_points(found: Sequence[Candidate], share_ties: bool) -> list[Candidate]:
    """Keep the points that most people marked.

    Every second tie is kept too, so that the count stays near the mean.
    """
    ties = [event for event in found if 2 * len(event.points) == event.voters]
    kept = [event for event in found if 2 * len(event.points) > event.voters]
    return sorted(kept + ties[1::2], key=lambda event: event.time_ms) if share_ties else kept
