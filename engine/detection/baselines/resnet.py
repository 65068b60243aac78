"""A pretrained ResNet's pooled features, in NumPy: one picture a second needs no deep-learning framework."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
NORM_EPSILON = 1e-5


class ResNet:
    """`weights` are named as in timm and torchvision. Activations are [row, column, channel]."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        convolutions = [name.removesuffix(".weight") for name, array in weights.items() if array.ndim == 4]
        self._layers = {name: _folded(weights, name) for name in convolutions}
        numbers = {tuple(map(int, name[5:].split(".")[:2])) for name in convolutions if name != "conv1"}
        self._blocks = [
            (f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1)
            for stage, block in sorted(numbers)
        ]

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        picture = (rgb.astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
        active = _windows(np.maximum(self._convolved("conv1", picture, 2), 0), 3, 2).max(axis=(2, 3))
        for block, stride in self._blocks:
            inner = np.maximum(self._convolved(f"{block}.conv1", active, stride), 0)
            if f"{block}.downsample.0" in self._layers:
                active = self._convolved(f"{block}.downsample.0", active, stride)
            active = np.maximum(active + self._convolved(f"{block}.conv2", inner, 1), 0)
        return active.mean(axis=(0, 1))

    def _convolved(self, name: str, active: np.ndarray, stride: int) -> np.ndarray:
        kernel, bias = self._layers[name]
        return np.tensordot(_windows(active, len(kernel), stride), kernel, axes=3) + bias


def _folded(weights: Mapping[str, np.ndarray], name: str) -> tuple[np.ndarray, np.ndarray]:
    """A convolution's kernel [row, column, in, out] and bias, with its batch normalisation worked in."""
    norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
    scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + NORM_EPSILON)
    kernel = np.ascontiguousarray(weights[f"{name}.weight"].transpose(2, 3, 1, 0) * scale, np.float32)
    return kernel, weights[f"{norm}.bias"] - scale * weights[f"{norm}.running_mean"]


def _windows(active: np.ndarray, side: int, stride: int) -> np.ndarray:
    """[row, column, row in window, column in window, channel]"""
    padded = np.pad(active, [(side // 2, side // 2)] * 2 + [(0, 0)])
    return np.moveaxis(sliding_window_view(padded, (side, side), axis=(0, 1))[::stride, ::stride], 2, -1)
