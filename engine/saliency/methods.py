"""The saliency methods by name. Importing this loads none of them."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np

    from engine.saliency.scene import Scene

METHODS = {
    "fused": "engine.saliency.fused:Fused",
    "gpsc": "engine.saliency.gpsc:Gpsc",
    "wscf": "engine.saliency.wscf:Wscf",
    "itti": "engine.saliency.itti:Itti",
    "gbvs": "engine.saliency.gbvs:Gbvs",
    "centre": "engine.saliency.centre:Centre",
}
DEFAULT_METHOD = "fused"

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
    method = resolve_name(METHODS[name])
    return method(sparsity) if name in SPARSE_METHODS else method()
