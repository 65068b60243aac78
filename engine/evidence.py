"""From evidence at each moment to stretches of time, for the consensus and the detectors alike."""

import numpy as np


def probability(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def runs(flags: np.ndarray) -> np.ndarray:
    """The [start, end) indices of each run of True, as rows."""
    padded = np.concatenate(([False], flags, [False]))
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def most_likely_states(evidence: np.ndarray, switch_cost: float) -> np.ndarray:
    """Viterbi with two states: the flags that maximise the flagged evidence less a cost for each switch.

    Only the lead of the best path that ends on over the best that ends off matters. Where that lead
    exceeds the cost, both paths agree on this moment; elsewhere a moment follows the next.
    """
    leads = []
    lead = 0.0
    for value in evidence.tolist():
        lead = value + min(max(lead, -switch_cost), switch_cost)
        leads.append(lead)
    states = []
    state = lead > 0
    for lead in reversed(leads):
        if abs(lead) > switch_cost:
            state = lead > 0
        states.append(state)
    return np.array(states[::-1], bool)


def best_cuts(evidence: np.ndarray) -> np.ndarray:
    """For each row, the index at which to switch on so as to collect the most evidence."""
    return np.pad(evidence.cumsum(axis=1), ((0, 0), (1, 0))).argmin(axis=1)
