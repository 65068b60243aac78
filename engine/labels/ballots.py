"""One vote per person and instant, however many chunks they saw it in."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, TypeVar

from engine.intervals import Interval, Intervals
from engine.marks import Mark, Point, Role, Track, Viewing, last_times_ms

Marked = TypeVar("Marked", Mark, Point)
_TIME, _TIMES = itemgetter(0), itemgetter(0, 1)

Durations = Mapping[str, int]
"""Milliseconds by video. A video that is missing ends with the last time that its viewings mention."""


@dataclass(frozen=True)
class Ballot:
    """All that one person says about one label in one video.

    `cuts_ms` holds the ends of marks that a chunk's edge made, and the person did not choose.
    """

    annotator: str
    track: Track
    marks: tuple[Mark, ...]
    cuts_ms: frozenset[int]
    points: tuple[Point, ...] = ()

    @cached_property
    def events(self) -> tuple[Mark, ...]:
        """The marks as the person meant them: whole again where a chunk's edge cut one in two."""
        if not self.cuts_ms:
            return self.marks
        return join_marks(self.marks, lambda before, _: before.end_ms in self.cuts_ms)

    @property
    def all_events(self) -> list[Mark]:
        """The events, and the points as marks that end where they start."""
        return [*self.events, *(Mark(point.time_ms, *point) for point in self.points)]

    @cached_property
    def onsets_ms(self) -> list[int]:
        """When events began. A mark that starts where the person began to look is not an onset."""
        openings_ms = {stretch.start_ms for stretch in self.track.seen} - {0}
        starts_ms = (mark.start_ms for mark in self.events if mark.start_ms not in openings_ms)
        return sorted((*starts_ms, *self.track.points_ms))

    @property
    def has_answers(self) -> bool:
        return any(mark.answers for mark in self.marks) or any(point.answers for point in self.points)


def join_marks(marks: Iterable[Mark], belong: Callable[[Mark, Mark], bool]) -> tuple[Mark, ...]:
    """Join sorted marks that touch and `belong` together. The longer gives the score and answers."""
    joined: list[Mark] = []
    for mark in marks:
        if joined and joined[-1].end_ms == mark.start_ms and belong(joined[-1], mark):
            main = max(joined[-1], mark, key=lambda mark: mark.interval.length_ms)
            joined[-1] = main._replace(start_ms=joined[-1].start_ms, end_ms=mark.end_ms)
        else:
            joined.append(mark)
    return tuple(joined)


def alike(before: Mark, after: Mark) -> bool:
    """Whether two marks have the same answers. An empty answer is none."""
    return not any(answer for _, answer in before.answers.items() ^ after.answers.items())


def by_label(viewings: Iterable[Viewing]) -> dict[str, list[Viewing]]:
    grouped = defaultdict(list)
    for viewing in viewings:
        grouped[viewing.label].append(viewing)
    return dict(sorted(grouped.items()))


def by_video(viewings: Iterable[Viewing], role: Role = Role.CROWD) -> dict[str, list[Viewing]]:
    grouped = defaultdict(list)
    for viewing in viewings:
        if viewing.role == role:
            grouped[viewing.video].append(viewing)
    return dict(grouped)


def with_all_durations(viewings: Iterable[Viewing], durations: Durations | None) -> dict[str, int]:
    """`durations`, and for each other video the last time that a viewing mentions.

    No video is empty, so that looking at a video of unknown length and marking nothing is still an answer.
    """
    known = durations or {}
    guessed = last_times_ms(viewing for viewing in viewings if viewing.video not in known)
    return {video: max(1, duration_ms) for video, duration_ms in {**guessed, **known}.items()}


def cast_ballots(viewings: Iterable[Viewing], duration_ms: int) -> list[Ballot]:
    """The ballots on one video, in order of name, so that nothing depends on the order of arrival."""
    by_person = defaultdict(list)
    for viewing in _of_one_label(list(viewings)):
        by_person[viewing.annotator].append(viewing)
    return [cast_ballot(by_person[name], duration_ms) for name in sorted(by_person)]


def cast_ballot(viewings: Sequence[Viewing], duration_ms: int) -> Ballot:
    """One person's viewings of one video, joined in the middle of each overlap.

    first chunk    |...####..#####|
    second chunk           |..######...|
    ballot         |...####..#######...|
    """
    marks_by_stretch: dict[Interval, list[Mark]] = defaultdict(list)
    points_by_stretch: dict[Interval, list[Point]] = defaultdict(list)
    for viewing in _of_one_label(viewings):
        start_ms, end_ms = viewing.seen or (0, duration_ms)
        stretch = Interval(start_ms, min(end_ms, duration_ms))
        marks_by_stretch[stretch] += viewing.marks
        points_by_stretch[stretch] += viewing.points

    kept: list[Mark] = []
    points: list[Point] = []
    cuts_ms: set[int] = set()
    chosen_ms = {0, duration_ms}
    for stretch, (low_ms, high_ms) in _shares(marks_by_stretch):
        points += (point for point in points_by_stretch[stretch] if low_ms <= point.time_ms < high_ms)
        for mark in marks_by_stretch[stretch]:
            if low_ms < mark.start_ms < mark.end_ms < high_ms:
                kept.append(mark)
                continue
            chosen_ms.update(ms for ms in mark.interval if stretch.start_ms < ms < stretch.end_ms)
            cuts_ms.update((low_ms, high_ms))
            mark = mark._replace(start_ms=max(mark.start_ms, low_ms), end_ms=min(mark.end_ms, high_ms))
            if mark.start_ms < mark.end_ms:
                kept.append(mark)
    kept, points = _once_each(kept, _TIMES), _once_each(points, _TIME)
    track = Track(Intervals(map(_TIMES, kept)), Intervals(marks_by_stretch), tuple(map(_TIME, points)))
    return Ballot(viewings[0].annotator, track, tuple(kept), frozenset(cuts_ms - chosen_ms), tuple(points))


def _once_each(marks: list[Marked], times: Callable[[Marked], Any]) -> list[Marked]:
    """In order of time. A row that a file holds twice is still one mark."""
    marks.sort(key=times)
    return [mark for mark, _ in groupby(marks)]


def _of_one_label(viewings: Sequence[Viewing]) -> Sequence[Viewing]:
    if len(labels := {viewing.label for viewing in viewings}) > 1:
        raise ValueError(f"Marks of different labels cannot be united: {sorted(labels)}")
    return viewings


def _shares(stretches: Iterable[Interval]) -> list[tuple[Interval, tuple[int, int]]]:
    """Each stretch with the part of it that counts.

    Where two stretches overlap, they are split in the middle.
    """
    outer: list[Interval] = []
    for stretch in sorted(stretches, key=lambda s: (s.start_ms, -s.end_ms)):
        if not outer or stretch.end_ms > outer[-1].end_ms:
            outer.append(stretch)
    middles_ms = [(a.end_ms + b.start_ms) // 2 for a, b in pairwise(outer)]
    bounds_ms = pairwise([outer[0].start_ms, *middles_ms, outer[-1].end_ms])
    return [
        (stretch, (max(low_ms, stretch.start_ms), min(high_ms, stretch.end_ms)))
        for stretch, (low_ms, high_ms) in zip(outer, bounds_ms, strict=True)
    ]
