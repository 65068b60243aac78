"""The moments behind a figure: where two people differ, to be looked at again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.agreement.spells import Meetings, Spells
from engine.agreement.tables import label_title
from engine.agreement.wording import count, duration_text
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
    if not (present := {label: votes[label] for label in labels if label in votes}):
        return []
    group, states = list(present.values()), [*present, None]
    spells = Spells.of(group)
    found = differences(spells, group, tolerance_ms)
    if only:
        is_first, is_second = (np.array([state == wanted for state in states]) for wanted in only)
        found = found.pick(is_first[found.first_state] & is_second[found.second_state])
    found = found.pick(np.lexsort((found.second, found.first, found.ends_ms, found.starts_ms)))
    names = spells.names
    return [
        Moment(video, start_ms, end_ms, (names[first], names[second]), (states[ours], states[theirs]))
        for first, second, ours, theirs, start_ms, end_ms in np.transpose(found).tolist()
    ]


def differences(spells: Spells, group: Sequence[Votes], tolerance_ms: int) -> Meetings:
    """Where two people are in different states, and each point that only one of two people marked."""
    unlike = [met.pick(met.first_state != met.second_state) for met in spells.meetings()]
    points = np.array(list(_lone_points(spells, group, tolerance_ms)), int).reshape(-1, len(Meetings._fields))
    return Meetings(*map(np.concatenate, zip(*unlike, points.T, strict=True)))


def _lone_points(spells: Spells, group: Sequence[Votes], tolerance_ms: int) -> Iterator[tuple[int, ...]]:
    """The points that have no partner among the other person's, as rows of `Meetings`."""
    nothing = len(group)
    for state, votes in enumerate(group):
        if not any(votes.given.points):
            continue
        points_ms = dict(zip(votes.names, votes.given.tracks.points_ms, strict=True))
        seen = spells.seen.as_sets(len(spells.names))
        for first, second in combinations(range(len(seen)), 2):
            if shared := seen[first] & seen[second]:
                ours, theirs = (
                    list(filter(shared.holds, points_ms[spells.names[n]])) for n in (first, second)
                )
                matches = match_times(ours, theirs, tolerance_ms)
                for time_ms in np.delete(ours, [number for number, _ in matches]):
                    yield first, second, state, nothing, time_ms, time_ms
                for time_ms in np.delete(theirs, [number for _, number in matches]):
                    yield first, second, nothing, state, time_ms, time_ms
