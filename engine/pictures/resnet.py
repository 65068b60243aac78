"""The pooled features of a pretrained ResNet-18 or -34 (He et al. 2016)."""

from collections.abc import Mapping

import numpy as np

from engine.pictures.graph import Graph, standardised

_NORM_EPSILON = 1e-5


class ResNet:
    """`weights` are named as in timm. Nothing is rounded, since saved forests split on exact values."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        graph = Graph()

        def convolved(name: str, active: str, stride: int) -> str:
            kernel, bias = _folded(weights, name)
            return graph.add(
                "Conv", active, kernel, bias, strides=[stride] * 2, pads=[kernel.shape[2] // 2] * 4
            )

        active = graph.add("Relu", convolved("conv1", "picture", 2))
        active = graph.add("MaxPool", active, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for block in _blocks(weights):
            shrinks = f"{block}.downsample.0.weight" in weights
            inner = graph.add("Relu", convolved(f"{block}.conv1", active, 2 if shrinks else 1))
            if shrinks:
                active = convolved(f"{block}.downsample.0", active, 2)
            active = graph.add("Relu", graph.add("Add", active, convolved(f"{block}.conv2", inner, 1)))
        self._run = graph.compiled(["picture"], graph.add("GlobalAveragePool", active))

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        return self._run(standardised(rgb).transpose(2, 0, 1)[None]).ravel()

    @staticmethod
    def fits(weights: Mapping[str, np.ndarray]) -> bool:
        plain = {"conv1.weight", "layer4.1.bn2.weight", "layer4.0.downsample.0.weight"}
        return plain <= weights.keys() and "layer1.0.conv3.weight" not in weights


def _blocks(weights: Mapping[str, np.ndarray]) -> list[str]:
    """The network's blocks in order. No stage has ten of them, so sorting by name works."""
    return sorted(name.removesuffix(".conv2.weight") for name in weights if name.endswith(".conv2.weight"))


def _folded(weights: Mapping[str, np.ndarray], name: str) -> tuple[np.ndarray, np.ndarray]:
    """A convolution's kernel and bias, with its batch normalisation worked in."""
    norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
    scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + _NORM_EPSILON)
    bias = weights[f"{norm}.bias"] - scale * weights[f"{norm}.running_mean"]
    return (weights[f"{name}.weight"] * scale[:, None, None, None]).astype(np.float32), bias.astype(
        np.float32
    )
