"""Boosted trees with calibrated probabilities."""

from math import log

import numpy as np

from engine.detection.learners import fit_logistic, grow_boosted
from engine.detection.trees import Trees
from engine.evidence import probability
from engine.progress import Progress

FOLDS = 3
MAX_CALIBRATION_ROWS = 12_000
SCALE_PRIOR_BOUNDARIES = 5
LEAST_SLOPE = 0.25
SHARE_PRIOR_S = 20
MAX_DISCOUNT = 3.0  # in log-odds; more would lose the one clear interval in hours of nothing
EM_ROUNDS = 30
BOOSTING = {
    "max_iter": 100,
    "max_leaf_nodes": 16,
    "max_features": 0.3,
    "max_bins": 63,
    "l2_regularization": 5,
}


def grow_calibrated(rows: np.ndarray, labels: np.ndarray, progress: Progress) -> Trees:
    """Trees that answer with log-odds, rescaled by how such trees fare on rows that they never saw.

    Rows must be in order of recorder and time. Folds are then long blocks, so that a row is not
    tested against a model that learned its neighbour.
    """
    thinned = np.arange(0, len(rows), -(-len(rows) // MAX_CALIBRATION_ROWS))
    tested, log_odds = [], []
    for done, held_out in enumerate(np.array_split(thinned, FOLDS), 1):
        rest = np.setdiff1d(thinned, held_out)
        if len(np.unique(labels[rest])) == 2:
            tested += labels[held_out].tolist()
            log_odds += _grow(rows[rest], labels[rest])(rows[held_out]).tolist()
        progress(done / (FOLDS + 2))
    trees = _grow(rows, labels)
    if len(tested) < len(thinned):
        return trees  # one block holds all of one class, and the others alone would give a false scale
    return trees.rescaled(*_platt_scale(np.array(log_odds), np.array(tested)))


def rarity_discount(log_odds: np.ndarray, trained_share: float) -> float:
    """What to take off a video's log-odds, if engagement is rarer in it than it was in training.

    The video's own share is estimated by EM (Saerens, Latinne and Decaestecker 2002). Without this, a
    video with no engagement would have every doubtful halt marked.
    """
    trained_share = min(max(trained_share, 0.001), 0.999)
    discount = 0.0
    for _ in range(EM_ROUNDS):
        engaged_s = probability(log_odds - discount).sum() + SHARE_PRIOR_S * trained_share
        share = engaged_s / (len(log_odds) + SHARE_PRIOR_S)
        discount = min(max(_log_odds(trained_share) - _log_odds(share), 0), MAX_DISCOUNT)
    return discount


def _log_odds(share: float) -> float:
    return log(share / (1 - share))


def _grow(rows: np.ndarray, labels: np.ndarray) -> Trees:
    return grow_boosted(rows, labels, min_samples_leaf=min(40, 1 + len(rows) // 20), **BOOSTING)


def _platt_scale(log_odds: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The slope and offset of a logistic fit, drawn toward changing nothing when evidence is thin.

    Evidence is counted in boundaries, since all the rows of one interval say much the same.
    """
    pull = 2 * SCALE_PRIOR_BOUNDARIES * len(labels) / np.count_nonzero(np.diff(labels))
    rows = np.column_stack([log_odds, np.ones(len(labels))])
    slope, offset = fit_logistic(rows, labels, np.array([1.0, 0.0]), pull, least=(LEAST_SLOPE, -np.inf))
    return slope, offset
