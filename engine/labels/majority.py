"""The consensus rule of Su and Grauman, Detecting Engagement in Egocentric Video (2016)."""

import numpy as np

from engine.intervals import Interval, Intervals
from engine.labels.votes import Votes


def decide_by_majority(votes: Votes, voting: np.ndarray, min_length_ms: int) -> Intervals:
    """Keep what more than half marked, drop short runs, and move each run to the mark that fits it best."""
    marked, seen = votes.count(voting)
    runs = votes.where(2 * marked > seen).at_least(min_length_ms)
    counted = voting[votes.marked.person] > 0
    person = votes.marked.person[counted]
    starts_ms, ends_ms = (
        votes.edges_ms[votes.marked.first[counted]],
        votes.edges_ms[votes.marked.stop[counted]],
    )

    def snap(run: Interval) -> tuple[int, int]:
        shared_ms = np.minimum(ends_ms, run.end_ms) - np.maximum(starts_ms, run.start_ms)
        covering = np.flatnonzero(2 * shared_ms > run.length_ms)
        candidates = zip(*(array[covering].tolist() for array in (starts_ms, ends_ms, person)), strict=True)
        # Ties go to the shorter and then the earlier mark, never to a name.
        ranked = []
        for start_ms, end_ms, index in candidates:
            cuts_ms = votes.ballots[index].cuts_ms
            replacement = (
                run.start_ms if start_ms in cuts_ms else start_ms,
                run.end_ms if end_ms in cuts_ms else end_ms,
            )
            ranked.append((-run.iou(Interval(start_ms, end_ms)), end_ms - start_ms, replacement))
        return min(ranked)[-1] if ranked else run

    return Intervals(map(snap, runs))
