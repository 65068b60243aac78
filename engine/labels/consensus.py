"""Many people's marks on a video, merged into one answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np

from engine.intervals import Interval, Intervals
from engine.labels.ballots import Ballot, Durations
from engine.labels.majority import decide_by_majority
from engine.labels.reliability import Reliability, fit_reliability
from engine.labels.votes import Votes, collect_votes
from engine.labels.weighted import decide_by_weight
from engine.marks import Mark, Track, Viewing

MIN_LENGTH_MS = 1000


@dataclass(frozen=True)
class Rule:
    """How votes become intervals: `weighted` by a reliability, or with none, `majority`."""

    reliability: Reliability | None
    min_length_ms: int = MIN_LENGTH_MS

    @classmethod
    def fit(cls, name: str, videos: Collection[Votes], min_length_ms: int = MIN_LENGTH_MS) -> "Rule":
        return cls(None if name == "majority" else fit_reliability(videos), min_length_ms)

    def decide(self, votes: Votes, without: int | None = None) -> Track:
        """The consensus of everyone, or of all but the ballot numbered `without`."""
        voting = np.ones(len(votes.ballots))
        if without is not None:
            voting[without] = 0
        if self.reliability:
            marked = decide_by_weight(votes, voting, self.min_length_ms, self.reliability)
        else:
            marked = decide_by_majority(votes, voting, self.min_length_ms)
        return Track(marked, votes.where(votes.seen.per_segment(voting) > 0))


class Agreed(NamedTuple):
    """An interval of the consensus, with what stands behind it.

    `support` is the share of those who saw it that marked it, averaged over its time. A spread is the
    standard deviation of the supporters' own boundaries, or None with fewer than two. `answers` gives, for
    each question, each answer with the number of people who gave it, the most common first.
    """

    start_ms: int
    end_ms: int
    support: float
    people: int
    start_spread_ms: int | None
    end_spread_ms: int | None
    answers: Mapping[str, list[tuple[str, int]]]

    def as_mark(self, free_text: Collection[str] = ()) -> Mark:
        """With the most common answer to each question, or for `free_text` questions all of them."""
        answers = {
            question: " | ".join(answer for answer, _ in tally) if question in free_text else tally[0][0]
            for question, tally in self.answers.items()
        }
        return Mark(self.start_ms, self.end_ms, self.support, answers)


@dataclass(frozen=True)
class Consensus:
    votes: Votes
    track: Track

    @cached_property
    def intervals(self) -> list[Agreed]:
        marked, seen = self.votes.count()
        share_ms = np.cumsum(self.votes.lengths_ms * marked / np.maximum(seen, 1))
        before_ms = np.interp(
            np.reshape(list(self.track.marked), (-1, 2)), self.votes.edges_ms, np.append(0, share_ms)
        )
        supporters = supporters_of(self.track.marked, self.votes.ballots)
        return [
            _describe(interval, round((high_ms - low_ms) / interval.length_ms, 3), supporters[interval])
            for interval, (low_ms, high_ms) in zip(self.track.marked, before_ms.tolist(), strict=True)
        ]

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(agreed.as_mark() for agreed in self.intervals)


def consensus(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    *,
    rule: str = "weighted",
    min_length_ms: int = MIN_LENGTH_MS,
) -> dict[str, Consensus]:
    """The crowd's consensus on each video that it looked at."""
    videos = collect_votes(viewings, durations)
    fitted = Rule.fit(rule, videos.values(), min_length_ms)
    return {video: Consensus(votes, fitted.decide(votes)) for video, votes in videos.items()}


class Supporter(NamedTuple):
    """One person's part in an agreed interval: their outer boundaries, unless cut, and their main mark."""

    start_ms: int | None
    end_ms: int | None
    shared_ms: int
    answers: Mapping[str, str]


def supporters_of(agreed: Intervals, ballots: Iterable[Ballot]) -> dict[Interval, list[Supporter]]:
    """A mark supports an interval if they share more than half of the shorter one."""
    supporters: dict[Interval, list[Supporter]] = {interval: [] for interval in agreed}
    for ballot in ballots:
        fitting = defaultdict(list)
        for mark in ballot.marks:
            own = mark.interval
            for interval in agreed.overlapping(own):
                shared_ms = interval.overlap_ms(own)
                if 2 * shared_ms > own.length_ms or 2 * shared_ms > interval.length_ms:
                    fitting[interval].append((shared_ms, mark))
        for interval, marks in fitting.items():
            shared_ms, main = max(marks, key=lambda pair: pair[0])
            start_ms, end_ms = marks[0][1].start_ms, marks[-1][1].end_ms
            supporters[interval].append(
                Supporter(
                    None if start_ms in ballot.cuts_ms else start_ms,
                    None if end_ms in ballot.cuts_ms else end_ms,
                    shared_ms,
                    main.answers,
                )
            )
    return supporters


def _describe(interval: Interval, support: float, supporters: list[Supporter]) -> Agreed:
    given: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for supporter in supporters:
        for question, answer in supporter.answers.items():
            if answer:
                given[question][answer].append(supporter.shared_ms)
    return Agreed(
        *interval,
        support,
        len(supporters),
        _spread_ms([s.start_ms for s in supporters if s.start_ms is not None]),
        _spread_ms([s.end_ms for s in supporters if s.end_ms is not None]),
        {question: _tally(answers) for question, answers in given.items()},
    )


def _tally(shared_ms_by_answer: Mapping[str, list[int]]) -> list[tuple[str, int]]:
    """A tie goes to the answer whose marks cover more of the interval."""
    ranked = sorted((-len(shared), -sum(shared), answer) for answer, shared in shared_ms_by_answer.items())
    return [(answer, -count) for count, _, answer in ranked]


def _spread_ms(times_ms: list[int]) -> int | None:
    count = len(times_ms)
    if count < 2:
        return None
    # In whole numbers, which is exact and many times quicker than the statistics module.
    return round(sqrt((count * sum(ms * ms for ms in times_ms) - sum(times_ms) ** 2) / (count * (count - 1))))
