"""Each person's chunks, joined in the middle of each overlap, so that they have one vote at any instant.

first chunk    |...####..#####|
second chunk           |..######...|
joined         |...####..#######...|

A *cut* is the end of a mark that a chunk's edge made, and that the person did not choose.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from typing import TypeVar

import numpy as np

from engine.indexing import among, group_ends
from engine.interval_rows import APART_MS, IntervalRows
from engine.labels.labelling import Labelling
from engine.marks import Mark, Point, Viewing
from engine.track_rows import TrackRows

Key = TypeVar("Key")
_TIME = itemgetter(0)


@dataclass(frozen=True)
class LabellingRows:
    """Many people's labellings in a few arrays. Row i of `times` has the person and times of `marks[i]`."""

    marks: Sequence[Mark]
    times: IntervalRows
    points: Sequence[tuple[Point, ...]]  # by person
    tracks: TrackRows
    cuts_ms: np.ndarray  # in order, with everyone's on one line

    @property
    def each(self) -> list[Labelling]:
        people = len(self.points)
        bounds = self.times.owner.searchsorted(np.arange(people + 1)).tolist()
        marks = (tuple(self.marks[bounds[person] : bounds[person + 1]]) for person in range(people))
        return list(map(Labelling, self.tracks.seen.as_sets(people), marks, self.points))

    def between(self, low: int, high: int) -> "LabellingRows":
        """The people `low` to `high - 1`, numbered from 0."""
        cuts = slice(*self.cuts_ms.searchsorted((low * APART_MS, high * APART_MS)))
        return LabellingRows(
            self.marks[slice(*self.times.owner.searchsorted((low, high)))],
            self.times.between(low, high),
            self.points[low:high],
            self.tracks.between(low, high),
            self.cuts_ms[cuts] - low * APART_MS,
        )

    def is_cut(self, person: np.ndarray, times_ms: np.ndarray) -> np.ndarray:
        return among(person * APART_MS + times_ms, self.cuts_ms)


def join_each(
    viewings: Mapping[Key, Sequence[Viewing]], durations: Mapping[str, int]
) -> dict[Key, Labelling]:
    """Under each key, the viewings of one label in one video, joined as if they were one person's."""
    return dict(zip(viewings, join_viewings(list(viewings.values()), durations).each, strict=True))


def join_viewings(people: Sequence[Sequence[Viewing]], durations: Mapping[str, int]) -> LabellingRows:
    """Join each person's viewings of one label in one video. Many at once cost far less than one by one."""
    viewings = list(chain.from_iterable(people))
    durations_ms = np.array([durations[viewing.video] for viewing in viewings], np.int64)
    looks = IntervalRows.of([[viewing.seen or (0, APART_MS) for viewing in person] for person in people])
    looks = looks._replace(ends_ms=np.minimum(looks.ends_ms, durations_ms))
    shares = _shares(looks)

    marks = list(chain.from_iterable(viewing.marks for viewing in viewings))
    look, *ends_ms = IntervalRows.of([viewing.marks for viewing in viewings])
    drawn = IntervalRows(looks.owner[look], *ends_ms)
    pieces, source = _pieces(drawn, shares.pick(look), marks)
    cuts_ms = _cuts_ms(drawn, looks.pick(look), shares.pick(look), durations_ms[look])
    times, main = _whole_again(pieces, cuts_ms)

    joined = _with_times(marks, drawn, source[main], times)
    points = _points(viewings, shares, len(people))
    points_ms = [tuple(map(_TIME, of_person)) for of_person in points]
    return LabellingRows(joined, times, points, TrackRows(times.united(), looks.united(), points_ms), cuts_ms)


def _shares(looks: IntervalRows) -> IntervalRows:
    """The part of each look that counts. It is empty for a look that lies within a longer one."""
    starts_ms, ends_ms = looks.on_one_line()
    order = np.lexsort((-ends_ms, starts_ms))
    starts_ms, ends_ms = starts_ms[order], ends_ms[order]
    is_outer = ends_ms > np.concatenate(([-1], np.maximum.accumulate(ends_ms)))[:-1]
    lows_ms, highs_ms = starts_ms[is_outer], ends_ms[is_outer]
    outer = is_outer.cumsum() - 1
    counts = (starts_ms == lows_ms[outer]) & (ends_ms == highs_ms[outer])

    middles_ms = (highs_ms[:-1] + lows_ms[1:]) // 2
    lows_ms[1:], highs_ms[:-1] = np.maximum(lows_ms[1:], middles_ms), np.minimum(highs_ms[:-1], middles_ms)
    shares_ms = np.empty((2, len(order)), np.int64)
    shares_ms[:, order] = counts * (lows_ms[outer] % APART_MS), counts * (highs_ms[outer] % APART_MS)
    return IntervalRows(looks.owner, *shares_ms)


def _pieces(
    drawn: IntervalRows, shares: IntervalRows, marks: Sequence[Mark]
) -> tuple[IntervalRows, np.ndarray]:
    """What lies of each mark within its look's share, in order of person and time, and the mark's index."""
    pieces = IntervalRows(
        drawn.owner, np.maximum(drawn.starts_ms, shares.starts_ms), np.minimum(drawn.ends_ms, shares.ends_ms)
    )
    starts_ms, ends_ms = pieces.on_one_line()
    source = np.lexsort((ends_ms, starts_ms))
    source = source[(starts_ms < ends_ms)[source]]
    # A row that a file holds twice is still one mark.
    starts_ms, ends_ms = starts_ms[source], ends_ms[source]
    same_times = ((starts_ms[1:] == starts_ms[:-1]) & (ends_ms[1:] == ends_ms[:-1])).nonzero()[0].tolist()
    source = np.delete(
        source, [n + 1 for n in same_times if marks[source[n]][2:] == marks[source[n + 1]][2:]]
    )
    return pieces.pick(source), source


def _cuts_ms(
    drawn: IntervalRows, looks: IntervalRows, shares: IntervalRows, durations_ms: np.ndarray
) -> np.ndarray:
    """Where marks reach the edge of their share, unless the video or a mark as drawn ends there too."""
    line_ms = drawn.owner * APART_MS
    counts = shares.starts_ms < shares.ends_ms
    opens, closes = counts & (drawn.starts_ms <= shares.starts_ms), counts & (drawn.ends_ms >= shares.ends_ms)
    reached_ms = (
        (line_ms + shares.starts_ms)[opens & (shares.starts_ms > 0)],
        (line_ms + shares.ends_ms)[closes & (shares.ends_ms < durations_ms)],
    )
    chosen_ms = [
        (line_ms + times_ms)[counts & (looks.starts_ms < times_ms) & (times_ms < looks.ends_ms)]
        for times_ms in (drawn.starts_ms, drawn.ends_ms)
    ]
    cuts_ms = np.sort(np.concatenate(reached_ms))
    return cuts_ms[~among(cuts_ms, np.sort(np.concatenate(chosen_ms)))]


def _whole_again(pieces: IntervalRows, cuts_ms: np.ndarray) -> tuple[IntervalRows, np.ndarray]:
    """Join the pieces that meet at a cut. Also gives the piece whose score and answers each mark takes.

    A piece takes over if it is longer than all before it together.
    """
    starts_ms, ends_ms = pieces.on_one_line()
    is_new = (starts_ms[1:] != ends_ms[:-1]) | ~among(ends_ms[:-1], cuts_ms)
    firsts, lasts = group_ends(is_new, len(starts_ms))
    takes_over = ends_ms - starts_ms > starts_ms - starts_ms[firsts].repeat(lasts + 1 - firsts)
    main = np.maximum.accumulate(takes_over * np.arange(len(takes_over)))[lasts]
    return IntervalRows.from_line(starts_ms[firsts], ends_ms[lasts]), main


def _with_times(
    marks: Sequence[Mark], drawn: IntervalRows, chosen: np.ndarray, times: IntervalRows
) -> list[Mark]:
    """The chosen marks at their new times. Most are where they were drawn, and need no copy."""
    found = [marks[index] for index in chosen.tolist()]
    is_moved = (times.starts_ms != drawn.starts_ms[chosen]) | (times.ends_ms != drawn.ends_ms[chosen])
    for index in is_moved.nonzero()[0].tolist():
        found[index] = Mark(times.starts_ms.item(index), times.ends_ms.item(index), *found[index][2:])
    return found


def _points(viewings: Sequence[Viewing], shares: IntervalRows, people: int) -> list[tuple[Point, ...]]:
    """By person, the points within the shares, in order of time and each only once."""
    found: dict[int, list[Point]] = defaultdict(list)
    for index, viewing in enumerate(viewings):
        if viewing.points:
            person, low_ms, high_ms = (int(column[index]) for column in shares)
            found[person] += (point for point in viewing.points if low_ms <= point.time_ms < high_ms)
    points: list[tuple[Point, ...]] = [()] * people
    for person, unsorted in found.items():
        points[person] = tuple(point for point, _ in groupby(sorted(unsorted, key=_TIME)))
    return points
