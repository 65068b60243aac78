"""The moments behind a figure: where two people differ, to be looked at again."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from operator import and_, attrgetter
from typing import NamedTuple

import numpy as np

from engine.agreement.tables import label_title
from engine.agreement.wording import count, duration_text
from engine.interval_rows import IntervalRows
from engine.intervals import Intervals
from engine.labels.ballots import Ballot
from engine.labels.votes import Votes
from engine.marks import Group, Track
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


class Differences(NamedTuple):
    """Two people's moments as arrays: a (start, end) row for each, and a row of the two labels `given`."""

    annotators: tuple[str, str]
    times_ms: np.ndarray
    given: np.ndarray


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
    video: str,
    votes: Mapping[str, Votes],
    labels: Group,
    tolerance_ms: int = TOLERANCE_MS,
    only: Sequence[str | None] = (),
) -> list[Moment]:
    """For one label or one group, every stretch and point on which two people differ, in order of time.

    Those with the same `annotators` are a cell of the matrix of coders, and those with the same `labels`
    are a cell of the confusion matrix. `only` names the two labels of one such cell.
    """
    moments = []
    for pair, times_ms, given in differences(votes, labels, tolerance_ms):
        wanted = (given == only).all(axis=1) if only else slice(None)
        moments += [
            Moment(video, start_ms, end_ms, pair, (ours, theirs))
            for start_ms, end_ms, ours, theirs in np.hstack((times_ms[wanted], given[wanted])).tolist()
        ]
    return sorted(moments, key=attrgetter("start_ms", "end_ms", "annotators"))


def differences(votes: Mapping[str, Votes], labels: Group, tolerance_ms: int) -> Iterator[Differences]:
    """For every two people who looked for all of these labels, over the time that both saw."""
    present = {label: votes[label] for label in labels if label in votes}
    people = {
        name: _Coding.of(ballots)
        for name, ballots in ballots_by_person(present).items()
        if len(ballots) == len(present)
    }
    for pair in combinations(sorted(people), 2):
        first, second = people[pair[0]], people[pair[1]]
        shared = first.seen & second.seen
        yield Differences(pair, *_unlike_states(first, second, shared))
        for label in present:
            ours, theirs = first.ballots[label].track, second.ballots[label].track
            if ours.points_ms or theirs.points_ms:
                lone = _lone_points(ours.within(shared), theirs.within(shared), label, tolerance_ms)
                yield Differences(pair, *lone)


def ballots_by_person(votes: Mapping[str, Votes]) -> dict[str, dict[str, Ballot]]:
    found: dict[str, dict[str, Ballot]] = {}
    for label, label_votes in votes.items():
        for ballot in label_votes.ballots:
            found.setdefault(ballot.annotator, {})[label] = ballot
    return found


def seen_in_all(ballots: Iterable[Ballot]) -> Intervals:
    return reduce(and_, {ballot.track.seen for ballot in ballots})


class _Coding(NamedTuple):
    """One person's video from start to end, in `stretches` that each have one of the `labels`, or None."""

    ballots: Mapping[str, Ballot]
    seen: Intervals
    stretches: IntervalRows
    labels: np.ndarray

    @classmethod
    def of(cls, ballots: Mapping[str, Ballot]) -> "_Coding":
        seen = seen_in_all(ballots.values())
        marked = IntervalRows.of([ballot.track.marked for ballot in ballots.values()])
        gaps_ms = _gaps_ms(marked.times_ms, seen[-1].end_ms if seen else 0)
        times_ms = np.vstack((marked.times_ms, gaps_ms))
        labels = np.append(np.array(list(ballots), object)[marked.owner], [None] * len(gaps_ms))
        order = times_ms[:, 0].argsort(kind="stable")
        return cls(ballots, seen, IntervalRows(np.zeros_like(order), times_ms[order]), labels[order])


def _gaps_ms(times_ms: np.ndarray, end_ms: int) -> np.ndarray:
    """The stretches that no (start, end) row covers. The last one runs to `end_ms`."""
    starts_ms, ends_ms = np.sort(times_ms, axis=0).T
    gaps_ms = np.column_stack((np.append(0, ends_ms), np.append(starts_ms, end_ms)))
    return gaps_ms[gaps_ms[:, 0] < gaps_ms[:, 1]]


def _unlike_states(first: _Coding, second: _Coding, shared: Intervals) -> tuple[np.ndarray, np.ndarray]:
    ours, theirs, overlaps = first.stretches.crossings(second.stretches)
    seen, _, stretches = overlaps.crossings(IntervalRows.of([shared]))
    given = np.column_stack((first.labels[ours[seen]], second.labels[theirs[seen]]))
    differ = given[:, 0] != given[:, 1]
    return stretches.times_ms[differ], given[differ]


def _lone_points(ours: Track, theirs: Track, label: str, tolerance_ms: int) -> tuple[np.ndarray, np.ndarray]:
    """The points that have no partner among the other person's."""
    matches = match_times(ours.points_ms, theirs.points_ms, tolerance_ms)
    only_ours = np.delete(ours.points_ms, [number for number, _ in matches])
    only_theirs = np.delete(theirs.points_ms, [number for _, number in matches])
    times_ms = np.append(only_ours, only_theirs).astype(int)
    given = np.array([(label, None), (None, label)]).repeat([len(only_ours), len(only_theirs)], axis=0)
    return np.column_stack((times_ms, times_ms)), given
