"""The order in which stretches are shown to the person who checks."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.checking.coverage import BLIND_MS, SLIVER_MS, Coverage
from engine.detection.seconds import covered_ms, sureness
from engine.intervals import NO_TIME, Interval, Intervals
from engine.marks import Group, Role

CONTEXT_MS = 1000
"""Played before and after a stretch."""
LENGTHS_S = np.array([2, 3, 4, 6, 8, 12])
STARTER_MS = 12_000
BLIND_SHARE = 0.2
GROWTH_SHARE, GROWTH_MS = 0.2, (60_000, 300_000)
LEAST_DOUBT = 1e-4
"""Keeps the time of which a model is certain in the queue, at its end."""


class Pick(NamedTuple):
    """A stretch to show. One with no role is not shown: it records blind time that the queue has passed."""

    video: int
    stretch: Interval
    role: Role | None


def doubts(scores: Mapping[str, np.ndarray], choices: Iterable[Group]) -> np.ndarray:
    """For each second, the number of groups and lone labels in which the model expects to be wrong."""
    stacks = ([scores[label] for label in choice if label in scores] for choice in choices)
    return np.sum([1 - sureness(np.array(stack)) for stack in stacks if stack], axis=0)


def is_time_to_train(labelled_ms: int, trained_ms: int) -> bool:
    """Whether the labelled time has grown enough since a model last learned from `trained_ms` of it."""
    least_ms, most_ms = GROWTH_MS
    return labelled_ms - trained_ms >= min(max(least_ms, GROWTH_SHARE * trained_ms), most_ms)


def starters(videos: Sequence[Coverage], taken: Mapping[int, Intervals], count: int) -> list[Pick]:
    """Random stretches to mark while there is no model yet."""
    drawn = islice(_drawn(videos, taken, STARTER_MS), count)
    return [Pick(number, stretch, Role.STARTER) for number, time in drawn for stretch in time]


def plan(
    videos: Sequence[Coverage],
    doubt: Iterable[tuple[int, np.ndarray]],
    taken: Mapping[int, Intervals],
    shown: Mapping[Role, int],
    count: int,
) -> list[Pick]:
    """The `count` most doubtful stretches, with blind ones mixed in.

    `doubt` gives videos' numbers with their `doubts`, `taken` is the time that someone is looking at now,
    and `shown` counts the stretches that were handed out before.
    """
    ranked = {each.number: each.unlabelled - each.passed - taken.get(each.number, NO_TIME) for each in videos}
    free = {video.number: video.remainder - taken.get(video.number, NO_TIME) for video in videos}
    blind = {video.number: video.blind for video in videos}
    blind_count, checked_count = shown.get(Role.BLIND, 0), shown.get(Role.CHECKED, 0)
    drawn, picks = _drawn(videos, taken, BLIND_MS), list[Pick]()

    def give(number: int, time: Intervals, role: Role) -> int:
        stretches = (time & free[number]).at_least(SLIVER_MS)
        free[number] -= stretches
        if role == Role.BLIND:
            blind[number] |= stretches
        picks.extend(Pick(number, stretch, role) for stretch in stretches)
        return len(stretches)

    # Blind time is ranked like any other, so that the blind sample stays like the unchecked time.
    candidates = ((number, video_doubt, ranked[number]) for number, video_doubt in doubt)
    for number, time in most_doubtful(candidates, count):
        while blind_count < BLIND_SHARE * (blind_count + checked_count) - 0.5 and (lot := next(drawn, None)):
            blind_count += give(*lot, Role.BLIND)
        picks.extend(Pick(number, stretch, None) for stretch in time & blind[number])
        checked_count += give(number, time, Role.CHECKED)
    return picks


def most_doubtful(
    videos: Iterable[tuple[int, np.ndarray, Intervals]], count: int
) -> list[tuple[int, Intervals]]:
    """The most doubtful stretches. Takes each video's number, doubts and free time, one video at a time."""
    best: list[tuple[float, int, int, Intervals]] = []
    for number, doubt, time in videos:
        for merit, window in _windows(doubt, time):
            if len(best) == count and merit <= best[0][0]:
                break
            entry = merit, number, window.start_ms, time & Intervals([window])
            (heapq.heappushpop if len(best) == count else heapq.heappush)(best, entry)
    return [(number, time) for _, number, _, time in sorted(best, reverse=True)]


def _windows(doubt: np.ndarray, time: Intervals) -> Iterator[tuple[float, Interval]]:
    """Stretches that do not overlap, in order of their doubt for each second watched, context included."""
    open_s = covered_ms(time.at_least(SLIVER_MS), 1000 * np.arange(len(doubt) + 1)) / 1000
    totals = np.append(0, ((doubt.clip(0) + LEAST_DOUBT) * open_s).cumsum())
    starts = np.arange(len(doubt))[:, None]
    stops = starts + LENGTHS_S
    merits = (totals[stops.clip(max=len(doubt))] - totals[starts]) / (LENGTHS_S + 2 * CONTEXT_MS / 1000)
    while merits.size and merits.flat[top := merits.argmax()] > 0:
        start, stop = int(top // len(LENGTHS_S)), int(stops.flat[top])
        yield float(merits.flat[top]), Interval(1000 * start, 1000 * stop)
        near = slice(max(0, start - LENGTHS_S[-1]), stop)
        merits[near][stops[near] > start] = 0


def _drawn(
    videos: Sequence[Coverage], taken: Mapping[int, Intervals], length_ms: int
) -> Iterator[tuple[int, Intervals]]:
    """The free time of all videos, lowest lot first."""

    def of(video: Coverage) -> Iterator[tuple[float, int, Intervals]]:
        free = video.remainder - taken.get(video.number, NO_TIME)
        return ((lot, video.number, time) for lot, time in video.by_lot(free, length_ms))

    return ((number, time) for _, number, time in heapq.merge(*map(of, videos)))
