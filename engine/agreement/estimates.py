"""A figure with its 95% confidence interval."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

Statistic = Callable[[np.ndarray], np.ndarray]
"""From rows of sums to a figure for each, which is NaN where it is undefined."""

FEWEST_UNITS = 3
ROWS_AT_ONCE = 100_000
"""A large crowd has millions of rows, and the jackknife makes several copies of those that it works on."""


class Estimate(NamedTuple):
    """A figure and its confidence interval. Any part is None if there is too little data for it."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def as_dict(self, name: str) -> dict[str, float | None]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole != 0)


def sum_by(keys: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys that occur, in order, and the sum of each one's rows."""
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[firsts]], np.add.reduceat(rows.take(order, axis=0), firsts)


def mean_over_pairs(
    statistic: Statistic, sums: np.ndarray, pairs: np.ndarray, units: np.ndarray, telling_units: int
) -> Estimate:
    """Pool each pair's rows of `sums`, and average the statistic over the pairs for which it is defined.

    The interval is a jackknife, which leaves out one unit (such as a video) at a time. Only the
    `telling_units`, in which something was marked, count toward its degrees of freedom. Rows come in order
    of their units.
    """
    if not len(sums):
        return Estimate()
    pairs = _ranks(pairs)
    totals = np.column_stack([np.bincount(pairs, column) for column in sums.T])
    values = statistic(totals)
    if np.isnan(values).all():
        return Estimate()
    value = float(np.nanmean(values))
    if telling_units < FEWEST_UNITS or abs(value) >= 1:
        return Estimate(value)

    addends, changes = _addends(values), []
    for low, high in pairwise(np.unique([*units.searchsorted(units[::ROWS_AT_ONCE]), len(units)])):
        keys = units[low:high].astype(np.int64) * len(totals) + pairs[low:high]
        keys, key_sums = sum_by(keys, sums[low:high].astype(float))
        unit, pair = np.divmod(keys, len(totals))
        changes.append(
            sum_by(
                unit, _addends(statistic(totals.take(pair, axis=0) - key_sums)) - addends.take(pair, axis=0)
            )[1]
        )
    without = ratio(*(addends.sum(axis=0) + np.concatenate(changes)).T)
    error = float(np.sqrt((len(without) - 1) * np.var(without)))
    return _around(value, error, telling_units - 1) if error > 1e-9 else Estimate(value)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Number the different values from 0. `np.unique` would take thrice the memory for this."""
    order, ranks = values.argsort(), np.zeros(len(values), np.int32)
    in_order = values[order]
    ranks[order[1:]] = (in_order[1:] != in_order[:-1]).cumsum(dtype=np.int32)
    return ranks


def _addends(values: np.ndarray) -> np.ndarray:
    """Each value's contribution to the sum and to the count, in a mean that skips NaN."""
    return np.column_stack((np.nan_to_num(values), ~np.isnan(values)))


def _around(value: float, error: float, degrees_of_freedom: int) -> Estimate:
    """The interval on Fisher's z scale so that a figure near 1 has more room below it than above."""
    from scipy.special import stdtrit

    reach = stdtrit(degrees_of_freedom, 0.975) * error / (1 - value**2)
    return Estimate(value, *np.tanh(np.arctanh(value) + np.array([-reach, reach])).tolist())
