"""All that one person, or the truth, says about one label in a whole video."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import inf
from operator import itemgetter

from engine.intervals import Intervals
from engine.marks import Mark, Point, Track, Viewing

_TIMES = itemgetter(0, 1)


@dataclass(frozen=True)
class Labelling:
    """Marks and points in order of time. Outside `seen` the answer is unknown, not negative."""

    seen: Intervals
    marks: tuple[Mark, ...] = ()
    points: tuple[Point, ...] = ()

    @cached_property
    def track(self) -> Track:
        marked = Intervals(map(_TIMES, self.marks))
        return Track(marked, self.seen, tuple(point.time_ms for point in self.points))

    @property
    def events(self) -> list[Mark]:
        """The marks, and then the points as marks that end where they start."""
        return [*self.marks, *(Mark(point.time_ms, *point) for point in self.points)]

    def viewings(self, video: str, label: str, annotator: str, duration_ms: int | None) -> list[Viewing]:
        """A viewing for each stretch that was seen."""
        whole = Viewing(video, annotator, self.marks, label=label, points=self.points)
        if duration_ms and self.seen == Intervals([(0, duration_ms)]):
            return [whole]
        return [whole.within(stretch) for stretch in self.seen]

    def within(self, stretches: Intervals) -> "Labelling":
        inside = self.outside(self.seen - stretches)
        return replace(inside, seen=self.seen & stretches)

    def outside(self, time: Intervals) -> "Labelling":
        """Without the marks and points in `time`, which still counts as seen."""
        if not time:
            return self
        edges_ms, marks = [*chain.from_iterable(time), inf], []
        for mark in self.marks:
            passed = bisect_right(edges_ms, mark.start_ms)
            if edges_ms[passed] < mark.end_ms:
                marks += [Mark(*piece, *mark[2:]) for piece in Intervals([mark.interval]) - time]
            elif passed % 2 == 0:  # it lies between two stretches
                marks.append(mark)
        points = (point for point in self.points if not time.holds(point.time_ms))
        return Labelling(self.seen, tuple(marks), tuple(points))

    def under(self, above: "Labelling") -> "Labelling":
        """This labelling, replaced by `above` wherever `above` looked."""
        below = self.outside(above.seen)
        marks = sorted(below.marks + above.marks, key=_TIMES)
        points = sorted(below.points + above.points, key=lambda point: point.time_ms)
        return Labelling(self.seen | above.seen, join_alike(marks), tuple(points))


def join_alike(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """Join sorted marks that touch and have the same answers. The longer gives the score."""
    joined: list[Mark] = []
    for mark in marks:
        if joined and joined[-1].end_ms == mark.start_ms and _alike(joined[-1], mark):
            main = max(joined[-1], mark, key=lambda mark: mark.interval.length_ms)
            joined[-1] = main._replace(start_ms=joined[-1].start_ms, end_ms=mark.end_ms)
        else:
            joined.append(mark)
    return tuple(joined)


def _alike(before: Mark, after: Mark) -> bool:
    """An empty answer is the same as none."""
    return not any(answer for _, answer in before.answers.items() ^ after.answers.items())
