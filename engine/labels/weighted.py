"""The default consensus rule. It has no constant in seconds, so it treats blinks and naps alike.

1. Votes, weighted by reliability, find the core of each event.
2. Each core widens to the median boundaries of those who marked it.
3. In a panel, what the votes leave open is settled so that the consensus comes as near as it can to the
   people's mean time. Otherwise every tie would fall the same way.
"""

from collections.abc import Iterable

import numpy as np

from engine.evidence import runs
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


def decide_by_weight(votes: Votes, voting: np.ndarray, reliability: Reliability) -> Intervals:
    heeded = heeded_voters(votes, voting, reliability)
    ayes, voters = votes.count(heeded)
    in_panel = (votes.count(voting)[1] <= largest_panel(reliability)) & (voters > 0)
    kept, undecided = _vote(votes, voting, heeded, in_panel, reliability)

    cores = runs(kept)
    cores_ms = votes.edges_ms[cores]
    growth_ms = widen(cores_ms, votes, heeded) - cores_ms
    # Against a majority, a mark that someone forgot to end must not drag the event along.
    outvoted = voters[cores[:, 0]] > 2
    reach_ms = cores_ms[outvoted, 1:] - cores_ms[outvoted, :1]
    growth_ms[outvoted] = growth_ms[outvoted].clip(-reach_ms, reach_ms)

    mean_ms = (in_panel * ayes / np.maximum(voters, 1)) @ votes.lengths_ms
    spare_ms, panels = max(0, mean_ms - (in_panel & kept) @ votes.lengths_ms), in_panel[cores[:, 0]]
    if (asked_ms := np.abs(growth_ms[panels]).sum()) > spare_ms:
        growth_ms[panels] = growth_ms[panels] * spare_ms / asked_ms
    result = Intervals((cores_ms + growth_ms).tolist())
    if not undecided.any():
        return result

    rest, beside = runs(undecided), np.concatenate(([False], kept, [False]))
    follows, precedes = beside[rest[:, 0]], beside[rest[:, 1] + 1]
    result = _settle_gaps(
        result, votes.edges_ms[rest[follows & precedes & (voters[rest[:, 0]] == 2)]].tolist()
    )
    apart_ms = votes.edges_ms[rest[~follows & ~precedes]]
    events = [
        widened
        for widened in Intervals(widen(apart_ms, votes, heeded).tolist())
        if not result.overlapping(widened)
    ]
    spare_ms = round(mean_ms - sum(votes.integrate(in_panel, result)))
    return result | _settle_events(events, Intervals(apart_ms.tolist()), spare_ms)


def largest_panel(reliability: Reliability) -> int:
    """Where more than this many vote, the rule looks no further than the nearest time that nobody marked."""
    return LARGEST_TEAM if 0 < len(reliability.people) <= LARGEST_TEAM else LARGEST_PANEL


def _vote(
    votes: Votes, voting: np.ndarray, heeded: np.ndarray, in_panel: np.ndarray, reliability: Reliability
) -> tuple[np.ndarray, np.ndarray]:
    """The segments that are kept, and those that are likely but lack a panel's majority."""
    (marked, seen), (ayes, voters) = votes.count(voting), votes.count(heeded)
    weights = reliability.weights(votes)
    likely = reliability.log_odds(votes, voting * weights) > np.log(KEEP_ODDS)
    likely = (likely & ((ayes > 0) | (voters == 0))) | ((ayes == 1) & (voters == 2))
    trust = heeded * weights[0]
    outweighed = (2 * ayes < voters) & (2 * votes.marked.per_segment(trust) <= votes.seen.per_segment(trust))
    undecided = in_panel & likely & ((2 * ayes == voters) | outweighed)
    # Whatever the weights, what everyone marks is in, and one person of three makes no event.
    unanimous = (marked == seen) | ((ayes == voters) & (voters > 0))
    possible = (marked > 1) | ((marked == 1) & (seen < 3))
    return possible & (unanimous | (likely & ~undecided)), possible & undecided


def heeded_voters(votes: Votes, voting: np.ndarray, reliability: Reliability) -> np.ndarray:
    """The voters whose marks carry information about the video, or all of `voting` if nobody's do."""
    people, (marked, seen) = len(voting), votes.count(voting)
    own_marked_ms, own_seen_ms = (
        spans.per_person(votes.lengths_ms, people) for spans in (votes.marked, votes.seen)
    )
    blanket = own_marked_ms >= BLANKET_SHARE * own_seen_ms
    if not blanket.any() and not reliability.blind:
        return voting
    others_marked_ms = votes.seen.per_person(marked * votes.lengths_ms, people) - own_marked_ms
    others_seen_ms = votes.seen.per_person(seen * votes.lengths_ms, people) - own_seen_ms
    blanket &= 3 * others_marked_ms < 2 * others_seen_ms
    blind = np.array([ballot.annotator in reliability.blind for ballot in votes.ballots], bool)
    return next(
        (heeded for heeded in (voting * ~(blanket | blind), voting * ~blanket) if heeded.any()), voting
    )


def _settle_gaps(marked: Intervals, gaps_ms: list[list[int]]) -> Intervals:
    """Decide the pauses that only one of two people saw.

    The shorter ones are closed, up to half of their total time.
    """
    gaps = Intervals(gap for gap in map(Interval._make, gaps_ms) if Intervals([gap]) - marked)
    closed, skipped, left_ms = _afford(sorted(gaps, key=lambda gap: gap.length_ms), gaps.total_ms // 2)
    if skipped:
        start_ms, end_ms = skipped[0]
        closed += [Interval(start_ms, start_ms + left_ms // 2), Interval(end_ms - left_ms // 2, end_ms)]
    return (marked - gaps) | Intervals(closed)


def _settle_events(events: list[Interval], cores: Intervals, spare_ms: int) -> Intervals:
    """Of the events that lack a majority, the longer are kept, and one is shortened if much is left."""
    kept, skipped, left_ms = _afford(sorted(events, key=lambda event: -event.length_ms), spare_ms)
    if skipped and 4 * left_ms >= skipped[-1].length_ms:
        start_ms = skipped[-1].start_ms + (skipped[-1].length_ms - left_ms) // 2
        kept.append(Interval(start_ms, start_ms + left_ms))
    return Intervals(event for event in kept if cores.overlapping(event))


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
