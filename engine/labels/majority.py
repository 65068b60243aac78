"""The consensus rule of Su and Grauman, Detecting Engagement in Egocentric Video (2016)."""

import numpy as np

from engine.intervals import Interval, Intervals
from engine.labels.votes import Votes

BRUSH_MS = 1000
"""The paper drops every run under a second. Here it must also be a small part of the marks that made it."""
BRUSH_IOU = 0.1


def decide_by_majority(votes: Votes, voting: np.ndarray, min_length_ms: int) -> Intervals:
    """Keep what more than half marked, drop slivers, and replace each run by its tightest mark."""
    marked, seen = votes.count(voting)
    runs = votes.where(2 * marked > seen).at_least(min_length_ms)

    # Only a mark that holds a run's middle can cover more than half of it.
    middles_ms = [(start_ms + end_ms) / 2 for start_ms, end_ms in runs]
    starts_ms, ends_ms = votes.edges_ms[votes.marked.first], votes.edges_ms[votes.marked.stop]
    first_run, stop_run = np.searchsorted(middles_ms, (starts_ms, ends_ms))
    marks = np.column_stack((votes.marked.person, starts_ms, ends_ms, first_run, stop_run))

    offers: list[list[tuple[float, int, Interval]]] = [[] for _ in runs]
    for person, start_ms, end_ms, first, stop in marks[voting[votes.marked.person] > 0].tolist():
        mark = Interval(start_ms, end_ms)
        for index in range(first, stop):
            run = runs[index]
            if 2 * run.overlap_ms(mark) > run.length_ms:
                replacement = _replacement(run, mark, votes.ballots[person].cuts_ms)
                # Ties go to the shorter and then the earlier mark, never to a name.
                offers[index].append((-run.iou(mark), mark.length_ms, replacement))
    best = (min(offered, default=(-1, 0, run)) for run, offered in zip(runs, offers, strict=True))
    return Intervals(
        replacement
        for run, (minus_iou, _, replacement) in zip(runs, best, strict=True)
        if min_length_ms or run.length_ms >= BRUSH_MS or -minus_iou >= BRUSH_IOU
    )


def _replacement(run: Interval, mark: Interval, cuts_ms: frozenset[int]) -> Interval:
    """The mark's interval as a replacement for the run. An end that a chunk's edge made is not used."""
    return Interval(
        run.start_ms if mark.start_ms in cuts_ms else mark.start_ms,
        run.end_ms if mark.end_ms in cuts_ms else mark.end_ms,
    )
