"""Many people's marks, merged into one answer for each video and label.

merged = merge(viewings, durations, Rule(groups=(("sit", "walk"),)))
merged["park"]["walk"].track
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from engine.interval_rows import IntervalRows
from engine.intervals import Interval, Intervals
from engine.labels.changes import Change, find_changes, split_at
from engine.labels.excerpts import decide_without
from engine.labels.groups import one_at_a_time
from engine.labels.joint import decide_jointly
from engine.labels.majority import decide_by_majority
from engine.labels.points import Candidate, candidates, decide_points
from engine.labels.reliability import Reliability, VoteSample, fit_samples
from engine.labels.rule import DEFAULT_RULE, Rule
from engine.labels.support import ConsensusMark, describe, describe_points
from engine.labels.votes import Votes, collect_votes
from engine.labels.weighted import decide_by_weight, heeded_voters
from engine.marks import Durations, Track, Viewing
from engine.track_rows import TrackRows

_TIMES = itemgetter(0, 1)


class Lean(NamedTuple):
    """How much a person marked, and how much the others did on average, in the `shared_ms` that both saw."""

    own_ms: float
    others_ms: float
    shared_ms: float

    @property
    def bias(self) -> float | None:
        """The share of time that the person marked, less the mean share of the others. None if nobody did."""
        return (self.own_ms - self.others_ms) / self.shared_ms if self.own_ms or self.others_ms else None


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
        marked = self._decide(self.votes).as_sets(1)[0] if self.allotted is None else self.allotted
        points_ms = tuple(event.time_ms for event in self._kept(self.candidates))
        return Track(marked, self.votes.where(self.votes.count()[1] > 0), points_ms)

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Every point event that anyone marked."""
        return candidates(self.votes, self.rule.tolerance_ms)

    @cached_property
    def agreed(self) -> list[ConsensusMark]:
        """The intervals and points in order of time. Intervals touch where the answers change."""
        points = describe_points(self._kept(self.candidates))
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

    def without(self, names: Sequence[str], seen: IntervalRows) -> TrackRows:
        """For each name, the others' consensus on this label alone, within that name's set of `seen`.

        Only the votes nearby are decided again, or a long video would cost its people times its marks.
        """
        left_out = np.array([self.votes.numbers.get(name, -1) for name in names])
        marked, shared = (
            decide_without(self.votes, seen, left_out, self._decide) if len(seen.owner) else (seen, seen)
        )
        points_ms: list[tuple[int, ...]] = [()] * len(names)
        for index, time in enumerate(seen.as_sets(len(names)) if self.candidates else ()):
            kept = self._kept(candidates(self.votes, self.rule.tolerance_ms, names[index]))
            points_ms[index] = tuple(event.time_ms for event in kept if time.holds(event.time_ms))
        return TrackRows(marked, shared, points_ms)

    @cached_property
    def of_others(self) -> TrackRows:
        """For each voter, the consensus of everyone else, over the time that both sides saw."""
        return self.without(self.votes.names, self.votes.given.tracks.seen)

    def lean(self, annotator: str, track: Track) -> Lean:
        """How much `track` marks, beside the mean of everyone but `annotator`, who need not be a voter."""
        marked, seen = self.votes.count(self.votes.all_but(annotator))
        sums = (seen > 0, track.marked), (marked / np.maximum(seen, 1), track.seen), (seen > 0, track.seen)
        return Lean(*(float(self.votes.integrate(values, time).sum()) for values, time in sums))

    @property
    def leans(self) -> np.ndarray:
        """A row with the `lean` of each voter, all computed in one pass."""
        votes, (marked, seen) = self.votes, self.votes.count()
        a_vote = (seen > 1) / np.maximum(seen - 1, 1)
        others_ms = votes.time_by_person_ms(marked * a_vote)[1] - votes.time_by_person_ms(a_vote)[0]
        own_ms, shared_ms = votes.time_by_person_ms(seen > 1)
        return np.transpose((own_ms, others_ms, shared_ms))

    @cached_property
    def _changes(self) -> list[Change]:
        return find_changes(self.track.marked, self.votes, self.rule.tolerance_ms)

    @cached_property
    def _pieces(self) -> list[Interval]:
        return split_at(self._changes, self.track.marked)

    def _decide(self, votes: Votes) -> IntervalRows:
        """The marked time in each part of the votes."""
        if not len(votes.marked.person) or np.bincount(votes.part_of).max() == 1:
            marked = votes.where_in_parts(votes.count()[0] > 0)  # there is nothing to weigh
        elif self.rule.name == "majority":
            marked = decide_by_majority(votes, self.rule.min_length_ms)
        else:
            marked = decide_by_weight(votes, self.reliability)
        return marked.pick(marked.lengths_ms >= self.rule.min_length_ms)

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
    votes = collect_votes(one_at_a_time(viewings, rule.groups), durations)
    if reliabilities is None:
        reliabilities = _fit([votes])
    merged: Merged = {}
    for video, labels in votes.items():
        results = merged[video] = {
            label: Consensus(label_votes, reliabilities.get(label, Reliability()), rule)
            for label, label_votes in labels.items()
        }
        for group in rule.groups:
            results |= _allot({label: results[label] for label in sorted(group) if label in results}, rule)
    return merged


def fit_reliabilities(
    batches: Iterable[Iterable[Viewing]], durations: Durations, rule: Rule = DEFAULT_RULE
) -> dict[str, Reliability]:
    """What `merge` would fit, for a study too large to hold at once. A batch holds whole videos."""
    return _fit(collect_votes(one_at_a_time(batch, rule.groups), durations) for batch in batches)


def _fit(batches: Iterable[Mapping[str, Mapping[str, Votes]]]) -> dict[str, Reliability]:
    samples: dict[str, dict[str, VoteSample]] = defaultdict(dict)
    for batch in batches:
        for video, labels in batch.items():
            for label, votes in labels.items():
                samples[label][video] = VoteSample.of(votes)
    return {
        label: fit_samples([of_video[video] for video in sorted(of_video)])
        for label, of_video in samples.items()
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
            heeded_voters(result.votes, result.reliability) if weighted else None
            for result in running.values()
        ],
        fill=weighted,
    )
    return {
        label: replace(result, allotted=share.at_least(rule.min_length_ms))
        for (label, result), share in zip(running.items(), shares, strict=True)
    }
