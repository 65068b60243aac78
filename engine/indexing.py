"""Working on many ranges or groups at once, where NumPy has no single call for it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np


def expand_ranges(firsts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number in every range, as two arrays: the range's index, and the number."""
    counts = stops - firsts
    index = np.arange(len(counts)).repeat(counts)
    return index, np.arange(len(index)) - (counts.cumsum() - stops)[index]


def group_ends(is_new: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's first and last index among `size` rows. `is_new[i]` says that row i + 1 begins one."""
    bounds = np.concatenate(([True], is_new, [True]))[: size + 1].nonzero()[0]
    return bounds[:-1], bounds[1:] - 1


def among(values: np.ndarray, in_order: np.ndarray) -> np.ndarray:
    """As `np.isin`, but several times as fast, because the array to look in is sorted."""
    if not len(in_order):
        return np.zeros(len(values), bool)
    return in_order.take(in_order.searchsorted(values), mode="clip") == values


def lots(costs: np.ndarray, budget: int) -> Iterator[slice]:
    """Cut rows into at least one run, each of which costs about `budget`, so that memory stays small."""
    lot = costs.cumsum() // budget
    cuts = (lot[1:] != lot[:-1]).nonzero()[0] + 1
    return (slice(*ends) for ends in pairwise((0, *cuts.tolist(), len(costs))))
