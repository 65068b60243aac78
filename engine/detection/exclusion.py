"""Keeping apart the marks of a group whose labels were predicted one by one."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from engine.marks import Mark


def exclusive(by_label: Mapping[str, Sequence[Mark]]) -> dict[str, tuple[Mark, ...]]:
    """Where marks overlap, the one with the higher score keeps the time."""
    ranked = sorted(
        ((mark, label) for label in by_label for mark in by_label[label]), key=lambda pair: pair[0].score or 0
    )
    edges_ms = np.unique([edge_ms for mark, _ in ranked for edge_ms in mark.interval]).tolist()
    owners = np.full(len(edges_ms), -1)  # of the time from each edge to the next
    for rank, (mark, _) in enumerate(ranked):
        owners[slice(*np.searchsorted(edges_ms, mark.interval))] = rank
    kept: dict[str, list[Mark]] = {label: [] for label in by_label}
    changes = np.flatnonzero(np.diff(owners, prepend=-1))
    for first, stop in pairwise(changes):
        if owners[first] >= 0:
            mark, label = ranked[owners[first]]
            kept[label].append(Mark(edges_ms[first], edges_ms[stop], mark.score))
    return {label: tuple(marks) for label, marks in kept.items()}
