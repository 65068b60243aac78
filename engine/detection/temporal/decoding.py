"""From each row's probabilities to marks, by a hidden Markov model that is counted in the training labels."""

from collections.abc import Sequence

import numpy as np

from engine.detection.temporal.inputs import ROW_FRAMES
from engine.detection.temporal.states import PHASES, UNSEEN, States
from engine.evidence import runs
from engine.video import MOTION_FPS

ROWS_PER_S = MOTION_FPS / ROW_FRAMES
LEAST_SHARE = 0.02
"""Rarer outcomes are read as if they were this common. Else a faint belief in one would win."""
DISCOUNT = 0.5
"""The power of an outcome's commonness by which a belief is divided, as the transitions also hold it."""


def count_transitions(paths: Sequence[np.ndarray], states: States) -> np.ndarray:
    """`[state, state of the next row]`. What training never showed is unlikely, but stays possible."""
    same, others = np.eye(states.outcomes), states.rivals - np.eye(states.outcomes)
    within = np.eye(PHASES) + 0.5 * np.eye(PHASES, k=1) + 0.05 * np.eye(PHASES, k=2)
    between = np.outer([0.01, 0.05, 0.3], [1, 0.05, 0.01])
    counts = np.kron(within, same) + np.kron(between, others)
    for path in paths:
        rows = path[:, ROW_FRAMES // 2 :: ROW_FRAMES]
        seen = (rows[:, :-1] != UNSEEN) & (rows[:, 1:] != UNSEEN)
        np.add.at(counts, (rows[:, :-1][seen], rows[:, 1:][seen]), 1)
    return counts / counts.sum(axis=1, keepdims=True)


def run_lengths(paths: Sequence[np.ndarray], states: States) -> list[np.ndarray]:
    """For each outcome, how many frames each of its runs lasted."""
    outcomes = [np.where(path == UNSEEN, UNSEEN, path % states.outcomes) for path in paths]
    return [
        np.concatenate([np.zeros(0), *(np.diff(runs(path[choice] == outcome)).ravel() for path in outcomes)])
        for outcome, choice in enumerate(states.choice_of)
    ]


def smoothed(believed: np.ndarray, transitions: np.ndarray, shares: np.ndarray, states: States) -> np.ndarray:
    """`[row, outcome]`: the probabilities given all rows, by the forward-backward algorithm."""
    commonness = states.by_state(shares).clip(LEAST_SHARE).astype(np.float32)
    evidence = (believed + np.float32(1e-6)) / commonness**DISCOUNT
    transitions, rivals = transitions.astype(np.float32), np.tile(states.rivals, (PHASES, PHASES))

    def carried(rows: np.ndarray, step: np.ndarray) -> np.ndarray:
        """For each row, the state probabilities given only the rows before it."""
        expected, belief = np.empty_like(rows), np.ones_like(rows[0])
        for index, row in enumerate(rows):
            expected[index] = belief
            belief = belief * row
            belief = (belief / (belief @ rivals)) @ step
        return expected

    weights = carried(evidence, transitions) * evidence * carried(evidence[::-1], transitions.T)[::-1]
    outcomes = states.by_outcome(weights) + np.float32(1e-30)
    return outcomes / states.totals(outcomes)


def at_times(rows: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """`[column, time]`, between the rows' middles."""
    return np.array(
        [np.interp(times_s * ROWS_PER_S - 0.5, np.arange(len(rows)), column) for column in rows.T]
    )


def likeliest(probabilities: np.ndarray, shortest_frames: np.ndarray) -> np.ndarray:
    """Each frame's outcome, from `[outcome, frame]`. A run that is too short gives way to its neighbours."""
    path = probabilities.argmax(axis=0)
    settled = np.ones(len(path), bool)
    for outcome, shortest in enumerate(shortest_frames):
        for first, stop in runs(path == outcome):
            settled[first:stop] = stop - first >= shortest
    if not settled.any():
        return np.full(len(path), probabilities.sum(axis=1).argmax())
    for first, stop in runs(~settled):
        before, after = path[first - 1 if first else stop], path[stop if stop < len(path) else first - 1]
        lead = probabilities[after, first:stop] - probabilities[before, first:stop]
        cut = first + np.append(0, lead.cumsum()).argmin()
        path[first:cut], path[cut:stop] = before, after
    return path
