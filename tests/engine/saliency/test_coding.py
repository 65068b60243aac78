import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.cross_decomposition import CCA
from sklearn.linear_model import Lasso, orthogonal_mp

from engine.saliency.coding import canonical_variates, lasso_codes, omp_residuals, unit_rows


@pytest.fixture
def rows():
    return unit_rows(np.random.default_rng(0).normal(size=(30, 12)))


@pytest.mark.parametrize("sparsity", [1, 3, 8])
def test_pursuit_leaves_what_scikit_learn_leaves_without_the_row_itself(rows, sparsity):
    residuals = omp_residuals(rows, rows, ~np.eye(30, dtype=bool), sparsity)
    for index, row in enumerate(rows):
        others = np.delete(rows, index, axis=0).T
        expected = row - others @ orthogonal_mp(others, row, n_nonzero_coefs=sparsity)
        assert residuals[index] == pytest.approx(expected, abs=1e-9)


def test_a_row_with_no_allowed_atom_stays_uncoded(rows):
    assert omp_residuals(rows, rows[:1], np.zeros((30, 1), bool), 3) == pytest.approx(rows)


def test_repeated_atoms_add_nothing(rows):
    once = omp_residuals(rows, rows[:1], np.ones((30, 1), bool), 3)
    assert omp_residuals(rows, rows[[0, 0, 0]], np.ones((30, 3), bool), 3) == pytest.approx(once)


def test_weighted_lasso_agrees_with_scikit_learn(rows):
    targets, atoms = rows[:5], rows[5:]
    penalties = np.random.default_rng(1).uniform(0.02, 0.2, (5, 25))
    penalties[:, 0] = np.inf
    converged, as_used = lasso_codes(targets, atoms, penalties, 3000), lasso_codes(targets, atoms, penalties)
    for index, target in enumerate(targets):
        weights = penalties[index]  # dividing an atom by its weight makes the problem a plain lasso
        fit = Lasso(1 / 12, fit_intercept=False, tol=1e-12, max_iter=100_000).fit(atoms.T / weights, target)
        assert converged[index] == pytest.approx(fit.coef_ / weights, abs=1e-5)
        assert as_used[index] @ atoms == pytest.approx(fit.coef_ / weights @ atoms, abs=0.01)


def test_canonical_variates_agree_with_scipy_and_scikit_learn():
    random = np.random.default_rng(2)
    first = random.normal(size=(200, 3))
    second = first @ random.normal(size=(3, 7)) + 2 * random.normal(size=(200, 7))
    ours = canonical_variates(first, second, ridge=0)
    angles = subspace_angles(first - first.mean(axis=0), second - second.mean(axis=0))
    assert (ours[0] * ours[1]).mean(axis=0) == pytest.approx(np.cos(angles)[::-1], abs=1e-6)
    for mine, theirs in zip(ours, CCA(3, tol=1e-12).fit_transform(first, second), strict=True):
        assert np.abs(np.corrcoef(mine.T, theirs.T).diagonal(3)) == pytest.approx(1, abs=1e-4)
