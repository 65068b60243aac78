"""Canonical correlation and sparse coding, for all rows of a matrix at once.

`targets[n, d]` are coded by `atoms[k, d]` of unit length. `allowed[n, k]` says which may code which.
"""

import numpy as np

from engine.saliency.maps import TINY

LASSO_STEPS = 60
LASSO_STIFFNESS = 0.3
"""The rho of ADMM, which sets how fast it converges and not to what."""


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), TINY)


def canonical_variates(first: np.ndarray, second: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """Two views of the same rows, projected so that their matching columns correlate the most.

    `ridge`, a share of a view's mean variance, keeps directions that hold only noise from being blown up.
    """
    first, second = _whitened(first, ridge), _whitened(second, ridge)
    left, _, right = np.linalg.svd(first.T @ second, full_matrices=False)
    return first @ left, second @ right.T


def _whitened(view: np.ndarray, ridge: float) -> np.ndarray:
    centred = view - view.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(view))
    return centred @ (directions / np.sqrt(np.abs(variances) + ridge * variances.mean() + TINY))


def omp_residuals(targets: np.ndarray, atoms: np.ndarray, allowed: np.ndarray, sparsity: int) -> np.ndarray:
    """What orthogonal matching pursuit with at most `sparsity` atoms leaves of each target.

    Keeping each target's chosen atoms orthonormal spares the least-squares fit at every step.
    """
    residuals = targets.copy()
    bases: list[np.ndarray] = []
    rows = np.arange(len(targets))
    for _ in range(min(sparsity, *atoms.shape)):
        fit = np.abs(residuals @ atoms.T) * allowed
        best = fit.argmax(axis=1)
        chosen = atoms[best]
        for base in bases:
            chosen -= _projected(chosen, base)
        bases.append(unit_rows(chosen) * (fit[rows, best] > TINY)[:, None])
        residuals -= _projected(residuals, bases[-1])
    return residuals


def _projected(rows: np.ndarray, directions: np.ndarray) -> np.ndarray:
    return directions * np.einsum("nd,nd->n", rows, directions)[:, None]


def lasso_codes(
    targets: np.ndarray, atoms: np.ndarray, penalties: np.ndarray, steps: int = LASSO_STEPS
) -> np.ndarray:
    """The `codes[n, k]` that minimise |target - code @ atoms|² / 2 + sum(penalty * |code|), by ADMM.

    An infinite entry of `penalties[n, k]` bars that atom from that target.
    """
    solver = np.linalg.inv(atoms @ atoms.T + LASSO_STIFFNESS * np.eye(len(atoms), dtype=atoms.dtype))
    start, pull = targets @ atoms.T @ solver, LASSO_STIFFNESS * solver
    upper = penalties / LASSO_STIFFNESS
    lower = -upper
    codes = dual = np.zeros_like(start)
    for _ in range(steps):
        free = start + (codes - dual) @ pull + dual
        dual = np.minimum(np.maximum(free, lower), upper)
        codes = free - dual
    return codes
