"""Asking another person only while the consensus on a chunk is uncertain."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.evidence import probability
from engine.intervals import Interval
from engine.labels.merging import Consensus
from engine.labels.reliability import Reliability, assumed_log_odds
from engine.labels.votes import Votes

MAX_DOUBT = 0.05


def doubts_of(labels: Iterable[Consensus], chunks: Sequence[Interval]) -> list[float]:
    """For each chunk of a video, the doubt about its least certain label."""
    rows = [[0.0] * len(chunks)]
    for result in labels:
        rows += [doubts(result.votes, chunks, result.reliability), _doubts_of_points(result, chunks)]
    return np.max(rows, axis=0).tolist()


def _doubts_of_points(result: Consensus, chunks: Sequence[Interval]) -> list[float]:
    """For each chunk, the share of the points marked in it that is expected to be decided wrongly."""
    times_ms = np.array([event.time_ms for event in result.candidates])
    marked, seen = np.reshape(
        [(len(candidate.points), candidate.voters) for candidate in result.candidates], (-1, 2)
    ).T
    wrong = probability(-np.abs(assumed_log_odds(marked, seen)))
    inside = (wrong[slice(*times_ms.searchsorted(chunk))] for chunk in chunks)
    return [float(doubts.mean()) if len(doubts) else 0.0 for doubts in inside]


def doubts(votes: Votes, chunks: Iterable[Interval], reliability: Reliability) -> list[float]:
    """For each chunk, the time that is expected to be wrong, over the time that such a chunk has marked."""
    chunks = list(chunks)
    seen = votes.count()[1] > 0
    wrong = seen * probability(-np.abs(reliability.log_odds(votes, reliability.weights(votes))))
    usual_ms = reliability.prevalence * np.maximum(votes.integrate(seen, chunks), 1)
    return (votes.integrate(wrong, chunks) / usual_ms).tolist()


def people_wanted(have: int, doubt: float, fewest: int, most: int) -> int:
    """How many people in all a chunk should get, now that `have` have labelled it."""
    return max(fewest, min(most, have + (doubt > MAX_DOUBT)))
