"""DINOv2-small (Oquab et al. 2023), a vision transformer, with its large products done in 8-bit integers."""

from collections.abc import Callable
from functools import cache
from math import sqrt
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from safetensors import safe_open

from engine.pictures.graph import FUSED, Graph, standardised
from engine.pictures.weights import DINOV2
from engine.video.shape import Size

WIDTH = 384
"""The numbers in a token."""
PATCH_PX = 14
_LAYERS, _HEADS, _TRAINED_GRID = 12, 6, 37
_NORM_EPSILON = 1e-6


class Tokens(NamedTuple):
    """What the network makes of a picture: `whole[WIDTH]`, its class token; `patches[row, column, WIDTH]`."""

    whole: np.ndarray
    patches: np.ndarray


class PictureNetwork:
    """Takes one picture at a time: rounding in a batch would make each result depend on the others."""

    def __init__(self, weights_file: Path) -> None:
        with safe_open(weights_file, "numpy") as file:
            self._run = _Builder(file.get_tensor).compiled()
            trained = file.get_tensor("embeddings.position_embeddings")[0, 1:]
        self._trained_positions = trained.reshape(_TRAINED_GRID, _TRAINED_GRID, WIDTH)
        self._positions = cache(self._stretched_positions)

    def __call__(self, rgb: np.ndarray) -> Tokens:
        """Both sides of the picture must be multiples of PATCH_PX."""
        rows, columns = rgb.shape[0] // PATCH_PX, rgb.shape[1] // PATCH_PX
        patches = standardised(rgb).reshape(rows, PATCH_PX, columns, -1).swapaxes(1, 2)
        (tokens,) = self._run(patches.reshape(1, rows * columns, -1), self._positions(rows, columns))
        return Tokens(tokens[0], tokens[1:].reshape(rows, columns, WIDTH))

    def _stretched_positions(self, rows: int, columns: int) -> np.ndarray:
        # Resizing an identity matrix gives the weights of the bicubic interpolation along one side.
        identity = np.eye(_TRAINED_GRID, dtype=np.float32)
        down, across = (
            cv2.resize(identity, (_TRAINED_GRID, count), interpolation=cv2.INTER_CUBIC)
            for count in (rows, columns)
        )
        return (across @ np.tensordot(down, self._trained_positions, 1)).reshape(1, -1, WIDTH)


def load_network() -> PictureNetwork:
    """Raises NoWeightsError. To show the progress of a download, call `DINOV2.fetch` first."""
    if not DINOV2.are_here():
        DINOV2.fetch()
    return _loaded()


@cache
def _loaded() -> PictureNetwork:
    return PictureNetwork(DINOV2.fetch())


def fitting_size(aspect: float, patches: int) -> Size:
    """The size in pixels that has about so many patches, and is about `aspect` times as wide as high."""
    fewer = max(1, round(sqrt(patches / max(aspect, 1 / aspect))))
    short, long = PATCH_PX * fewer, PATCH_PX * min(patches, round(fewer * max(aspect, 1 / aspect)))
    return (long, short) if aspect >= 1 else (short, long)


def quantised(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`matrix[input, output]` as int8, and the scale of each column.

    An x86 processor without VNNI adds the products of each two inputs in 16 bits, and clips what does not
    fit. Inputs reach 255, so the scale also keeps the sum of each two weights within 128.
    """
    pairs = matrix[0::2] + matrix[1::2]
    scales = np.maximum(np.abs(matrix).max(axis=0), np.abs(pairs).max(axis=0)) / 127
    scales = np.maximum(scales, np.finfo(np.float32).tiny)
    return np.rint(matrix / scales).astype(np.int8), scales


class _Builder:
    """`tensor` gives a weight by its name in the transformers library."""

    def __init__(self, tensor: Callable[[str], np.ndarray]) -> None:
        self._tensor = tensor
        self._graph = Graph()

    def compiled(self) -> Callable[..., np.ndarray]:
        tokens = self._embedded("patches", "positions")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            tokens = self._graph.add("Add", tokens, self._attention(tokens, layer))
            tokens = self._graph.add("Add", tokens, self._perceptron(tokens, layer))
        return self._graph.compiled(["patches", "positions"], self._normalised(tokens, "layernorm"))

    def _embedded(self, patches: str, positions: str) -> str:
        kernel, bias = self._weight_and_bias("embeddings.patch_embeddings.projection")
        tokens = self._graph.add("MatMul", patches, kernel.transpose(2, 3, 1, 0).reshape(-1, WIDTH))
        tokens = self._graph.add("Add", self._graph.add("Add", tokens, bias), positions)
        whole = self._tensor("embeddings.cls_token") + self._tensor("embeddings.position_embeddings")[0, 0]
        return self._graph.add("Concat", whole, tokens, axis=1)

    def _attention(self, tokens: str, layer: str) -> str:
        parts = [f"{layer}.attention.attention.{part}" for part in ("query", "key", "value")]
        together = self._linear(self._normalised(tokens, f"{layer}.norm1"), *parts)
        apart = self._graph.add_many("Split", len(parts), together, axis=2)
        attended = self._graph.add("MultiHeadAttention", *apart, num_heads=_HEADS, domain=FUSED)
        gain = self._tensor(f"{layer}.layer_scale1.lambda1")
        return self._linear(attended, f"{layer}.attention.output.dense", gain=gain)

    def _perceptron(self, tokens: str, layer: str) -> str:
        hidden = self._linear(self._normalised(tokens, f"{layer}.norm2"), f"{layer}.mlp.fc1")
        gain = self._tensor(f"{layer}.layer_scale2.lambda1")
        return self._linear(self._graph.add("Gelu", hidden, domain=FUSED), f"{layer}.mlp.fc2", gain=gain)

    def _normalised(self, tokens: str, name: str) -> str:
        weights = self._weight_and_bias(name)
        return self._graph.add("LayerNormalization", tokens, *weights, epsilon=_NORM_EPSILON)

    def _linear(self, tokens: str, *names: str, gain: np.ndarray | float = 1.0) -> str:
        """The named layers side by side, each output times its `gain`."""
        weight, bias = map(np.concatenate, zip(*map(self._weight_and_bias, names), strict=True))
        matrix, scales = quantised(weight.T)
        inputs = (tokens, matrix, scales * gain, "", bias * gain)  # the empty name leaves zero at zero
        return self._graph.add("DynamicQuantizeMatMul", *inputs, domain=FUSED)

    def _weight_and_bias(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")
