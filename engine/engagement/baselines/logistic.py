"""Logistic regression that starts from a belief, and so copes with few rows or with one class alone."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


def fit_logistic(rows: np.ndarray, labels: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """The likeliest weights under a unit Gaussian prior around `belief`."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, departure = rows @ weights, weights - belief
        value = np.logaddexp(0, odds).sum() - odds @ labels + departure @ departure / 2
        return value, (expit(odds) - labels) @ rows + departure

    return minimize(loss, belief, jac=True, method="L-BFGS-B").x
