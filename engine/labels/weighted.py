"""The default consensus rule. It has no constant in seconds, so it treats blinks and naps alike.

1. Votes, weighted by reliability, find the core of each event.
2. Each core widens to the median boundaries of those who marked it.
3. In a panel of up to four, what the votes leave open is settled so that the consensus comes as near as
   it can to the people's mean time. Otherwise every tie would fall the same way.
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
LARGEST_PANEL = 4
BLANKET_SHARE = 0.95
"""Whoever marks this much, where the others leave a third unmarked, has not said where anything is."""


def decide_by_weight(votes: Votes, voting: np.ndarray, reliability: Reliability) -> Intervals:
    marked, seen = votes.count(voting)
    heeded = heeded_voters(votes, voting, reliability)
    ayes, voters = votes.count(heeded)
    in_panel = (seen <= LARGEST_PANEL) & (voters > 0)
    likely = reliability.log_odds(votes, voting) > np.log(KEEP_ODDS)
    # Whatever the weights, what everyone marks is in, and one person of three makes no event.
    possible = (marked > 1) | ((marked == 1) & (seen < 3))
    unanimous = (marked == seen) | ((ayes == voters) & (voters > 0))
    tied = possible & in_panel & (2 * ayes == voters) & (likely | (voters == 2))
    kept = possible & (unanimous | (likely & ~tied & ((ayes > 0) | (voters == 0))))

    cores = runs(kept)
    cores_ms = votes.edges_ms[cores]
    growth_ms = widen(cores_ms, votes, heeded) - cores_ms
    # Against a majority, a mark that someone forgot to end must not drag the event along.
    outvoted = voters[cores[:, 0]] > 2
    reach_ms = np.diff(cores_ms[outvoted])
    growth_ms[outvoted] = np.clip(growth_ms[outvoted], -reach_ms, reach_ms)
    if not in_panel.any():
        return Intervals((cores_ms + growth_ms).tolist())

    mean_ms = (in_panel * ayes / np.maximum(voters, 1)) @ votes.lengths_ms
    spare_ms = mean_ms - (in_panel & kept) @ votes.lengths_ms
    theirs = in_panel[cores[:, 0]]
    if (asked_ms := np.abs(growth_ms[theirs]).sum()) > max(spare_ms, 0):
        growth_ms[theirs] = growth_ms[theirs] * max(spare_ms, 0) / asked_ms
    result = Intervals((cores_ms + growth_ms).tolist())
    if not tied.any():
        return result

    ties, beside = runs(tied), np.concatenate(([False], kept, [False]))
    follows, precedes = beside[ties[:, 0]], beside[ties[:, 1] + 1]
    result = _settle_gaps(result, votes.edges_ms[ties[follows & precedes]].tolist())
    events = Intervals(widen(votes.edges_ms[ties[~follows & ~precedes]], votes, heeded).tolist())
    return result | _settle_events(events - result, round(mean_ms - sum(votes.integrate(in_panel, result))))


def heeded_voters(votes: Votes, voting: np.ndarray, reliability: Reliability) -> np.ndarray:
    """Those `voting` whose marks say something about the video, or all of them if nobody's do."""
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
    blind = np.array([name in reliability.blind for name in votes.numbers], bool)
    return next(
        (heeded for heeded in (voting * ~(blanket | blind), voting * ~blanket) if heeded.any()), voting
    )


def _settle_gaps(marked: Intervals, gaps_ms: list[list[int]]) -> Intervals:
    """Half of the people saw a pause, and half did not. The shorter pauses close, up to half of the time."""
    gaps = Intervals(gap for gap in map(Interval._make, gaps_ms) if Intervals([gap]) - marked)
    closed, skipped, left_ms = _afford(sorted(gaps, key=lambda gap: gap.length_ms), gaps.total_ms // 2)
    if skipped:
        start_ms, end_ms = skipped[0]
        closed += [Interval(start_ms, start_ms + left_ms // 2), Interval(end_ms - left_ms // 2, end_ms)]
    return (marked - gaps) | Intervals(closed)


def _settle_events(events: Intervals, spare_ms: int) -> Intervals:
    """Half of the people saw an event. The longer ones are kept, and one is shortened if much is left."""
    kept, skipped, left_ms = _afford(sorted(events, key=lambda event: -event.length_ms), spare_ms)
    if skipped and 4 * left_ms >= skipped[-1].length_ms:
        start_ms = skipped[-1].start_ms + (skipped[-1].length_ms - left_ms) // 2
        kept.append(Interval(start_ms, start_ms + left_ms))
    return Intervals(kept)


def _afford(wishes: Iterable[Interval], budget_ms: int) -> tuple[list[Interval], list[Interval], int]:
    """Those that fit the budget when their turn comes, those that do not, and what is left of it."""
    taken, skipped = [], []
    for wish in wishes:
        if wish.length_ms <= budget_ms:
            taken.append(wish)
            budget_ms -= wish.length_ms
        else:
            skipped.append(wish)
    return taken, skipped, budget_ms
