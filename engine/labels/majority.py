"""The consensus rule of Su and Grauman, Detecting Engagement in Egocentric Video (2016)."""

import numpy as np

from engine.indexing import group_ends
from engine.interval_rows import IntervalRows
from engine.labels.votes import Votes

BRUSH_MS = 1000
"""The paper drops every run under a second. Here it must also be a small part of the marks that made it."""
BRUSH_IOU = 0.1


def decide_by_majority(votes: Votes, min_length_ms: int) -> IntervalRows:
    """Keep what more than half marked, drop slivers, and replace each run by its tightest mark."""
    marked, seen = votes.count()
    runs = votes.where_in_parts(2 * marked > seen)
    runs = runs.pick(runs.lengths_ms >= min_length_ms)
    marks = IntervalRows.from_line(votes.edges_ms[votes.marked.first], votes.edges_ms[votes.marked.stop])

    # A mark that covers more than half of a run offers to replace it, but not with an end that is a cut.
    mark, run, shared = marks.crossings(runs)
    covers = 2 * shared.lengths_ms > runs.lengths_ms[run]
    mark, run, shared_ms = mark[covers], run[covers], shared.lengths_ms[covers]
    name, lengths_ms = votes.name_of[votes.marked.person[mark]], marks.lengths_ms[mark]
    starts_ms, ends_ms = (
        np.where(votes.given.is_cut(name, own_ms[mark]), runs_ms[run], own_ms[mark])
        for own_ms, runs_ms in zip(marks[1:], runs[1:], strict=True)
    )
    ious = shared_ms / (lengths_ms + runs.lengths_ms[run] - shared_ms)

    # Ties go to the shorter and then the earlier mark, never to a name.
    order = np.lexsort((ends_ms, starts_ms, lengths_ms, -ious, run))
    best = order[group_ends(np.diff(run[order]) > 0, len(run))[0]]
    kept = np.ones(len(runs.owner), bool)
    if not min_length_ms:
        kept[run[best]] = (runs.lengths_ms[run[best]] >= BRUSH_MS) | (ious[best] >= BRUSH_IOU)
    runs.starts_ms[run[best]], runs.ends_ms[run[best]] = starts_ms[best], ends_ms[best]
    return runs.pick(kept).united()
