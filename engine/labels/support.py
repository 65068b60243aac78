"""What stands behind each interval of a consensus: who marked it, how tightly, and what they answered."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.indexing import group_ends
from engine.interval_rows import IntervalRows
from engine.intervals import Interval
from engine.labels.answers import Answers
from engine.labels.points import Candidate
from engine.labels.votes import Votes
from engine.marks import Mark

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


class Supporters(NamedTuple):
    """A row for each person's part in each agreed `event`. A boundary is NaN where it is a cut."""

    event: np.ndarray
    starts_ms: np.ndarray
    ends_ms: np.ndarray
    main_mark: np.ndarray  # the one that shares most time with the event, and gives the person's answers
    shared_ms: np.ndarray


def describe(agreed: Sequence[Interval], votes: Votes) -> list[ConsensusMark]:
    if not agreed:
        return []
    (marked, seen), events = votes.count(), IntervalRows.of([agreed])
    support = votes.integrate(marked / np.maximum(seen, 1), agreed) / events.lengths_ms
    return _describe(events, support.tolist(), _supporters(events, votes), votes.answers)


def describe_points(agreed: Sequence[Candidate]) -> list[ConsensusMark]:
    if not agreed:
        return []
    points = [point for event in agreed for point in event.points]
    event = np.arange(len(agreed)).repeat([len(event.points) for event in agreed])
    times_ms = np.array([point.time_ms for point in points], float)
    return _describe(
        IntervalRows.of([[(event.time_ms, event.time_ms) for event in agreed]]),
        [len(event.points) / event.voters for event in agreed],
        Supporters(event, times_ms, times_ms, np.arange(len(points)), 0 * times_ms),
        Answers.of([point.answers for point in points]),
    )


def _supporters(events: IntervalRows, votes: Votes) -> Supporters:
    """A mark supports an interval if they share more than half of the shorter one."""
    marks = votes.given.times
    mark, event, shared = marks.crossings_with(events)
    fits = (2 * shared.lengths_ms > np.minimum(marks.lengths_ms[mark], events.lengths_ms[event])).nonzero()[0]
    fits = fits[event[fits].argsort(kind="stable")]
    mark, event, person, shared_ms = mark[fits], event[fits], shared.owner[fits], shared.lengths_ms[fits]
    firsts, lasts = group_ends((event[1:] != event[:-1]) | (person[1:] != person[:-1]), len(fits))
    main = np.lexsort((-shared_ms, firsts.repeat(lasts + 1 - firsts)))[firsts]
    starts_ms, ends_ms = (
        np.where(votes.given.is_cut(person[firsts], times_ms), np.nan, times_ms)
        for times_ms in (marks.starts_ms[mark[firsts]], marks.ends_ms[mark[lasts]])
    )
    return Supporters(event[firsts], starts_ms, ends_ms, mark[main], shared_ms[main])


def _describe(
    events: IntervalRows, support: Sequence[float], supporters: Supporters, answers: Answers
) -> list[ConsensusMark]:
    tallies = answers.without(SPREAD_COLUMNS).tally(
        supporters.main_mark, supporters.event, supporters.shared_ms, len(support)
    )
    return list(
        map(
            ConsensusMark,
            events.starts_ms.tolist(),
            events.ends_ms.tolist(),
            [round(share, 3) for share in support],
            np.bincount(supporters.event, minlength=len(support)).tolist(),
            _spreads_ms(supporters.event, supporters.starts_ms, events.starts_ms),
            _spreads_ms(supporters.event, supporters.ends_ms, events.ends_ms),
            tallies,
        )
    )


def _spreads_ms(event: np.ndarray, times_ms: np.ndarray, agreed_ms: np.ndarray) -> list[int | None]:
    """Each event's standard deviation. Measured from the agreed time, the squares stay small and exact."""
    known = ~np.isnan(times_ms)
    event, off_ms = event[known], (times_ms - agreed_ms[event])[known]
    count, total, squares = (np.bincount(event, terms, len(agreed_ms)) for terms in (None, off_ms, off_ms**2))
    variances = np.maximum(count * squares - total**2, 0) / np.maximum(count * (count - 1), 1)
    spreads_ms = np.sqrt(variances).round().astype(int).tolist()
    return [ms if people > 1 else None for ms, people in zip(spreads_ms, count.tolist(), strict=True)]
