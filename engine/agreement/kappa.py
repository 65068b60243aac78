"""Cohen's kappa over time, for each pair of people. A label alone is a group of one.

It equals kappa over frames of a millisecond, but costs only as much as there are marks.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.agreement.estimates import ratio
from engine.agreement.spells import Spells
from engine.labels.votes import Votes, edges_of


class PairRows(NamedTuple):
    """A row of `sums` for each block of a video and pair of people, who are numbered as in `names`."""

    names: Sequence[str]
    block: np.ndarray
    first: np.ndarray
    second: np.ndarray
    sums: np.ndarray


def number_rows(
    block: np.ndarray, first: np.ndarray, second: np.ndarray, people: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For items that are to be added up as `PairRows`: each item's row, and each row's block and people."""
    keys, row = np.unique((block * people + first) * people + second, return_inverse=True)
    return row, keys // people**2, keys // people % people, keys % people


def kappa(sums: np.ndarray) -> np.ndarray:
    """Kappa from rows of sums.

    The columns are the time in the same state, then each person's time in each state.
    """
    first, second = np.split(sums[:, 1:], 2, axis=1)
    shared, by_chance = np.einsum("ij->i", first), np.einsum("ij,ij->i", first, second)
    return ratio(shared * sums[:, 0] - by_chance, shared**2 - by_chance)


def state_sums(group: Sequence[Votes], block_ms: int) -> tuple[PairRows, np.ndarray]:
    """What `kappa` takes, and the confusion matrix of all pairs, over the time when both saw every label.

    The last state is "none of them". The rows of the matrix are for the person whose name comes first.
    """
    spells, states = Spells.of(group), len(group) + 1
    if block_ms < group[0].duration_ms:
        spells = spells.cut_at(_block_edges_ms(group, block_ms))
    parts, confusion_ms = [], np.zeros(states**2)
    for met in spells.meetings():
        row, *whose = number_rows(met.starts_ms // block_ms, met.first, met.second, len(spells.names))
        lengths_ms, rows = (met.ends_ms - met.starts_ms).astype(float), len(whose[0])
        same_ms = np.bincount(row, lengths_ms * (met.first_state == met.second_state), rows)
        each_ms = (
            np.bincount(row * states + state, lengths_ms, rows * states).reshape(rows, states)
            for state in (met.first_state, met.second_state)
        )
        parts.append((*whose, np.column_stack((same_ms, *each_ms))))
        confusion_ms += np.bincount(met.first_state * states + met.second_state, lengths_ms, states**2)
    columns = map(np.concatenate, zip(*parts, strict=True))
    return PairRows(spells.names, *columns), confusion_ms.reshape(states, states)


def _block_edges_ms(group: Sequence[Votes], block_ms: int) -> np.ndarray:
    """A block runs on until someone's vote changes, so that one long pause is not many units of evidence."""
    edges_ms = edges_of(*(votes.edges_ms for votes in group))
    return edges_of(edges_ms[edges_ms.searchsorted(np.arange(0, edges_ms[-1], block_ms))], edges_ms[-1:])
