"""The saliency methods by name. Importing this loads none of them."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    import numpy as np

    from engine.saliency.scene import Scene


class SaliencyMethod(NamedTuple):
    """`target` is a class in this package."""

    target: str
    summary: str


METHODS = {
    "learned": SaliencyMethod("learned:Learned", "head turns and what draws the eye"),
    "fused": SaliencyMethod("fused:Fused", "head turns and what stands out"),
    "gpsc": SaliencyMethod("gpsc:Gpsc", "sparse coding"),
    "wscf": SaliencyMethod("wscf:Wscf", "weighted sparse coding"),
    "itti": SaliencyMethod("itti:Itti", "local contrast"),
    "gbvs": SaliencyMethod("gbvs:Gbvs", "contrast and motion"),
    "centre": SaliencyMethod("centre:Centre", "always the middle"),
}
DEFAULT_METHOD = "learned"
STAND_IN = "fused"
"""Serves in place of `learned` where its network's weights cannot be had."""

SPARSE_METHODS = ("fused", "gpsc")
"""Those that take a sparsity: the most atoms that may code one superpixel."""
DEFAULT_SPARSITY = 3
MAX_SPARSITY = 11
"""The features have 12 dimensions, so 12 atoms would code anything without error."""


class Saliency(Protocol):
    """Is shown one video's scenes in order, and may remember earlier ones."""

    def __call__(self, scene: Scene) -> np.ndarray:
        """The scene's map, of MAP_SIZE, from 0 to 1."""


def make_method(name: str, sparsity: int = DEFAULT_SPARSITY) -> Saliency:
    method = resolve_name(f"{__package__}.{METHODS[name].target}")
    return method(sparsity) if name in SPARSE_METHODS else method()
