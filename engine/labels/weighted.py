"""The default consensus rule: intervals decoded from votes that are weighted by reliability."""

import numpy as np

from engine.evidence import most_likely_states, probability
from engine.intervals import Intervals
from engine.labels.reliability import Reliability
from engine.labels.votes import Votes

KEEP_ODDS = 1 / 2
"""People overlook the same hard cases, which the model takes for independent votes against them."""
BOUNDARY_COST_MS = 700
"""A boundary must be worth this much certain time, or a wavering vote would shred an interval."""
CERTAIN_MS = 10 * BOUNDARY_COST_MS


def decide_by_weight(
    votes: Votes, voting: np.ndarray, min_length_ms: int, reliability: Reliability
) -> Intervals:
    chance = probability(reliability.log_odds(votes, voting) - np.log(KEEP_ODDS))
    gain_ms = (2 * chance - 1) * votes.lengths_ms
    marked, seen = votes.count(voting)
    # Whatever the weights, what everyone marks is in, and what nobody or one of three marks is out.
    gain_ms[marked == seen] = CERTAIN_MS
    gain_ms[(marked == 0) | ((marked == 1) & (seen >= 3))] = -CERTAIN_MS
    return votes.where(_best_path(gain_ms)).at_least(min_length_ms)


def _best_path(gain_ms: np.ndarray) -> np.ndarray:
    """The segments whose total gain, less the cost of the boundaries, is highest."""
    # The best path never turns inside a run of one sign, so runs can stand in for their segments.
    firsts = np.flatnonzero(np.diff(np.concatenate(([2], gain_ms > 0))))
    path = most_likely_states(np.add.reduceat(gain_ms, firsts), BOUNDARY_COST_MS)
    return np.repeat(path, np.diff(firsts, append=len(gain_ms)))
