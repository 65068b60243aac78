"""Many people's marks on a video, merged into one answer."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.intervals import Interval, Intervals
from engine.labels.ballots import Durations
from engine.labels.majority import decide_by_majority
from engine.labels.reliability import Reliability, fit_reliability
from engine.labels.support import Agreed, describe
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
            marked = decide_by_weight(votes, voting, self.reliability)
        else:
            marked = decide_by_majority(votes, voting, self.min_length_ms)
        return Track(marked, votes.where(votes.seen.per_segment(voting) > 0))


@dataclass(frozen=True)
class Consensus:
    """The consensus on one video. Each part is worked out when it is first asked for."""

    votes: Votes
    rule: Rule

    @cached_property
    def track(self) -> Track:
        return self.rule.decide(self.votes)

    @cached_property
    def intervals(self) -> list[Agreed]:
        return describe(list(self.track.marked), self.votes)

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(agreed.as_mark() for agreed in self.intervals)

    def without(self, annotator: str, seen: Intervals) -> Track:
        """The consensus of everyone else, within `seen`.

        Only the votes nearby are decoded again, or a long video would cost its people times its marks.
        """
        marked: list[Interval] = []
        shared: list[Interval] = []
        for stretch in seen:
            nearby, window = self.votes.around(stretch), Intervals([stretch])
            others = self.rule.decide(nearby, without=nearby.numbers.get(annotator))
            marked += others.marked & window
            shared += others.seen & window
        return Track(Intervals(marked), Intervals(shared))

    @cached_property
    def of_others(self) -> dict[str, Track]:
        """For each person, the consensus of everyone else, over the time that both sides saw."""
        return {
            ballot.annotator: self.without(ballot.annotator, ballot.track.seen)
            for ballot in self.votes.ballots
        }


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
    return {video: Consensus(votes, fitted) for video, votes in videos.items()}
