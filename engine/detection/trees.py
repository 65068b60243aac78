"""Decision trees as plain arrays.

scikit-learn grows the trees (see `learners`) and NumPy walks them. So a model file holds numbers only,
outlives the version that trained it, and cannot steer compiled code outside its arrays.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.detection.registry import MAX_TREES
from engine.errors import InputError

LEAF = -1
MAX_DEPTH = 1000
MAX_VALUE = 1e30  # so that no sum overflows
WALKS_AT_ONCE = 1 << 15  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Trees:
    """Trees that share one table of nodes. A row's answer is the sum of the leaves that it reaches.

    From node i a row goes to `children[i, 0]` if `row[feature[i]] <= value[i]`, else to `children[i, 1]`.
    Where `feature[i]` is LEAF, `value[i]` is the leaf's answer.
    """

    width: int
    roots: np.ndarray
    feature: np.ndarray
    value: np.ndarray
    children: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Trees]) -> Trees:
        starts = np.cumsum([0, *(len(part.feature) for part in parts[:-1])], dtype=np.int32)
        return cls(
            parts[0].width,
            np.concatenate([part.roots + start for part, start in zip(parts, starts, strict=True)]),
            np.concatenate([part.feature for part in parts]),
            np.concatenate([part.value for part in parts]),
            np.concatenate([part.children + start for part, start in zip(parts, starts, strict=True)]),
        )

    def rescaled(self, slope: float, offset: float) -> Trees:
        """Trees whose answer is `slope` times ours, plus `offset`."""
        answer = slope * self.value + offset / len(self.roots)
        return replace(self, value=np.where(self.feature == LEAF, answer, self.value).astype(np.float32))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        if rows.shape[1] != self.width:
            raise InputError(
                f"The model expects {self.width} features where its method gives {rows.shape[1]}, "
                "so its file is damaged. Train the model again."
            )
        rows = np.ascontiguousarray(rows, np.float32)
        step = max(1, WALKS_AT_ONCE // len(self.roots))
        sums = [self._walk(rows[first : first + step]) for first in range(0, len(rows), step)]
        return np.concatenate([np.empty(0), *sums])

    def _walk(self, rows: np.ndarray) -> np.ndarray:
        """Take every row down every tree, one level at a time."""
        total = np.zeros(len(rows))
        row = np.tile(np.arange(len(rows)), len(self.roots))
        node = np.repeat(self.roots, len(rows))
        while len(node):
            feature, value = self.feature.take(node), self.value.take(node)
            arrived = feature == LEAF
            if arrived.any():
                total += np.bincount(row[arrived], value[arrived], len(rows))
                onward = np.flatnonzero(~arrived)
                row, node, feature, value = (each.take(onward) for each in (row, node, feature, value))
            goes_right = rows.take(row * self.width + feature) > value
            node = self.children.take(2 * node + goes_right)
        return total

    def is_sound(self) -> bool:
        """Whether every walk stays inside the arrays and soon ends at a finite number."""
        arrays = (self.roots, self.feature, self.value, self.children)
        count = self.feature.size
        return (
            [array.dtype for array in arrays] == [np.int32, np.int16, np.float32, np.int32]
            and [array.shape for array in arrays] == [(self.roots.size,), (count,), (count,), (count, 2)]
            and 0 < self.roots.size <= MAX_TREES
            and bool((np.abs(self.value) < MAX_VALUE).all())
            and bool(((self.feature >= LEAF) & (self.feature < self.width)).all())
            and self._all_paths_end()
        )

    def _all_paths_end(self) -> bool:
        level, unvisited = self.roots, len(self.feature)
        for _ in range(MAX_DEPTH):
            unvisited -= len(level)  # a cycle uses up more nodes than there are
            if unvisited < 0 or level.min() < 0 or level.max() >= len(self.feature):
                return False
            level = self.children[level[self.feature[level] != LEAF]].ravel()
            if not len(level):
                return True
        return False
