"""The moments behind a figure: where two people differ, to be looked at again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from operator import itemgetter
from typing import NamedTuple

from engine.agreement.tables import label_title
from engine.agreement.wording import count, duration_text
from engine.interval_rows import IntervalRows
from engine.intervals import Interval, Intervals
from engine.labels.ballots import Ballot
from engine.labels.votes import Votes
from engine.marks import Group
from engine.metrics import TOLERANCE_MS, match_times


class Moment(NamedTuple):
    """Two people in order of name, and the label that each gave, or None. A point has equal times."""

    video: str
    start_ms: int
    end_ms: int
    annotators: tuple[str, str]
    labels: tuple[str | None, str | None]

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms


def total_ms(moments: Sequence[Moment]) -> int:
    return sum(moment.length_ms for moment in moments)


def amount_text(moments: Sequence[Moment]) -> str:
    if not moments:
        return "nothing"
    return duration_text(total_ms(moments) / 1000) if total_ms(moments) else count(len(moments), "point")


def who_said_what(
    moment: Moment, person: Callable[[str], str] = str, title: Callable[[str], str] = label_title
) -> str:
    said = ("nothing" if label is None else title(label) for label in moment.labels)
    return "; ".join(f"{person(name)}: {label}" for name, label in zip(moment.annotators, said, strict=True))


def disagreements(
    video: str, votes: Mapping[str, Votes], labels: Group, tolerance_ms: int = TOLERANCE_MS
) -> list[Moment]:
    """For one label or one group, every stretch and point on which two people differ, in order of time.

    Those with the same `annotators` are a cell of the matrix of coders, and those with the same `labels`
    are a cell of the confusion matrix.
    """
    present = {label: votes[label] for label in labels if label in votes}
    by_person = ballots_by_person(present)
    people = sorted(name for name, ballots in by_person.items() if len(ballots) == len(present))
    moments = [
        Moment(video, *stretch, pair, given)
        for pair in combinations(people, 2)
        for stretch, given in _differences(by_person[pair[0]], by_person[pair[1]], tolerance_ms)
    ]
    return sorted(moments, key=lambda moment: moment[:4])


def ballots_by_person(votes: Mapping[str, Votes]) -> dict[str, dict[str, Ballot]]:
    found: dict[str, dict[str, Ballot]] = {}
    for label, label_votes in votes.items():
        for ballot in label_votes.ballots:
            found.setdefault(ballot.annotator, {})[label] = ballot
    return found


def _differences(
    first: Mapping[str, Ballot], second: Mapping[str, Ballot], tolerance_ms: int
) -> Iterator[tuple[Interval, tuple[str | None, str | None]]]:
    shared, *rest = (ballot.track.seen for person in (first, second) for ballot in person.values())
    for seen in rest:
        shared &= seen
    ours, theirs = _states(first, shared), _states(second, shared)
    our_rows, their_rows, both = _in_order(ours).crossings(_in_order(theirs))
    for our_row, their_row, stretch in zip(our_rows, their_rows, both.times_ms.tolist(), strict=True):
        if (given := (ours[our_row][1], theirs[their_row][1]))[0] != given[1]:
            yield Interval(*stretch), given
    for label in first:
        points_ms = [person[label].track.within(shared).points_ms for person in (first, second)]
        pairs = match_times(points_ms[0], points_ms[1], tolerance_ms)
        for side, given in enumerate(((label, None), (None, label))):
            matched = {pair[side] for pair in pairs}
            yield from ((Interval(ms, ms), given) for n, ms in enumerate(points_ms[side]) if n not in matched)


def _states(ballots: Mapping[str, Ballot], shared: Intervals) -> list[tuple[Interval, str | None]]:
    """The shared time from start to end, in stretches that have one label or None."""
    marked = [
        (stretch, label) for label, ballot in ballots.items() for stretch in ballot.track.marked & shared
    ]
    unmarked = shared - Intervals(stretch for stretch, _ in marked)
    return sorted([*marked, *((stretch, None) for stretch in unmarked)], key=itemgetter(0))


def _in_order(states: Sequence[tuple[Interval, str | None]]) -> IntervalRows:
    return IntervalRows.of([[stretch for stretch, _ in states]])
