"""Asking another person only while the consensus on a chunk is uncertain."""

from collections.abc import Iterable

import numpy as np

from engine.evidence import probability
from engine.intervals import Interval
from engine.labels.reliability import Reliability
from engine.labels.votes import Votes

MAX_DOUBT = 0.05


def doubts(votes: Votes, chunks: Iterable[Interval], reliability: Reliability) -> list[float]:
    """For each chunk, the time that is expected to be wrong, over the time that such a chunk has marked."""
    chunks = list(chunks)
    seen = votes.count()[1] > 0
    wrong = seen * probability(-np.abs(reliability.log_odds(votes, np.ones(len(votes.ballots)))))
    return [
        wrong_ms / (reliability.prevalence * max(seen_ms, 1))
        for wrong_ms, seen_ms in zip(
            votes.integrate(wrong, chunks), votes.integrate(seen, chunks), strict=True
        )
    ]


def people_wanted(have: int, doubt: float, fewest: int, most: int) -> int:
    """How many people in all a chunk should get, now that `have` have labelled it."""
    return max(fewest, min(most, have + (doubt > MAX_DOUBT)))
