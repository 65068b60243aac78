"""A group's consensus: at each instant it is in the state of one of its labels, or in none."""

from collections.abc import Sequence

import numpy as np

from engine.evidence import runs
from engine.intervals import Intervals
from engine.labels.votes import Votes, edges_of

NOTHING = -1
SCRAP_SHARE = 0.2


def decide_jointly(
    claims: Sequence[Intervals], votes: Sequence[Votes], voting: Sequence[np.ndarray | None], fill: bool
) -> list[Intervals]:
    """Each label's time, given what it would claim if it stood alone.

    Where several claim an instant, the one with the most votes wins. With `fill`, so it does where none
    claims it but "nothing" has fewer votes still. Ties go to a state that is under way, and then to the
    label that is furthest below its mean time.
    """
    contest = _Contest(claims, votes, voting)
    contest.award((contest.claimed.sum(axis=0) != 1) & (contest.claimed.any(axis=0) | (fill & contest.busy)))
    contest.keep_ties_whole()
    for label in range(len(claims)):
        contest.absorb_scraps(label)
    return [
        Intervals(contest.edges_ms[runs(contest.states == label)].tolist()) for label in range(len(claims))
    ]


class _Contest:
    """The tables are by label and segment. `states` has each segment's label so far."""

    def __init__(
        self, claims: Sequence[Intervals], votes: Sequence[Votes], voting: Sequence[np.ndarray | None]
    ) -> None:
        claims_ms = [np.array(list(claim), np.int64).ravel() for claim in claims]
        self.edges_ms = edges_of(*(label_votes.edges_ms for label_votes in votes), *claims_ms)
        starts_ms, self.lengths_ms = self.edges_ms[:-1], np.diff(self.edges_ms)
        self.claimed = np.array(
            [claim_ms.searchsorted(starts_ms, "right") % 2 == 1 for claim_ms in claims_ms]
        )
        self.ayes, voters = np.empty((2, *self.claimed.shape), np.float32)
        for label, (label_votes, weights) in enumerate(zip(votes, voting, strict=True)):
            segments = label_votes.edges_ms.searchsorted(starts_ms, "right") - 1
            self.ayes[label], voters[label] = (count[segments] for count in label_votes.count(weights))
        self.has_majority = 2 * self.ayes > voters
        self.leading = self.ayes == self.ayes.max(axis=0)
        self.busy = self.ayes.max(axis=0) > voters.max(axis=0) - self.ayes.sum(axis=0)

        unrivalled = self.claimed & (self.claimed.sum(axis=0) == 1)
        self.states = np.where(unrivalled.any(axis=0), unrivalled.argmax(axis=0), NOTHING)
        self.owed_ms = (self.ayes / np.maximum(voters, 1) - unrivalled) @ self.lengths_ms

    def award(self, open_segments: np.ndarray) -> None:
        for segment in np.flatnonzero(open_segments).tolist():
            claimed = self.claimed[:, segment]
            running = (claimed if claimed.any() else self.leading[:, segment]).nonzero()[0].tolist()
            neighbours = self.states[max(0, segment - 1) : segment + 2].tolist()
            ranks = [
                (self.ayes[label, segment], label in neighbours, self.owed_ms[label]) for label in running
            ]
            self._give(slice(segment, segment + 1), running[ranks.index(max(ranks))])

    def keep_ties_whole(self) -> None:
        """Keep an event whole when people tie on its label.

        A tie between two agreed states is split instead, as it is about their boundary.
        """
        tied = self.busy & (self.leading.sum(axis=0) > 1) & (self.states != NOTHING)
        same_rivals = tied[1:] & tied[:-1] & (self.leading[:, 1:] == self.leading[:, :-1]).all(axis=0)
        for first, last in runs(same_rivals).tolist():
            tie = slice(first, last + 1)
            labels = np.unique(self.states[tie])
            if len(labels) > 1 and not (
                self._is_anchored(first, first - 1) and self._is_anchored(last, last + 1)
            ):
                self._give(tie, NOTHING)
                self._give(tie, labels[self.owed_ms[labels].argmax()])

    def absorb_scraps(self, label: int) -> None:
        """Remove the scrap of a mark that is left over when another label wins most of its time."""
        won, marked = runs(self.states == label), runs((self.ayes[label] > 0) | (self.states == label))
        around = marked[marked[:, 0].searchsorted(won[:, 0], "right") - 1]
        small = np.diff(self.edges_ms[won]) < SCRAP_SHARE * np.diff(self.edges_ms[around])
        for first, stop in won[small.ravel()].tolist():
            if not self.has_majority[label, first:stop].any():
                neighbours = (*self.states[max(0, first - 1) : first], *self.states[stop : stop + 1])
                heirs = (
                    other for other in neighbours if other != NOTHING and self.ayes[other, first:stop].all()
                )
                self._give(slice(first, stop), next(heirs, NOTHING))

    def _is_anchored(self, segment: int, beside: int) -> bool:
        return 0 <= beside < len(self.states) and self.has_majority[self.states[segment], beside]

    def _give(self, segments: slice, label: int) -> None:
        for state, length_ms in zip(self.states[segments], self.lengths_ms[segments], strict=True):
            self.owed_ms[state] += length_ms * (state != NOTHING)
            self.owed_ms[label] -= length_ms * (label != NOTHING)
        self.states[segments] = label
