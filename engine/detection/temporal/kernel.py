"""Kernel ridge regression: a moment is in the state of the training moments that it resembles.

It errs in other places than the networks do, and needs fewer labels. Moments are compared with a sample of
the training moments, the landmarks, so its cost follows the video's length (Nyström's method).
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cholesky, solve, solve_triangular

from engine.detection.detector import Layout, Parameters
from engine.detection.temporal.inputs import PARTS, widened
from engine.detection.temporal.learning import TrainingReel
from engine.detection.temporal.states import States

LANDMARKS = 1024
MOST_ROWS = 20_000
ROWS_AT_ONCE = 2048
RIDGE = 0.2
SHARPNESS = 8  # from estimated shares to logits
WINDOW_EDGES = np.array([-15, -6, -2, 0, 1, 3, 7, 16])
"""A moment is described by the means between these rows, counted from its own."""

_EMPHASIS = np.select([PARTS == "layout", PARTS == "pictures"], [1, 2]).astype(np.float32)
_WIDTH = int(np.count_nonzero(_EMPHASIS)) * (len(WINDOW_EDGES) - 1)


def kernel_layout(states: States) -> Layout:
    return {"landmarks": (LANDMARKS, _WIDTH), "kernel_weights": (LANDMARKS + 1, states.count)}


def fit_kernel(
    reel: TrainingReel, held: Sequence[np.ndarray], states: States
) -> tuple[Parameters, list[np.ndarray]]:
    """Its parameters, and for each fold the `kernel_weights` that are blind to the rows `held` out."""
    labelled = np.flatnonzero(reel.targets.shares.any(axis=1))
    labelled = labelled[:: 1 + len(labelled) // MOST_ROWS]
    chosen = labelled[np.linspace(0, len(labelled) - 1, min(LANDMARKS, len(labelled))).astype(int)]
    landmarks = np.zeros((LANDMARKS, _WIDTH), np.float16)
    landmarks[: len(chosen)] = np.vstack([_moments(*each) for each in reel.by_video(chosen)])

    def likeness(moments: np.ndarray) -> np.ndarray:
        return _likeness(moments, landmarks)[:, : len(chosen)]

    # In these coordinates the regression is an ordinary ridge, and single precision is enough.
    root = cholesky(likeness(landmarks[: len(chosen)].astype(np.float32)) + 1e-3 * np.eye(len(chosen)))
    whiten = solve_triangular(root, np.eye(len(chosen))).astype(np.float32)
    rows = np.vstack([likeness(_moments(*each)) @ whiten for each in reel.by_video(labelled)])
    shares = reel.targets.shares[labelled].astype(np.float32)
    products = rows.T @ rows + RIDGE * np.eye(len(chosen))

    def weights(blind: np.ndarray) -> np.ndarray:
        """The last row holds each state's mean share. Where a label is unseen, it is taken to be that."""
        known = shares * ~blind[:, None]
        seen = states.totals(known)
        mean = known.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        left_out = rows[blind]
        solved = solve(products - left_out.T @ left_out, rows.T @ (known - seen * mean), assume_a="pos")
        return np.vstack(
            [whiten @ solved, np.zeros((LANDMARKS - len(chosen), states.count)), mean], dtype=np.float32
        )

    whole, *blind = (
        weights(each) for each in [np.zeros(len(rows), bool), *(fold[labelled] for fold in held)]
    )
    return {"landmarks": landmarks, "kernel_weights": whole}, blind


def kernel_opinion(parameters: Parameters, rows: np.ndarray, states: States) -> np.ndarray:
    """`[row, state]`: probabilities."""
    weights, blocks = (
        parameters["kernel_weights"],
        np.array_split(np.arange(len(rows)), 1 + len(rows) // ROWS_AT_ONCE),
    )
    shares = weights[-1] + np.vstack(
        [_likeness(_moments(rows, at), parameters["landmarks"]) @ weights[:-1] for at in blocks]
    )
    outcomes, phases = states.probabilities(SHARPNESS * states.by_outcome(shares)), shares.clip(0) + 0.01
    return states.in_phases(outcomes, phases)


def _moments(rows: np.ndarray, at: np.ndarray) -> np.ndarray:
    """For the rows `at` of one video. Windows are cut at its ends, and keep at least one row."""
    first, stop = max(at[0] + WINDOW_EDGES[0], 0), min(at[-1] + WINDOW_EDGES[-1], len(rows))
    sums = np.zeros((stop - first + 1, np.count_nonzero(_EMPHASIS)), np.float32)
    sums[1:] = (rows[first:stop] * _EMPHASIS)[:, _EMPHASIS > 0].cumsum(axis=0)
    starts = (at[:, None] - first + WINDOW_EDGES[:-1]).clip(0, stop - first - 1)
    ends = (at[:, None] - first + WINDOW_EDGES[1:]).clip(starts + 1, stop - first)
    return ((sums[ends] - sums[starts]) / (ends - starts).astype(np.float32)[..., None]).reshape(len(at), -1)


def _likeness(moments: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """A Gaussian kernel, as wide as the landmarks are spread. Those of all zeros are only padding."""
    landmarks = widened(landmarks)
    squares = np.square(landmarks).sum(axis=1)
    distances = np.square(moments).sum(axis=1)[:, None] + squares - 2 * (moments @ landmarks.T)
    return np.exp(distances / (-2 * float(squares.sum() + 1) / max(int(np.count_nonzero(squares)), 1)))
