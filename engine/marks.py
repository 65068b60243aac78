"""What people and models say about videos: the types that pass between all parts of Linger."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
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


class Mark(NamedTuple):
    """One interval, with a model's score or a person's answers by question."""

    start_ms: int
    end_ms: int
    score: float | None = None
    answers: Mapping[str, str] = MappingProxyType({})

    @property
    def interval(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)


@dataclass(frozen=True, slots=True)
class Viewing:
    """One look, by a person or a model, at one stretch of one video.

    With no marks it says *looked, and marked nothing*. `seen` is None for the whole video.
    """

    video: str
    annotator: str
    marks: tuple[Mark, ...] = ()
    seen: Interval | None = None
    role: Role = Role.CROWD
    label: str = ""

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
        return replace(self, marks=marks, seen=stretch)


def last_times_ms(viewings: Iterable[Viewing]) -> dict[str, int]:
    """By video, the latest time that was marked or seen."""
    last_ms: dict[str, int] = {}
    for viewing in viewings:
        end_ms = viewing.seen.end_ms if viewing.seen else max(map(itemgetter(1), viewing.marks), default=0)
        last_ms[viewing.video] = max(last_ms.get(viewing.video, 0), end_ms)
    return last_ms


@dataclass(frozen=True, slots=True)
class Track:
    """One answer about one video. Outside `seen` the answer is unknown, not negative."""

    marked: Intervals
    seen: Intervals


@dataclass(frozen=True, slots=True)
class VideoInfo:
    """A row of a table of videos. `name` is the name that viewings use."""

    name: str
    path: Path | None = None
    duration_ms: int | None = None
    recorder: str = ""
    scenario: str = ""
