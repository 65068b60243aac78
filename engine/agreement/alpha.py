"""Krippendorff's alpha: 1 for full agreement, 0 for what chance would give."""

from collections import Counter
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np

from engine.agreement.estimates import ratio, sum_by
from engine.labels.votes import Votes


def alpha(sums: np.ndarray) -> np.ndarray:
    """Alpha from rows of sums.

    The columns are the marked votes, the unmarked votes, and their coincidences.
    """
    marked, unmarked, coincidences = sums.T
    return 1 - ratio((marked + unmarked - 1) * coincidences, marked * unmarked)


def vote_sums(votes: Votes, block_ms: int) -> tuple[np.ndarray, np.ndarray]:
    """The blocks, and what `alpha` takes for each. A unit is a millisecond that two or more saw."""
    marked, seen = votes.count()
    terms = np.column_stack((marked, seen - marked, marked * (seen - marked) / np.maximum(seen - 1, 1)))
    compared = seen > 1
    return sum_by(votes.edges_ms[:-1][compared] // block_ms, (terms * votes.lengths_ms[:, None])[compared])


@dataclass
class AnswerTally:
    """The answers to one question. Each mark on which two or more people answered is a unit."""

    units: int = 0
    alike: float = 0
    totals: Counter[str] = field(default_factory=Counter)

    def add(self, answers: list[tuple[str, int]]) -> None:
        """`answers` gives each answer on one mark, with the number of people who gave it."""
        people = sum(map(itemgetter(1), answers))
        if people > 1:
            self.units += 1
            for answer, count in answers:
                self.totals[answer] += count
                self.alike += count * (count - 1) / (people - 1)

    def figures(self) -> dict[str, float | None]:
        """`same` is the chance that two people who made the same mark gave the same answer."""
        if not self.units:
            return {"intervals": 0, "same": None, "alpha": None}
        answers = self.totals.total()
        unlike_by_chance = (answers**2 - sum(count**2 for count in self.totals.values())) / (answers - 1)
        value = 1 - (answers - self.alike) / unlike_by_chance if unlike_by_chance else None
        return {"intervals": self.units, "same": self.alike / answers, "alpha": value}
