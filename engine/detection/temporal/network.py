"""A temporal convolutional network (Lea et al. 2017), small enough to train in NumPy within seconds.

hidden = relu(rows @ W)
hidden += relu([hidden d rows earlier, hidden, hidden d rows later] @ W)    for each dilation d
logits = hidden @ W
"""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

WIDTH = 64
DILATIONS = (1, 2, 4, 8, 16)
REACH_ROWS = sum(DILATIONS)

Dropout = Callable[[tuple[int, ...]], np.ndarray]
"""Gives a mask of the shape: 0 for what is dropped, and over 1 for the rest."""


class Layer(NamedTuple):
    kernel: np.ndarray
    bias: np.ndarray


class LayerTrace(NamedTuple):
    """What a layer was given, and by what its outputs were multiplied, which `backward` needs."""

    given: np.ndarray
    gate: np.ndarray


class Network:
    """Its layers are views of the one vector `weights`, which is what is stored and optimised."""

    def __init__(self, inputs: int, outputs: int, weights: np.ndarray | None = None) -> None:
        shapes = [(inputs, WIDTH), *[(3 * WIDTH, WIDTH)] * len(DILATIONS), (WIDTH, outputs)]
        ends = np.cumsum([(rows + 1) * columns for rows, columns in shapes])
        self.weights = np.zeros(ends[-1], np.float32) if weights is None else np.asarray(weights, np.float32)
        parts = zip(np.split(self.weights, ends[:-1]), shapes, strict=True)
        self.layers = [
            Layer(part[: prod(shape)].reshape(shape), part[prod(shape) :]) for part, shape in parts
        ]

    def randomise(self, random: np.random.Generator) -> None:
        for kernel, _ in self.layers:
            kernel[:] = random.standard_normal(kernel.shape) * 0.5 / np.sqrt(len(kernel))

    def forward(
        self, rows: np.ndarray, dropout: Dropout | None = None, steps: list[LayerTrace] | None = None
    ) -> np.ndarray:
        """From `[time, clip, input]` to `[time * clip, output]`. In training, it adds to `steps`."""

        def rectified(given: np.ndarray, layer: Layer) -> np.ndarray:
            raw = given @ layer.kernel
            raw += layer.bias
            if dropout is None or steps is None:
                return np.maximum(raw, 0, out=raw)
            steps.append(LayerTrace(given, dropout(raw.shape) * (raw > 0)))
            return np.multiply(raw, steps[-1].gate, out=raw)

        first, *middle, last = self.layers
        clips = rows.shape[1]
        hidden = rectified(rows.reshape(-1, rows.shape[2]), first)
        for layer, dilation in zip(middle, DILATIONS, strict=True):
            shift, around = dilation * clips, np.zeros((len(hidden), 3, WIDTH), np.float32)
            around[shift:, 0], around[:, 1], around[:-shift, 2] = hidden[:-shift], hidden, hidden[shift:]
            hidden += rectified(around.reshape(len(hidden), -1), layer)
        if steps is not None:
            steps.append(LayerTrace(hidden, np.ones(1, np.float32)))
        return hidden @ last.kernel + last.bias

    def backward(
        self, by_logits: np.ndarray, steps: list[LayerTrace], clips: int, gradient: "Network"
    ) -> None:
        """Fills `gradient` with the loss's derivative by each weight, from that by each logit."""

        def through(index: int, by_output: np.ndarray) -> np.ndarray:
            by_raw = by_output * steps[index].gate
            np.matmul(steps[index].given.T, by_raw, out=gradient.layers[index].kernel)
            np.matmul(np.ones(len(by_raw), np.float32), by_raw, out=gradient.layers[index].bias)
            return by_raw

        by_hidden = through(-1, by_logits) @ self.layers[-1].kernel.T
        for index in range(len(DILATIONS), 0, -1):
            shift = DILATIONS[index - 1] * clips
            by_around = (through(index, by_hidden) @ self.layers[index].kernel.T).reshape(-1, 3, WIDTH)
            by_hidden += by_around[:, 1]
            by_hidden[:-shift] += by_around[shift:, 0]
            by_hidden[shift:] += by_around[:-shift, 2]
        through(0, by_hidden)
