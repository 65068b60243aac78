"""Many people's marks, merged into one answer for each video and label.

merged = merge(viewings, durations, Rule(groups=(("sit", "walk"),)))
merged["park"]["walk"].track
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from engine.intervals import Interval, Intervals
from engine.labels.ballots import Durations, by_label, with_all_durations
from engine.labels.changes import Change, find_changes, split_at
from engine.labels.crowds import is_crowd, leave_each_out
from engine.labels.groups import one_at_a_time
from engine.labels.joint import decide_jointly
from engine.labels.majority import decide_by_majority
from engine.labels.points import Candidate, candidates, decide_points
from engine.labels.reliability import Reliability, VoteSample, fit_reliability, fit_samples
from engine.labels.rule import DEFAULT_RULE, Rule
from engine.labels.support import ConsensusMark, describe, describe_point
from engine.labels.votes import Votes, collect_votes
from engine.labels.weighted import decide_by_weight, heeded_voters
from engine.marks import Track, Viewing

_TIMES = itemgetter(0, 1)
FEW_EDGES = 3000
"""Decoding so many costs little more than decoding a handful."""


class Lean(NamedTuple):
    """How much a person marked, and how much the others did on average, in the `shared_ms` that both saw."""

    own_ms: float
    others_ms: float
    shared_ms: float


@dataclass(frozen=True)
class Consensus:
    """The consensus on one label in one video. Each part is worked out when it is first asked for.

    `allotted` is the label's time as its group decided it.
    """

    votes: Votes
    reliability: Reliability
    rule: Rule
    allotted: Intervals | None = None

    @cached_property
    def track(self) -> Track:
        everyone = self.votes.everyone
        marked = self._marked(self.votes, everyone) if self.allotted is None else self.allotted
        points_ms = tuple(event.time_ms for event in self._kept(self.candidates))
        return Track(marked, self.votes.where(self.votes.count()[1] > 0), points_ms)

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Every point event that anyone marked."""
        return candidates(self.votes, self.votes.everyone, self.rule.tolerance_ms)

    @cached_property
    def agreed(self) -> list[ConsensusMark]:
        """The intervals and points in order of time. Intervals touch where the answers change."""
        points = map(describe_point, self._kept(self.candidates))
        return sorted([*describe(self._pieces, self.votes), *points], key=_TIMES)

    @property
    def finely_cut(self) -> list[ConsensusMark]:
        """As `agreed`, but with a boundary wherever even one person's answers change."""
        pieces = split_at(self._changes, self.track.marked, least_share=0)
        if pieces == self._pieces:
            return self.agreed
        new, gone = sorted({*pieces} - {*self._pieces}), {*self._pieces} - {*pieces}
        kept = (agreed for agreed in self.agreed if _TIMES(agreed) not in gone)
        return sorted([*kept, *describe(new, self.votes)], key=_TIMES)

    def without(self, annotator: str, seen: Intervals) -> Track:
        """The consensus of everyone else on this label alone, within `seen`.

        Only the votes nearby are decoded again, or a long video would cost its people times its marks.
        """
        marked: list[Interval] = []
        shared: list[Interval] = []
        left_out = np.array([self.votes.numbers.get(annotator, -1)])
        at_once = seen and len(self.votes.edges_ms) < FEW_EDGES
        for stretch in [Interval(seen[0].start_ms, seen[-1].end_ms)] if at_once else seen:
            nearby, voting = self.votes.excerpts(self.votes.surroundings(np.array([stretch])), left_out)
            window = seen & Intervals([stretch])
            marked += self._marked(nearby, voting) & window
            shared += nearby.where(nearby.seen.per_segment(voting) > 0) & window
        others = self.candidates and candidates(
            self.votes, self.votes.all_but(annotator), self.rule.tolerance_ms
        )
        points_ms = tuple(event.time_ms for event in self._kept(others) if seen.holds(event.time_ms))
        return Track(Intervals(marked), Intervals(shared), points_ms)

    @cached_property
    def of_others(self) -> dict[str, Track]:
        """For each person, the consensus of everyone else, over the time that both sides saw."""
        if self.rule.name != "majority" and not self.candidates and is_crowd(self.votes, self.reliability):
            return leave_each_out(self.votes, self._marked)
        return {
            ballot.annotator: self.without(ballot.annotator, ballot.track.seen)
            for ballot in self.votes.ballots
        }

    def lean(self, annotator: str, track: Track) -> Lean:
        """How much `track` marks, beside the mean of everyone but `annotator`, who need not be a voter."""
        marked, seen = self.votes.count(self.votes.all_but(annotator))
        own_ms, shared_ms = (sum(self.votes.integrate(seen > 0, time)) for time in (track.marked, track.seen))
        return Lean(own_ms, sum(self.votes.integrate(marked / np.maximum(seen, 1), track.seen)), shared_ms)

    @property
    def leans(self) -> list[Lean]:
        """The `lean` of every ballot, all computed in one pass."""
        votes, (marked, seen) = self.votes, self.votes.count()
        shared_ms, people = votes.lengths_ms * (seen > 1), len(votes.ballots)
        a_vote_ms = shared_ms / np.maximum(seen - 1, 1)
        others_ms = votes.seen.per_person(marked * a_vote_ms, people) - votes.marked.per_person(
            a_vote_ms, people
        )
        sums = (
            votes.marked.per_person(shared_ms, people),
            others_ms,
            votes.seen.per_person(shared_ms, people),
        )
        return list(map(Lean._make, np.transpose(sums).tolist()))

    @cached_property
    def _changes(self) -> list[Change]:
        return find_changes(self.track.marked, self.votes, self.rule.tolerance_ms)

    @cached_property
    def _pieces(self) -> list[Interval]:
        return split_at(self._changes, self.track.marked)

    def _marked(self, votes: Votes, voting: np.ndarray) -> Intervals:
        if voting.sum() == 1:
            marked = votes.where(votes.marked.per_segment(voting) > 0)
        elif not voting[votes.marked.person].any():
            return Intervals()
        elif self.rule.name == "majority":
            marked = decide_by_majority(votes, voting, self.rule.min_length_ms)
        else:
            marked = decide_by_weight(votes, voting, self.reliability)
        return marked.at_least(self.rule.min_length_ms) if self.rule.min_length_ms else marked

    def _kept(self, events: list[Candidate]) -> list[Candidate]:
        return decide_points(events, share_ties=self.rule.name != "majority")


Merged = dict[str, dict[str, Consensus]]
"""By video and label."""


def merge(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    rule: Rule = DEFAULT_RULE,
    reliabilities: Mapping[str, Reliability] | None = None,
) -> Merged:
    """The crowd's consensus on each video and label that it looked for.

    Without `reliabilities`, each label's is fitted on all of these viewings.
    """
    viewings = one_at_a_time(viewings, rule.groups)
    durations = with_all_durations(viewings, durations)
    merged: Merged = defaultdict(dict)
    for label, label_viewings in by_label(viewings).items():
        videos = collect_votes(label_viewings, durations)
        if reliabilities is None:
            reliability = fit_reliability(videos.values())
        else:
            reliability = reliabilities.get(label, Reliability())
        for video, votes in videos.items():
            merged[video][label] = Consensus(votes, reliability, rule)
    for results in merged.values():
        for group in rule.groups:
            results |= _allot({label: results[label] for label in sorted(group) if label in results}, rule)
    return dict(sorted(merged.items()))


def fit_reliabilities(
    batches: Iterable[Iterable[Viewing]], durations: Durations, rule: Rule = DEFAULT_RULE
) -> dict[str, Reliability]:
    """What `merge` would fit, for a study too large to hold at once. A batch holds whole videos."""
    samples: dict[str, dict[str, VoteSample]] = defaultdict(dict)
    for batch in batches:
        for label, label_viewings in by_label(one_at_a_time(batch, rule.groups)).items():
            samples[label] |= {
                video: VoteSample.of(v) for video, v in collect_votes(label_viewings, durations).items()
            }
    return {
        label: fit_samples([of_video[video] for video in sorted(of_video)])
        for label, of_video in samples.items()
        if of_video
    }


def _allot(members: Mapping[str, Consensus], rule: Rule) -> dict[str, Consensus]:
    """Share out one video's time among a group's labels."""
    running = {label: result for label, result in members.items() if len(result.votes.marked.person)}
    if len(running) < 2:
        return {}
    weighted = rule.name != "majority"
    shares = decide_jointly(
        [result.track.marked for result in running.values()],
        [result.votes for result in running.values()],
        [
            heeded_voters(result.votes, result.votes.everyone, result.reliability)
            if weighted
            else result.votes.everyone
            for result in running.values()
        ],
        fill=weighted,
    )
    return {
        label: replace(result, allotted=share.at_least(rule.min_length_ms))
        for (label, result), share in zip(running.items(), shares, strict=True)
    }


def bias(leans: Iterable[Lean]) -> float | None:
    """The share of time that the person marked, less the mean share of the others. None if nobody did."""
    own_ms, others_ms, shared_ms = map(sum, zip(Lean(0, 0, 0), *leans, strict=True))
    return (own_ms - others_ms) / shared_ms if own_ms or others_ms else None
