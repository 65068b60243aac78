"""The labels that a model knows, and how it treats points."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.intervals import Interval, Intervals
from engine.marks import Group, Track
from engine.metrics import TOLERANCE_MS

Truths = Mapping[str, Track]
"""What is known of one video, by label. A label that is absent was not looked for."""

MAX_LABELS = 200
POINT_REACH_MS = 400
"""Detectors learn a point as a state that lasts so long on either side of it."""


@dataclass(frozen=True)
class LabelSet:
    names: tuple[str, ...] = ("",)
    groups: tuple[Group, ...] = ()
    points: frozenset[str] = frozenset()

    @classmethod
    def of(cls, truths: Sequence[Truths], groups: Iterable[Group] = ()) -> LabelSet:
        """Every label that somebody looked for."""
        tracks = [each for truth in truths for each in truth.items()]
        names = tuple(dict.fromkeys(name for name, track in tracks if track.seen))
        points = {name for name, track in tracks if track.points_ms}
        return cls(names, tuple(groups), frozenset(points - {name for name, t in tracks if t.marked})).only(
            names
        )

    def only(self, names: Iterable[str]) -> LabelSet:
        kept = set(names)
        groups = (tuple(name for name in group if name in kept) for group in self.groups)
        return LabelSet(
            tuple(name for name in self.names if name in kept),
            tuple(group for group in groups if len(group) > 1),
            self.points & kept,
        )

    def renamed(self, new: Mapping[str, str]) -> LabelSet:
        return LabelSet(
            tuple(new[name] for name in self.names),
            tuple(tuple(new[name] for name in group) for group in self.groups),
            frozenset(new[name] for name in self.points),
        )

    @property
    def choices(self) -> list[Group]:
        """Each group, and then each other label alone. At any moment, at most one label of a choice holds."""
        grouped = {name for group in self.groups for name in group}
        return [*self.groups, *((name,) for name in self.names if name not in grouped)]

    def as_states(self, truth: Truths) -> dict[str, Track]:
        return {
            name: _widened(truth[name]) if name in self.points else truth[name]
            for name in self.names
            if name in truth
        }


def _widened(track: Track) -> Track:
    around = Intervals((time_ms - POINT_REACH_MS, time_ms + POINT_REACH_MS) for time_ms in track.points_ms)
    return Track(around & track.seen, track.seen)


def marking_everything(seen: Intervals, as_points: bool = False) -> Track:
    """The trivial answer for one label: all the time, or a point every two seconds."""
    if as_points:
        return Track(Intervals(), seen, tuple(time_ms for part in seen for time_ms in points_in(part)))
    return Track(seen, seen)


def points_in(found: Interval) -> list[int]:
    """The middle of a short interval. A long one gets just enough points to match any moment in it."""
    count = max(1, round(found.length_ms / (2 * TOLERANCE_MS)))
    return (found.start_ms + (np.arange(count) + 0.5) * found.length_ms / count).astype(int).tolist()
