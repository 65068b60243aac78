"""Everyone's marks on one label in one video, as arrays for counting.

Time is cut at every boundary, so the cost depends on the marks and not the duration.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from engine.evidence import runs
from engine.indexing import among
from engine.interval_rows import APART_MS, IntervalRows
from engine.intervals import Interval, Intervals
from engine.labels.answers import Answers
from engine.labels.joining import LabellingRows, join_viewings
from engine.labels.labelling import Labelling
from engine.marks import Durations, Role, Viewing, with_all_durations


@dataclass(frozen=True, slots=True)
class SegmentRanges:
    """People's intervals: the i-th is `person[i]`'s, and covers the segments `first[i]` to `stop[i] - 1`."""

    person: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    segment_count: int

    @classmethod
    def end_to_end(cls, parts: Sequence["SegmentRanges"], numbers: Sequence[np.ndarray]) -> "SegmentRanges":
        """Join several onto one timeline, to process them in one go.

        `numbers` renumbers the people of each.
        """
        offsets = np.cumsum([0, *(spans.segment_count for spans in parts)])
        rows = [
            (number[spans.person], spans.first + offset, spans.stop + offset)
            for spans, number, offset in zip(parts, numbers, offsets, strict=False)
        ]
        person, first, stop = np.concatenate(rows, axis=1)
        return cls(person, first, stop, int(offsets[-1]))

    def per_segment(self, weights: np.ndarray | None = None) -> np.ndarray:
        """For each segment, the number of people who cover it, or the sum of their weights."""
        steps, size = None if weights is None else weights[self.person], self.segment_count + 1
        return (np.bincount(self.first, steps, size) - np.bincount(self.stop, steps, size)).cumsum()[:-1]


def per_person(values: np.ndarray, people: int, *ranges: SegmentRanges) -> list[np.ndarray]:
    """For each of `ranges` and each person, the sum of the values of the segments that they cover."""
    before = np.zeros(len(values) + 1)
    np.cumsum(values, out=before[1:])
    return [np.bincount(spans.person, before[spans.stop] - before[spans.first], people) for spans in ranges]


@dataclass(frozen=True)
class Votes:
    """Between two neighbouring `edges_ms` lies a segment, in which nobody's vote changes.

    People are numbered in order of `names`, so that nothing depends on the order in which their work arrived.
    The last two fields matter only for `excerpts`, where many parts of the video lie on one line.
    """

    names: Sequence[str]
    given: LabellingRows
    duration_ms: int
    edges_ms: np.ndarray
    marked: SegmentRanges
    seen: SegmentRanges
    name_of: np.ndarray  # for each person, their index in `names` and `given`
    part_of: np.ndarray  # for each person, the part in which they vote

    @classmethod
    def of(cls, names: Sequence[str], given: LabellingRows, duration_ms: int) -> "Votes":
        marked, seen = given.tracks.marked, given.tracks.seen
        edges_ms = edges_of(*marked[1:], *seen[1:], np.array([0, duration_ms]))

        def spans(rows: IntervalRows) -> SegmentRanges:
            first, stop = edges_ms.searchsorted(rows.starts_ms), edges_ms.searchsorted(rows.ends_ms)
            return SegmentRanges(rows.owner, first, stop, len(edges_ms) - 1)

        people = np.arange(len(names))
        return cls(names, given, duration_ms, edges_ms, spans(marked), spans(seen), people, 0 * people)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @cached_property
    def labellings(self) -> dict[str, Labelling]:
        """By name, what each person said."""
        return dict(zip(self.names, self.given.each, strict=True))

    @cached_property
    def answers(self) -> Answers:
        """Those of `given.marks`."""
        return Answers.of([mark.answers for mark in self.given.marks])

    @cached_property
    def onsets(self) -> tuple[np.ndarray, np.ndarray]:
        """Who began each mark or point, and when. Marks that start where a look starts are left out."""
        marks, tracks = self.given.times, self.given.tracks
        starts_ms = marks.on_one_line()[0]
        began = (marks.starts_ms == 0) | ~among(starts_ms, tracks.seen.on_one_line()[0])
        points_ms = [
            person * APART_MS + ms for person, times_ms in enumerate(tracks.points_ms) for ms in times_ms
        ]
        return np.divmod(np.concatenate((starts_ms[began], np.array(points_ms, np.int64))), APART_MS)

    def all_but(self, name: str | None) -> np.ndarray:
        """Weights for `count` that leave one person out."""
        return np.array([other != name for other in self.names], float)

    @cached_property
    def lengths_ms(self) -> np.ndarray:
        return self.edges_ms[1:] - self.edges_ms[:-1]

    def count(self, voting: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """For each segment, how many people marked it and how many saw it. `voting` picks people."""
        if voting is None or voting.all():
            return self._count_of_everyone
        return self.marked.per_segment(voting), self.seen.per_segment(voting)

    @cached_property
    def _count_of_everyone(self) -> tuple[np.ndarray, np.ndarray]:
        return self.marked.per_segment(), self.seen.per_segment()

    def time_by_person_ms(self, shares: np.ndarray | float = 1) -> list[np.ndarray]:
        """Each person's marked time, and their seen time. `shares` says how much each segment counts."""
        return per_person(shares * self.lengths_ms, len(self.name_of), self.marked, self.seen)

    def segments(self, start_ms: int | np.ndarray, end_ms: int | np.ndarray) -> slice:
        """The segments that overlap a stretch."""
        return slice(self.edges_ms.searchsorted(start_ms, "right") - 1, self.edges_ms.searchsorted(end_ms))

    def most_people(self, stretches: IntervalRows) -> np.ndarray:
        """For each stretch, the most people who saw any one instant of it."""
        inside = self.segments(stretches.starts_ms, stretches.ends_ms)
        bounds = np.column_stack((inside.start, inside.stop)).ravel()
        return np.maximum.reduceat(np.append(self.count()[1], 0), bounds)[::2]

    def integrate(self, values: np.ndarray, stretches: Intervals | Collection[Interval]) -> np.ndarray:
        """For each stretch, the sum over its milliseconds of the segments' values."""
        before = np.concatenate(([0], (values * self.lengths_ms).cumsum()))
        sums = np.interp(list(chain.from_iterable(stretches)), self.edges_ms, before)
        return sums[1::2] - sums[::2]

    def where(self, chosen: np.ndarray) -> Intervals:
        """The time of the chosen segments."""
        return Intervals(self.edges_ms[runs(chosen)].tolist())

    def where_in_parts(self, chosen: np.ndarray) -> IntervalRows:
        """The same as rows, each of which is owned by its part."""
        return IntervalRows.from_line(*self.edges_ms[runs(chosen).T])


def collect_votes(
    viewings: Iterable[Viewing], durations: Durations | None = None, role: Role = Role.CROWD
) -> dict[str, dict[str, Votes]]:
    """The votes of the people in one role, by video and label."""
    viewings = list(viewings)
    durations = with_all_durations(viewings, durations)
    grouped: dict[tuple[str, str], dict[str, list[Viewing]]] = defaultdict(lambda: defaultdict(list))
    for viewing in viewings:
        if viewing.role == role:
            grouped[viewing.video, viewing.label][viewing.annotator].append(viewing)
    names = {key: sorted(grouped[key]) for key in sorted(grouped)}
    everyone = join_viewings([grouped[key][name] for key in names for name in names[key]], durations)

    votes: dict[str, dict[str, Votes]] = defaultdict(dict)
    first = 0
    for (video, label), voters in names.items():
        votes[video][label] = Votes.of(voters, everyone.between(first, first + len(voters)), durations[video])
        first += len(voters)
    return dict(votes)


def labellings_by_person(votes: Mapping[str, Votes]) -> dict[str, dict[str, Labelling]]:
    """One video's votes by label, turned into what each person said, by name and label."""
    found: dict[str, dict[str, Labelling]] = defaultdict(dict)
    for label, label_votes in votes.items():
        for name, labelling in label_votes.labellings.items():
            found[name][label] = labelling
    return dict(found)


def edges_of(*times_ms: np.ndarray) -> np.ndarray:
    """Every time that occurs, once and in order."""
    edges_ms = np.concatenate(times_ms)
    edges_ms.sort()
    return edges_ms[np.concatenate(([True], edges_ms[1:] > edges_ms[:-1]))]
