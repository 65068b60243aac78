"""A video's ballots as arrays.

Time is cut at every boundary, so the cost depends on the marks and not the duration.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from engine.evidence import expand_ranges, runs
from engine.interval_rows import IntervalRows
from engine.intervals import Interval, Intervals
from engine.labels.ballots import Ballot, Durations, by_video, cast_ballots, with_all_durations
from engine.marks import Viewing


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

    def per_segment(self, weights: np.ndarray) -> np.ndarray:
        """For each segment, the sum of the weights of the people who cover it."""
        steps, size = weights[self.person], self.segment_count + 1
        return (np.bincount(self.first, steps, size) - np.bincount(self.stop, steps, size)).cumsum()[:-1]

    def between(self, low: int, high: int) -> "SegmentRanges":
        """The parts in the segments `low` to `high - 1`, which are numbered anew."""
        if high - low == self.segment_count:
            return self
        inside = np.flatnonzero((self.first < high) & (self.stop > low))
        first, stop = np.maximum(self.first[inside], low), np.minimum(self.stop[inside], high)
        return SegmentRanges(self.person[inside], first - low, stop - low, high - low)

    def per_person(self, values: np.ndarray, people: int) -> np.ndarray:
        """For each person, the sum of the values of the segments that they cover."""
        before = np.concatenate(([0], values.cumsum()))
        return np.bincount(self.person, before[self.stop] - before[self.first], people)


@dataclass(frozen=True)
class Votes:
    """All ballots on one label in one video, as arrays for counting.

    Between two neighbouring `edges_ms` lies a segment, in which nobody's vote changes.
    """

    ballots: Sequence[Ballot]
    duration_ms: int
    edges_ms: np.ndarray
    marked: SegmentRanges
    seen: SegmentRanges

    @classmethod
    def of(cls, ballots: Sequence[Ballot], duration_ms: int) -> "Votes":
        marked = IntervalRows.of([ballot.track.marked for ballot in ballots])
        seen = IntervalRows.of([ballot.track.seen for ballot in ballots])
        edges_ms = edges_of(marked.times_ms, seen.times_ms, np.array([0, duration_ms]))

        def spans(rows: IntervalRows) -> SegmentRanges:
            first, stop = edges_ms.searchsorted(rows.times_ms.T)
            return SegmentRanges(rows.owner, first, stop, len(edges_ms) - 1)

        return cls(ballots, duration_ms, edges_ms, spans(marked), spans(seen))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The index of each person's ballot."""
        return {ballot.annotator: number for number, ballot in enumerate(self.ballots)}

    @property
    def everyone(self) -> np.ndarray:
        return np.ones(len(self.ballots))

    def all_but(self, annotator: str) -> np.ndarray:
        voting = self.everyone
        if annotator in self.numbers:
            voting[self.numbers[annotator]] = 0
        return voting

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
        return self.marked.per_segment(self.everyone), self.seen.per_segment(self.everyone)

    def segments(self, start_ms: int | np.ndarray, end_ms: int | np.ndarray) -> slice:
        """The segments that overlap a stretch."""
        return slice(self.edges_ms.searchsorted(start_ms, "right") - 1, self.edges_ms.searchsorted(end_ms))

    def surroundings(self, stretches_ms: np.ndarray) -> np.ndarray:
        """The segments of each (start, end) row, as (first, stop), extended to time that nobody marked.

        No rule looks further than that.
        """
        inside, quiet = self.segments(*stretches_ms.T), self._quiet_segments
        firsts = quiet[quiet.searchsorted(inside.start, "right") - 1]
        return np.column_stack((firsts, quiet[quiet.searchsorted(inside.stop - 1)] + 1))

    def excerpts(self, segments: np.ndarray, left_out: np.ndarray) -> tuple["Votes", np.ndarray]:
        """The votes in each (first, stop) row of `segments`, on one timeline, and who of its people vote.

        The n-th excerpt is moved later by n times `excerpt_step_ms`, and the person `left_out[n]` has no
        vote in it. Someone who is in two excerpts is two people.
        """
        (lows, highs), people = segments.T, len(self.ballots)
        excerpt, edge = expand_ranges(lows, highs + 1)
        shifts = (highs + 1 - lows).cumsum() - highs - 1

        def copied(spans: SegmentRanges) -> np.ndarray:
            into, row = np.nonzero((spans.first < highs[:, None]) & (spans.stop > lows[:, None]))
            ends = np.clip((spans.first[row], spans.stop[row]), lows[into], highs[into]) + shifts[into]
            return np.vstack((into * people + spans.person[row], ends))

        marked, seen = copied(self.marked), copied(self.seen)
        present = np.unique(seen[0])
        votes = Votes(
            [self.ballots[number] for number in (present % people).tolist()],
            len(segments) * self.excerpt_step_ms - 1,
            self.edges_ms[edge] + excerpt * self.excerpt_step_ms,
            *(
                SegmentRanges(np.searchsorted(present, rows[0, :]), rows[1], rows[2], len(edge) - 1)
                for rows in (marked, seen)
            ),
        )
        return votes, (present % people != left_out[present // people]).astype(float)

    @property
    def excerpt_step_ms(self) -> int:
        return self.duration_ms + 1

    @cached_property
    def _quiet_segments(self) -> np.ndarray:
        """The segments that nobody marked, plus the first and the last."""
        quiet = self.count()[0] == 0
        quiet[[0, -1]] = True
        return np.flatnonzero(quiet)

    def integrate(self, values: np.ndarray, stretches: Iterable[Interval]) -> list[float]:
        """For each stretch, the sum over its milliseconds of the segments' values."""
        before = np.concatenate(([0], (values * self.lengths_ms).cumsum()))
        sums = np.interp(list(chain.from_iterable(stretches)), self.edges_ms, before)
        return (sums[1::2] - sums[::2]).tolist()

    def where(self, chosen: np.ndarray) -> Intervals:
        """The time of the chosen segments."""
        return Intervals(self.edges_ms[runs(chosen)].tolist())


def collect_votes(viewings: Iterable[Viewing], durations: Durations | None = None) -> Mapping[str, Votes]:
    """The crowd's votes on one label, by video. No other role has one."""
    viewings = list(viewings)
    durations = with_all_durations(viewings, durations)
    return {
        video: Votes.of(cast_ballots(video_viewings, durations[video]), durations[video])
        for video, video_viewings in sorted(by_video(viewings).items())
    }


def edges_of(*times_ms: np.ndarray) -> np.ndarray:
    """Every time that occurs, once and in order."""
    edges_ms = np.concatenate(times_ms, axis=None).astype(np.int64)
    edges_ms.sort()
    return edges_ms[np.concatenate(([True], edges_ms[1:] > edges_ms[:-1]))]
