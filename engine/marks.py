"""What people and models say about videos: the types that pass between all parts of Linger."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from operator import itemgetter
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from engine.intervals import Interval, Intervals

MAX_CHOICES = 12
"""Of one question. In a file, a question with more different answers than this is free text."""


class Role(StrEnum):
    """Why someone marked a video. Only the crowd votes."""

    CROWD = "crowd"
    RECORDER = "recorder"
    REFERENCE = "reference"
    CORRECTED = "corrected"
    PRACTICE = "practice"
    REJECTED = "rejected"
    CHECKED = "checked"  # a model's suggestion, as a person accepted or changed it
    STARTER = "starter"  # a random stretch, marked to give the first model something to learn from
    BLIND = "blind"  # a random stretch, marked to measure the model; no model ever trains on it


CHECKING_ROLES = (Role.BLIND, Role.STARTER, Role.CHECKED)


class Mark(NamedTuple):
    """One interval, with a model's score or a person's answers by question."""

    start_ms: int
    end_ms: int
    score: float | None = None
    answers: Mapping[str, str] = MappingProxyType({})

    @property
    def interval(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)


class Point(NamedTuple):
    """One instant, with a model's score or a person's answers by question."""

    time_ms: int
    score: float | None = None
    answers: Mapping[str, str] = MappingProxyType({})


Group = tuple[str, ...]
"""The names of labels that never overlap."""

Durations = Mapping[str, int]
"""Milliseconds by video. A video that is missing ends with the last time that its viewings mention."""


@dataclass(frozen=True, slots=True)
class Viewing:
    """One look, by a person or a model, for one label in one stretch of one video.

    With no marks or points it says *looked, and marked nothing*. A look for several labels is a viewing
    for each, and a label with no viewing is unseen. `seen` is None for the whole video.
    """

    video: str
    annotator: str
    marks: tuple[Mark, ...] = ()
    seen: Interval | None = None
    role: Role = Role.CROWD
    label: str = ""
    points: tuple[Point, ...] = ()

    @property
    def marked(self) -> Intervals:
        return Intervals((mark.start_ms, mark.end_ms) for mark in self.marks)

    def within(self, stretch: Interval) -> Viewing:
        """This viewing, had it covered only `stretch`."""
        marks = tuple(
            mark._replace(
                start_ms=max(mark.start_ms, stretch.start_ms), end_ms=min(mark.end_ms, stretch.end_ms)
            )
            for mark in self.marks
            if mark.interval.overlap_ms(stretch)
        )
        points = tuple(point for point in self.points if stretch.start_ms <= point.time_ms < stretch.end_ms)
        return replace(self, marks=marks, points=points, seen=stretch)

    @property
    def last_ms(self) -> int:
        """The end of what was seen or, for a whole video, of what was marked."""
        if self.seen:
            return self.seen.end_ms
        # Stretches are half-open, so one that holds a point ends after it.
        after_points_ms = max(map(itemgetter(0), self.points), default=-1) + 1
        return max(after_points_ms, max(map(itemgetter(1), self.marks), default=0))


def last_times_ms(viewings: Iterable[Viewing]) -> dict[str, int]:
    """By video, the latest time that was marked or seen."""
    last_ms: dict[str, int] = {}
    for viewing in viewings:
        last_ms[viewing.video] = max(last_ms.get(viewing.video, 0), viewing.last_ms)
    return last_ms


def with_all_durations(viewings: Iterable[Viewing], durations: Durations | None) -> dict[str, int]:
    """`durations`, and for each other video the last time that a viewing mentions.

    No video is empty, so that looking at a video of unknown length and marking nothing is still an answer.
    """
    known = durations or {}
    guessed = last_times_ms(viewing for viewing in viewings if viewing.video not in known)
    return {video: max(1, duration_ms) for video, duration_ms in {**guessed, **known}.items()}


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


@dataclass(frozen=True, slots=True)
class Track:
    """One answer about one label in one video. Outside `seen` the answer is unknown, not negative."""

    marked: Intervals
    seen: Intervals
    points_ms: tuple[int, ...] = ()

    def within(self, stretches: Intervals) -> Track:
        points_ms = tuple(time_ms for time_ms in self.points_ms if stretches.holds(time_ms))
        return Track(self.marked & stretches, self.seen & stretches, points_ms)


@dataclass(frozen=True, slots=True)
class VideoInfo:
    """A row of a table of videos. `name` is the name that viewings use.

    `columns` holds the table's further columns, such as a condition or an age, in the table's order.
    """

    name: str
    path: Path | None = None
    duration_ms: int | None = None
    recorder: str = ""
    scenario: str = ""
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
