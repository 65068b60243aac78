"""What stands behind each interval of a consensus: who marked it, how tightly, and what they answered."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from engine.intervals import Interval
from engine.labels.ballots import Ballot
from engine.labels.points import Candidate
from engine.labels.votes import Votes
from engine.marks import MAX_CHOICES, Mark, Viewing

SPREAD_COLUMNS = ("start_spread", "end_spread")


class ConsensusMark(NamedTuple):
    """An interval of the consensus or, with equal times, a point, and what stands behind it.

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

    def as_mark(self, free_text: Collection[str] = (), with_spread: bool = False) -> Mark:
        """With the most common answer to each question, or for `free_text` questions all of them."""
        answers = {
            question: " | ".join(answer for answer, _ in tally) if question in free_text else tally[0][0]
            for question, tally in self.answers.items()
        }
        if with_spread:
            spreads_ms = zip(SPREAD_COLUMNS, (self.start_spread_ms, self.end_spread_ms), strict=True)
            answers |= {name: "" if ms is None else f"{ms / 1000:g}" for name, ms in spreads_ms}
        return Mark(self.start_ms, self.end_ms, self.support, answers)


def describe(agreed: Sequence[Interval], votes: Votes) -> list[ConsensusMark]:
    marked, seen = votes.count()
    supported_ms = votes.integrate(marked / np.maximum(seen, 1), agreed)
    supporters = _supporters(agreed, votes.ballots)
    return [
        _describe_one(interval, round(support_ms / interval.length_ms, 3), supporters[interval])
        for interval, support_ms in zip(agreed, supported_ms, strict=True)
    ]


def describe_point(event: Candidate) -> ConsensusMark:
    supporters = [Supporter(point.time_ms, point.time_ms, 0, point.answers) for point in event.points]
    support = round(len(event.points) / event.voters, 3)
    return _describe_one(Interval(event.time_ms, event.time_ms), support, supporters)


def free_text_questions(viewings: Iterable[Viewing]) -> set[str]:
    """Files do not say which questions are open, so go by the name and the number of different answers."""
    answers = defaultdict(set)
    for viewing in viewings:
        for given in (*(mark.answers for mark in viewing.marks), *(p.answers for p in viewing.points)):
            for question, answer in given.items():
                answers[question].add(answer)
    return {
        name for name, given in answers.items() if name.lower() == "description" or len(given) > MAX_CHOICES
    }


class Supporter(NamedTuple):
    """One person's part in an agreed interval: their outer boundaries, unless cut, and their main mark."""

    start_ms: int | None
    end_ms: int | None
    shared_ms: int
    answers: Mapping[str, str]


def _supporters(agreed: Sequence[Interval], ballots: Iterable[Ballot]) -> dict[Interval, list[Supporter]]:
    """A mark supports an interval if they share more than half of the shorter one."""
    supporters: dict[Interval, list[Supporter]] = {interval: [] for interval in agreed}
    starts_ms, ends_ms = [mark.start_ms for mark in agreed], [mark.end_ms for mark in agreed]
    for ballot in ballots:
        fitting = defaultdict(list)
        for mark in ballot.marks:
            start_ms, end_ms = mark[:2]
            for interval in agreed[bisect_right(ends_ms, start_ms) : bisect_left(starts_ms, end_ms)]:
                shared_ms = min(end_ms, interval.end_ms) - max(start_ms, interval.start_ms)
                if 2 * shared_ms > min(end_ms - start_ms, interval.length_ms):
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


def _describe_one(interval: Interval, support: float, supporters: list[Supporter]) -> ConsensusMark:
    given: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for supporter in supporters:
        for question, answer in supporter.answers.items():
            if answer and question not in SPREAD_COLUMNS:
                given[question][answer].append(supporter.shared_ms)
    return ConsensusMark(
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
