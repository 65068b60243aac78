"""From the picture network's tokens to a map of gaze: one linear layer, and how it is fitted.

The log-probability that gaze falls on a patch is, up to a constant,

    content · token  +  place · (x, y, x², y², x lead_x + y lead_y)

where x and y run from the middle of the picture, and the lead is the head's coming turn.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from engine.pictures.dinov2 import WIDTH, PictureNetwork, fitting_size
from engine.saliency.fused import MAX_LEAD
from engine.saliency.maps import MAP_SIZE, blurred, cell_centres, cells_at, resized

SHIPPED_FILE = Path(__file__).with_name("readout.json")
PATCHES = 192
SMOOTHING = 0.015
PLACE_SCALE = 100
"""Makes the terms of place large beside the tokens, so that one penalty leaves their weights nearly free."""
PLACE_TERMS = 5


def patch_tokens(network: PictureNetwork, picture: np.ndarray) -> np.ndarray:
    return network(resized(picture, fitting_size(picture.shape[1] / picture.shape[0], PATCHES))).patches


@dataclass(frozen=True)
class TrainingFrame:
    """A frame with true gaze. `log_prior`, a map, is whatever else will be added to the readout's."""

    tokens: np.ndarray
    points: np.ndarray
    coming_turn: np.ndarray
    log_prior: np.ndarray


@dataclass(frozen=True)
class Readout:
    """`weights` are those of content, and then those of place."""

    weights: np.ndarray

    @staticmethod
    @cache
    def shipped() -> Readout:
        return Readout(np.array(json.loads(SHIPPED_FILE.read_text("utf-8"))["weights"]))

    def of_content(self, tokens: np.ndarray) -> np.ndarray:
        return blurred(resized(tokens @ self.weights[:WIDTH].astype(np.float32)), SMOOTHING)

    def of_place(self, coming_turn: np.ndarray) -> np.ndarray:
        return _place_terms(MAP_SIZE, coming_turn) @ self.weights[WIDTH:].astype(np.float32)

    def fitted(self, examples: Sequence[TrainingFrame], penalty: float) -> Readout:
        """The most likely readout, less `penalty` times half its squared distance from this one.

        Each example counts once, however many points it has.
        """
        terms, priors, shares = map(np.concatenate, zip(*map(_by_patch, examples), strict=True))
        sizes = np.array([example.tokens[..., 0].size for example in examples])
        starts = sizes.cumsum() - sizes

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logits = (terms @ weights.astype(np.float32)).astype(float) + priors
            logits -= np.maximum.reduceat(logits, starts).repeat(sizes)
            logits -= np.log(np.add.reduceat(np.exp(logits), starts)).repeat(sizes)
            change = weights - self.weights
            gradient = (np.exp(logits) - shares).astype(np.float32) @ terms + penalty * change
            return penalty * change @ change / 2 - shares @ logits, gradient

        options = {"maxiter": 200, "ftol": 1e-6}
        return Readout(
            minimize(loss_and_gradient, self.weights, jac=True, method="L-BFGS-B", options=options).x
        )


def _by_patch(example: TrainingFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each patch's terms, its log prior, and its share of the example's points."""
    rows, columns, _ = example.tokens.shape
    terms = np.dstack([example.tokens, _place_terms((columns, rows), example.coming_turn)])
    shares = np.zeros((rows, columns))
    np.add.at(shares, cells_at(example.points, shares.shape), 1 / len(example.points))
    return (
        terms.reshape(rows * columns, -1),
        resized(example.log_prior, (columns, rows)).ravel(),
        shares.ravel(),
    )


def _place_terms(size: tuple[int, int], coming_turn: np.ndarray) -> np.ndarray:
    x, y = np.meshgrid(*(cell_centres(count) - 0.5 for count in size))
    lead_x, lead_y = np.clip(coming_turn, -MAX_LEAD, MAX_LEAD).tolist()
    return PLACE_SCALE * np.dstack([x, y, x * x, y * y, x * lead_x + y * lead_y])
