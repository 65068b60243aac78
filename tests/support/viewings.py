"""Viewings written in seconds, short enough to check by eye."""

from engine.intervals import Interval
from engine.marks import Mark, Role, Viewing


def saw(annotator, *marks, seen=None, role="crowd", video="walk"):
    """Each mark is (start, end) or (start, end, answers)."""
    own = tuple(Mark(round(1000 * m[0]), round(1000 * m[1]), None, *m[2:]) for m in marks)
    return Viewing(video, annotator, own, seen and Interval(1000 * seen[0], 1000 * seen[1]), Role(role))


def seconds(intervals):
    return [(item[0] / 1000, item[1] / 1000) for item in intervals]
