"""Viewings written in seconds, short enough to check by eye."""

from engine.intervals import Interval
from engine.marks import Mark, Point, Role, Viewing


def saw(annotator, *marks, seen=None, role="crowd", video="walk", label="", points=()):
    """Each mark is (start, end) or (start, end, answers). Each point is a time."""
    in_ms = tuple(Mark(round(1000 * m[0]), round(1000 * m[1]), None, *m[2:]) for m in marks)
    stretch = seen and Interval(1000 * seen[0], 1000 * seen[1])
    return Viewing(
        video, annotator, in_ms, stretch, Role(role), label, tuple(Point(round(1000 * s)) for s in points)
    )


def coded(annotator, seen=None, role="crowd", video="walk", **labels):
    """One look for several labels, each with a list of marks."""
    return [
        saw(annotator, *marks, seen=seen, role=role, video=video, label=label)
        for label, marks in labels.items()
    ]


def seconds(intervals):
    return [(item[0] / 1000, item[1] / 1000) for item in intervals]
