"""Linger from Python: DataFrames in and out, with times in seconds.

    import linger

    merged = linger.consensus(["ann.eaf", "ben.eaf"])
    linger.summary(merged)

`Client` reaches a running server. Each name is loaded when it is first used, so the import takes no time.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from linger.namesakes import require_ours

require_ours("engine")

if TYPE_CHECKING:
    from engine.errors import InputError
    from linger.client import Client
    from linger.connection import ServerError
    from linger.detection import Model, predict, train
    from linger.labels import (
        Timeline,
        agreement,
        consensus,
        read_labels,
        score,
        summary,
        timeline,
        write_labels,
    )
    from linger.study import Study

__all__ = [
    "Client",
    "InputError",
    "Model",
    "ServerError",
    "Study",
    "Timeline",
    "agreement",
    "consensus",
    "predict",
    "read_labels",
    "score",
    "summary",
    "timeline",
    "train",
    "write_labels",
]

_HOMES = {
    "Client": "linger.client",
    "InputError": "engine.errors",
    "ServerError": "linger.connection",
    "Study": "linger.study",
    **dict.fromkeys(("Model", "predict", "train"), "linger.detection"),
}

if not TYPE_CHECKING:  # or a type checker would let any misspelt name pass

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"linger has no {name!r}. It has: {', '.join(__all__)}.")
        return getattr(import_module(_HOMES.get(name, "linger.labels")), name)


def __dir__() -> list[str]:
    return __all__
