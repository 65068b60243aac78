"""The learning that methods share: `Trees` grown by scikit-learn, and a logistic fit."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.detection.trees import LEAF, Trees
from engine.evidence import probability
from engine.progress import Progress, silent

TREES_AT_ONCE = 20


def grow_forest(
    rows: np.ndarray, labels: np.ndarray, count: int, progress: Progress = silent
) -> tuple[Trees, np.ndarray]:
    """A random forest that answers with a probability, and each row's out-of-bag probability.

    It is grown a few trees at a time, because scikit-learn's nodes take six times the memory of ours.
    """
    from sklearn.ensemble import RandomForestClassifier

    rows = np.asfortranarray(rows, np.float32)  # a split reads one column at a time
    trees = []
    votes, voters = np.zeros(len(rows)), np.zeros(len(rows))
    for grown in range(0, count, TREES_AT_ONCE):
        forest = RandomForestClassifier(min(TREES_AT_ONCE, count - grown), n_jobs=-1, random_state=grown)
        forest.fit(rows, labels)
        for estimator, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
            tree = estimator.tree_
            positive = tree.value[:, 0] @ forest.classes_.astype(float)
            left_out = np.bincount(drawn, minlength=len(rows)) == 0
            votes += left_out * positive[tree.apply(rows)]
            voters += left_out
            children = (tree.children_left, tree.children_right)
            feature = np.where(tree.children_left < 0, LEAF, tree.feature)
            trees.append(_tree(rows.shape[1], feature, tree.threshold, positive / count, children))
        progress(len(trees) / count)
    out_of_bag = np.divide(votes, voters, out=np.full(len(rows), labels.mean()), where=voters > 0)
    return Trees.joined(trees), out_of_bag


def grow_boosted(rows: np.ndarray, labels: np.ndarray, **settings: Any) -> Trees:
    """Histogram gradient boosting. The trees answer with log-odds."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    booster = HistGradientBoostingClassifier(early_stopping=False, random_state=0, **settings)
    with threadpool_limits(1, "openmp"):  # its threads spin, and crawl whenever a core is busy
        booster.fit(rows, labels)
    trees = []
    for (predictor,) in booster._predictors:
        nodes = predictor.nodes
        feature = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"])
        children = (nodes["left"], nodes["right"])
        trees.append(_tree(rows.shape[1], feature, nodes["num_threshold"], nodes["value"], children))
    return Trees.joined(trees).rescaled(1, booster._baseline_prediction.item())


def fit_logistic(
    rows: np.ndarray, labels: np.ndarray, belief: np.ndarray, pull: float = 1, least: ArrayLike = -np.inf
) -> np.ndarray:
    """The likeliest weights, none under `least`, given a Gaussian prior of precision `pull` around `belief`.

    Starting from a belief, it copes with few rows or with one class alone.
    """
    from scipy.optimize import Bounds, minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, departure = rows @ weights, weights - belief
        value = np.logaddexp(0, odds).sum() - odds @ labels + pull * departure @ departure / 2
        return value, (probability(odds) - labels) @ rows + pull * departure

    return minimize(loss, belief, jac=True, method="L-BFGS-B", bounds=Bounds(least, np.inf)).x


def _tree(
    width: int,
    feature: np.ndarray,
    threshold: np.ndarray,
    answer: np.ndarray,
    children: tuple[np.ndarray, np.ndarray],
) -> Trees:
    # Rounding a threshold down sends every float32 the same way as the float64 threshold did.
    narrow = threshold.astype(np.float32)
    narrow = np.where(narrow > threshold, np.nextafter(narrow, np.float32(-np.inf)), narrow)
    return Trees(
        width,
        np.zeros(1, np.int32),
        feature.astype(np.int16),
        np.where(feature == LEAF, answer, narrow).astype(np.float32),
        np.column_stack(children).astype(np.int32),
    )
