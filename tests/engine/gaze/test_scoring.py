import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from engine.gaze.scoring import GazeScores, angles_degrees, ranks
from engine.saliency.maps import cells_at


def test_auc_agrees_with_scikit_learn_ties_included():
    random = np.random.default_rng(0)
    saliency, points = random.integers(0, 5, (48, 64)), random.random((40, 2))
    values = np.concatenate([saliency[cells_at(points, saliency.shape)], saliency.ravel()])
    assert ranks(saliency, points).mean() == pytest.approx(roc_auc_score(np.arange(len(values)) < 40, values))


def test_x_runs_across_and_the_far_corner_is_inside():
    saliency = np.array([[0, 3], [1, 2]])
    assert ranks(saliency, np.array([[0.9, 0.1], [1, 1], [0, 0]])) == pytest.approx([7 / 8, 5 / 8, 1 / 8])


def test_angles_follow_the_field_of_view_and_the_shape_of_the_frame():
    assert angles_degrees((0, 0.5), np.array([[1, 0.5], [0.5, 0.5]]), 2, 60) == pytest.approx([60, 30])
    assert angles_degrees((0.5, 0.5), np.array([[0.5, 0]]), 2, 90) == pytest.approx(
        np.degrees(np.arctan(0.5))
    )


def test_the_area_under_the_curve_is_the_auc():
    scores = GazeScores(np.random.default_rng(0).beta(4, 1, (300, 3)))
    taken, caught = scores.roc()
    assert np.trapezoid(caught, taken) == pytest.approx(scores.auc, abs=0.003)
