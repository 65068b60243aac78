"""The default consensus rule. It has no constant in seconds, so it treats blinks and naps alike.

1. Votes, weighted by reliability, find the core of each event.
2. Each core widens to the median boundaries of those who marked it.
3. In a panel, what the votes leave open is settled so that the consensus comes as near as it can to the
   people's mean time. Otherwise every tie would fall the same way.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from engine.evidence import runs
from engine.interval_rows import APART_MS, IntervalRows
from engine.intervals import Interval, Intervals
from engine.labels.boundaries import widen
from engine.labels.reliability import Reliability
from engine.labels.votes import Votes

KEEP_ODDS = 1 / 2
"""People overlook the same hard cases, which the model takes for independent votes against them."""
LARGEST_PANEL, LARGEST_TEAM = 4, 8
"""A panel is the few people on one stretch, or a whole study's team of coders. Others are a crowd."""
BLANKET_SHARE = 0.95
"""Whoever marks this much, where the others leave a third unmarked, has not said where anything is."""

Count = tuple[np.ndarray, np.ndarray]
"""For each segment, how many of the heeded people marked it, and how many saw it."""


def decide_by_weight(votes: Votes, reliability: Reliability) -> IntervalRows:
    """The marked time of each of the votes' parts. No part has any effect on another."""
    heeded = heeded_voters(votes, reliability)
    count = _, voters = votes.count(heeded)
    in_panel = (votes.count()[1] <= _largest_panel(reliability)) & (voters > 0)
    kept, undecided = _vote(votes, heeded, count, in_panel, reliability)

    cores = runs(kept)
    cores_ms = votes.edges_ms[cores]
    growth_ms = widen(cores_ms, votes, heeded) - cores_ms
    # Against a majority, a mark that someone forgot to end must not drag the event along.
    outvoted = voters[cores[:, 0]] > 2
    reach_ms = cores_ms[outvoted, 1:] - cores_ms[outvoted, :1]
    growth_ms[outvoted] = growth_ms[outvoted].clip(-reach_ms, reach_ms)
    if not in_panel.any():
        return _as_rows(cores_ms + growth_ms)

    panels, rationed = _Panels(votes, heeded, count, in_panel, kept), in_panel[cores[:, 0]]
    growth_ms[rationed] = panels.ration(growth_ms[rationed], cores_ms[rationed])
    events_ms = cores_ms + growth_ms
    return _as_rows(panels.settle(events_ms, undecided) if undecided.any() else events_ms)


def _as_rows(times_ms: np.ndarray) -> IntervalRows:
    return IntervalRows.from_line(*times_ms.T).united()


class _Panels:
    """Keeps the marked time of the segments `in_panel` near the people's mean, in each part."""

    def __init__(
        self, votes: Votes, heeded: np.ndarray, count: Count, in_panel: np.ndarray, kept: np.ndarray
    ) -> None:
        self.votes, self.heeded, self.in_panel, self.kept = votes, heeded, in_panel, kept
        ayes, self.voters = count
        self.mean_ms = self._time_by_part_ms(ayes / np.maximum(self.voters, 1))

    def ration(self, growth_ms: np.ndarray, cores_ms: np.ndarray) -> np.ndarray:
        """The cores may only grow by as much as they lack of the mean time."""
        spare_ms = np.maximum(0, self.mean_ms - self._time_by_part_ms(self.kept))
        part = cores_ms[:, :1] // APART_MS
        asked_ms = np.bincount(part[:, 0], np.abs(growth_ms).sum(axis=1), len(spare_ms)).clip(1)
        return growth_ms * np.minimum(spare_ms, asked_ms)[part] / asked_ms[part]

    def settle(self, events_ms: np.ndarray, undecided: np.ndarray) -> np.ndarray:
        """The events, with some of the undecided pauses closed and some of the undecided events added."""
        votes, rest, beside = self.votes, runs(undecided), np.concatenate(([False], self.kept, [False]))
        follows, precedes = beside[rest[:, 0]], beside[rest[:, 1] + 1]
        pauses_ms = votes.edges_ms[rest[follows & precedes & (self.voters[rest[:, 0]] == 2)]]
        marked = _settle_pauses(Intervals(events_ms.tolist()), pauses_ms.tolist())

        parts = np.array([start_ms // APART_MS for start_ms, _ in marked], int)
        spare_ms = self.mean_ms - np.bincount(
            parts, votes.integrate(self.in_panel, marked), len(self.mean_ms)
        )
        lone_ms = votes.edges_ms[rest[~follows & ~precedes]]
        lone, widened = Intervals(lone_ms.tolist()), Intervals(widen(lone_ms, votes, self.heeded).tolist())
        added = (
            event
            for part, wished in _by_part(event for event in widened if not marked.overlapping(event))
            for event in _settle_events(wished, round(spare_ms[part]))
            if lone.overlapping(event)
        )
        return np.array([*marked, *added], np.int64).reshape(-1, 2)

    def _time_by_part_ms(self, shares: np.ndarray) -> np.ndarray:
        part = self.votes.edges_ms[:-1] // APART_MS
        return np.bincount(part, self.in_panel * shares * self.votes.lengths_ms)


def _largest_panel(reliability: Reliability) -> int:
    return LARGEST_TEAM if 0 < len(reliability.people) <= LARGEST_TEAM else LARGEST_PANEL


def _vote(
    votes: Votes, heeded: np.ndarray, count: Count, in_panel: np.ndarray, reliability: Reliability
) -> tuple[np.ndarray, np.ndarray]:
    """The segments that are kept, and those that are likely but lack a panel's majority."""
    (marked, seen), (ayes, voters) = votes.count(), count
    weights = reliability.weights(votes)
    likely = reliability.log_odds(votes, weights) > np.log(KEEP_ODDS)
    likely = (likely & ((ayes > 0) | (voters == 0))) | ((ayes == 1) & (voters == 2))
    undecided = in_panel & likely & (2 * ayes <= voters)
    if undecided.any():
        trust = heeded * weights[0]
        undecided &= (2 * ayes == voters) | (
            2 * votes.marked.per_segment(trust) <= votes.seen.per_segment(trust)
        )
    # Whatever the weights, what everyone marks is in, and one person of three makes no event.
    unanimous = (marked == seen) | ((ayes == voters) & (voters > 0))
    possible = (marked > 1) | ((marked == 1) & (seen < 3))
    return possible & (unanimous | (likely & ~undecided)), possible & undecided


def heeded_voters(votes: Votes, reliability: Reliability) -> np.ndarray:
    """1 for each person whose marks say something about the video, or for all in a part if nobody's do."""
    people, (marked, seen) = len(votes.name_of), votes.count()
    own_marked_ms, own_seen_ms = votes.time_by_person_ms()
    blanket = own_marked_ms >= BLANKET_SHARE * own_seen_ms
    if blanket.any():
        others_marked_ms = votes.time_by_person_ms(marked)[1] - own_marked_ms
        blanket &= 3 * others_marked_ms < 2 * (votes.time_by_person_ms(seen)[1] - own_seen_ms)
    elif not reliability.blind:
        return np.ones(people)
    blind = np.fromiter(map(set(reliability.blind).__contains__, votes.names), bool)[votes.name_of]
    heeded = np.ones(people)
    for stricter in (~blanket, ~blanket & ~blind):
        leaves_anyone = np.bincount(votes.part_of, stricter) > 0
        heeded = np.where(leaves_anyone[votes.part_of], stricter, heeded)
    return heeded


def _settle_pauses(marked: Intervals, pauses_ms: list[list[int]]) -> Intervals:
    """Decide the pauses that only one of two people saw.

    The shorter ones are closed, up to half of their total time.
    """
    pauses = Intervals(pause for pause in map(Interval._make, pauses_ms) if Intervals([pause]) - marked)
    closed: list[Interval] = []
    for _, wished in _by_part(pauses):
        budget_ms = sum(pause.length_ms for pause in wished) // 2
        taken, skipped, left_ms = _afford(sorted(wished, key=lambda pause: pause.length_ms), budget_ms)
        closed += taken
        if skipped:
            start_ms, end_ms = skipped[0]
            closed += [Interval(start_ms, start_ms + left_ms // 2), Interval(end_ms - left_ms // 2, end_ms)]
    return (marked - pauses) | Intervals(closed) if pauses else marked


def _settle_events(events: list[Interval], spare_ms: int) -> list[Interval]:
    """Of the events that lack a majority, the longer are kept, and one is shortened if much is left."""
    kept, skipped, left_ms = _afford(sorted(events, key=lambda event: -event.length_ms), spare_ms)
    if skipped and 4 * left_ms >= skipped[-1].length_ms:
        start_ms = skipped[-1].start_ms + (skipped[-1].length_ms - left_ms) // 2
        kept.append(Interval(start_ms, start_ms + left_ms))
    return kept


def _by_part(in_order: Iterable[Interval]) -> Iterator[tuple[int, list[Interval]]]:
    for part, stretches in groupby(in_order, lambda stretch: stretch.start_ms // APART_MS):
        yield part, list(stretches)


def _afford(wishes: Iterable[Interval], budget_ms: int) -> tuple[list[Interval], list[Interval], int]:
    """Take items in turn while they fit the budget.

    Returns those taken, those left, and the remaining budget.
    """
    taken, skipped = [], []
    for wish in wishes:
        if wish.length_ms <= budget_ms:
            taken.append(wish)
            budget_ms -= wish.length_ms
        else:
            skipped.append(wish)
    return taken, skipped, budget_ms
