"""One answer from several opinions, each counting by how well it did on time that it had not trained on.

This is a logistic regression on the opinions' logits, so what comes out of it is also calibrated.
"""

import numpy as np
from scipy.optimize import minimize

from engine.detection.temporal.states import States

PRIOR_EVENTS = 4
"""Weights are held to the belief, and offsets to 0, as firmly as so many events would hold them."""
FEW_EVENTS = 10
"""With so few, holding one out leaves a far worse network than the whole, so each counts for less."""
LEAST_PROBABILITY = 0.002
"""No opinion is taken to be surer than this, so that one blunder does not silence it."""
MOST_NUMBERS = 300_000


def fit_blend(
    opinions: np.ndarray, shares: np.ndarray, belief: np.ndarray, events: np.ndarray, states: States
) -> tuple[np.ndarray, np.ndarray]:
    """`weights[opinion, outcome]`, and an offset for each outcome.

    `opinions[opinion, row, outcome]` are probabilities, and `shares[row, outcome]` the truth. Rivals share
    their weights. Evidence is counted in each choice's `events`, as all rows of one event say much the same.
    """
    events = events * events / (events + FEW_EVENTS)
    step = 1 + shares.size // MOST_NUMBERS
    logits, shares = _logits(opinions[:, ::step]), shares[::step]
    to_choice = np.eye(len(events))[states.choice_of]
    shares = (shares * (to_choice @ (events / (shares.sum(axis=0) @ to_choice + 1)))).astype(np.float32)
    seen = states.totals(shares)
    start = np.append(belief.repeat(len(events)), np.zeros(states.outcomes))

    def unpacked(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights, offsets = np.split(numbers, [-states.outcomes])
        return weights.reshape(len(belief), -1) @ to_choice.T, offsets

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        believed = _summed(logits, *unpacked(numbers), states)
        errors, departure = believed * seen - shares, numbers - start
        by_weights = np.einsum("orc,rc->oc", logits, errors) @ to_choice
        gradient = np.append(by_weights, errors.sum(axis=0)) + PRIOR_EVENTS * departure
        misfit = -(shares * np.log(believed)).sum(dtype=float)
        return misfit + PRIOR_EVENTS * departure @ departure / 2, gradient

    bounds = [(0, None)] * (len(start) - states.outcomes) + [(None, None)] * states.outcomes
    return unpacked(minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 40, "ftol": 1e-5}).x)


def blended(opinions: np.ndarray, weights: np.ndarray, offsets: np.ndarray, states: States) -> np.ndarray:
    return _summed(_logits(opinions), weights, offsets, states)


def _logits(opinions: np.ndarray) -> np.ndarray:
    return np.log(opinions + LEAST_PROBABILITY)


def _summed(logits: np.ndarray, weights: np.ndarray, offsets: np.ndarray, states: States) -> np.ndarray:
    total = np.einsum("orc,oc->rc", logits, weights.astype(np.float32))
    return states.probabilities(total + offsets.astype(np.float32))
