"""Which stretches of a video are its highlights. `engine.video.highlights` makes a film of them."""

from collections.abc import Iterable

from engine.intervals import Intervals
from engine.marks import Mark

SHORTEST_CUT_MS = 1000
AROUND_A_POINT_MS = 2000


def choose(
    marks: Iterable[Mark],
    max_ms: int | None = None,
    private: Intervals | None = None,
    duration_ms: int | None = None,
) -> Intervals:
    """The best marks that fit in `max_ms`: highest score first and, among equals, the longest.

    The first that does not fit is cut to the time that is left, keeping its beginning. A mark without
    length is a point, and stands for the seconds around it.
    """
    marks = [mark if mark.start_ms < mark.end_ms else _around(mark, duration_ms) for mark in marks]
    private = private or Intervals()
    if max_ms is None:
        return Intervals(mark.interval for mark in marks) - private
    chosen = Intervals()
    for mark in sorted(marks, key=lambda mark: (-(mark.score or 0), -mark.interval.length_ms, mark.start_ms)):
        for part in Intervals([mark.interval]) - chosen - private:
            left_ms = max_ms - chosen.total_ms
            if left_ms < min(part.length_ms, SHORTEST_CUT_MS) and chosen:
                return chosen
            chosen |= Intervals([(part.start_ms, part.start_ms + min(part.length_ms, left_ms))])
    return chosen


def _around(point: Mark, duration_ms: int | None) -> Mark:
    start_ms, end_ms = point.start_ms - AROUND_A_POINT_MS, point.end_ms + AROUND_A_POINT_MS
    return point._replace(start_ms=max(0, start_ms), end_ms=min(end_ms, duration_ms or end_ms))
