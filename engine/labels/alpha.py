"""Krippendorff's alpha: 1 for full agreement, 0 for what chance would give."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from engine.intervals import Interval
from engine.labels.votes import Votes

RESAMPLES = 1000
ENOUGH_VIDEOS = 10
BLOCK_MS = 60_000


class Alpha(NamedTuple):
    """With its 95% confidence interval. None where alpha is undefined: no pairs, or no variation."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


def alpha_over_time(videos: Collection[Votes]) -> Alpha:
    """Each millisecond that two or more people saw is a unit, with the values marked and unmarked.

    Neighbouring milliseconds are far from independent, so the bootstrap resamples whole videos or, when
    there are too few of them, whole minutes.
    """
    by_video = len(videos) >= ENOUGH_VIDEOS
    blocks = np.array([row for votes in videos for row in _block_sums(votes, by_video) if row[0] + row[1]])
    if not len(blocks) or not blocks.sum(axis=0)[:2].all():
        return Alpha()
    value = float(_binary_alpha(*blocks.sum(axis=0)))
    if len(blocks) < 2:
        return Alpha(value)
    random = np.random.default_rng(0)
    draws = np.array(
        [blocks[random.integers(len(blocks), size=len(blocks))].sum(axis=0) for _ in range(RESAMPLES)]
    )
    low, high = np.percentile(_binary_alpha(*draws[draws[:, :2].all(axis=1)].T), (2.5, 97.5)).tolist()
    return Alpha(value, low, high)


def _block_sums(votes: Votes, whole: bool) -> Iterable[tuple[float, ...]]:
    """For each block: the marked votes, the unmarked votes, and their coincidences."""
    marked, seen = votes.count()
    step_ms = votes.duration_ms if whole else BLOCK_MS
    blocks = [Interval(start_ms, start_ms + step_ms) for start_ms in range(0, votes.duration_ms, step_ms)]
    terms = (marked, seen - marked, marked * (seen - marked) / np.maximum(seen - 1, 1))
    return zip(*(votes.integrate(term * (seen > 1), blocks) for term in terms), strict=True)


def _binary_alpha(marked: np.ndarray, unmarked: np.ndarray, coincidences: np.ndarray) -> np.ndarray:
    return 1 - (marked + unmarked - 1) * coincidences / (marked * unmarked)


class AnswerAgreement(NamedTuple):
    """`same` is the chance that two people who marked the same interval gave the same answer."""

    intervals: int
    same: float | None
    alpha: float | None


def alpha_of_answers(tallies: Iterable[list[tuple[str, int]]]) -> AnswerAgreement:
    """Each tally is a unit: the answers on one interval, with how many people gave each."""
    totals: dict[str, int] = {}
    intervals, alike = 0, 0.0
    for tally in tallies:
        people = sum(count for _, count in tally)
        if people < 2:
            continue
        intervals += 1
        for answer, count in tally:
            totals[answer] = totals.get(answer, 0) + count
            alike += count * (count - 1) / (people - 1)
    if not intervals:
        return AnswerAgreement(0, None, None)
    answers = sum(totals.values())
    unlike_by_chance = (answers**2 - sum(count**2 for count in totals.values())) / (answers - 1)
    alpha = 1 - (answers - alike) / unlike_by_chance if unlike_by_chance else None
    return AnswerAgreement(intervals, alike / answers, alpha)
