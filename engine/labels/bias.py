"""Whether someone marks more or less than other people do."""

from collections.abc import Iterable
from typing import NamedTuple


class Lean(NamedTuple):
    """Of the `shared_ms` that others saw too: what a person marked, and what the others did on average."""

    own_ms: float
    others_ms: float
    shared_ms: float


def bias(leans: Iterable[Lean]) -> float | None:
    """The share of time that the person marked, less the mean share of the others. None if nobody did."""
    own_ms, others_ms, shared_ms = map(sum, zip(Lean(0, 0, 0), *leans, strict=True))
    return (own_ms - others_ms) / shared_ms if own_ms or others_ms else None
