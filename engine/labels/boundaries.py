"""Placing an event's start and end. Only the people who marked the event have a say."""

import numpy as np

from engine.indexing import expand_ranges, group_ends
from engine.interval_rows import APART_MS
from engine.labels.votes import Votes


def widen(cores_ms: np.ndarray, votes: Votes, voting: np.ndarray) -> np.ndarray:
    """Move the ends of each (start, end) row out to the median of its supporters' own.

    a       ######
    b         ########
    c
    core      ####
    result   #######

    A mark that spans two cores offers each of them half of the gap, so the gap closes only if most of
    their supporters bridge it.
    """
    spans = votes.marked
    starts_ms, ends_ms = votes.edges_ms[spans.first], votes.edges_ms[spans.stop]
    first = cores_ms[:, 1].searchsorted(starts_ms, "right")
    stop = cores_ms[:, 0].searchsorted(ends_ms)
    # A row for each mark and each core that it reaches, in order of person and time.
    mark, core = expand_ranges(first, np.where(voting[spans.person] > 0, stop, first))
    if not len(mark):
        return cores_ms
    middles_ms = np.append((cores_ms[:-1, 1] + cores_ms[1:, 0]) // 2, 0)
    own_starts_ms = np.where(core > first[mark], middles_ms[core - 1], starts_ms[mark])
    own_ends_ms = np.where(core < stop[mark] - 1, middles_ms[core], ends_ms[mark])

    # Someone with several marks in one core offers the start of the first and the end of the last.
    offer = spans.person[mark] * len(cores_ms) + core
    opens, closes = group_ends(offer[1:] != offer[:-1], len(offer))
    supported, median_starts_ms = _medians(core[opens], own_starts_ms[opens])
    _, median_ends_ms = _medians(core[closes], own_ends_ms[closes])
    widened_ms = cores_ms.copy()
    widened_ms[supported, 0] = np.minimum(cores_ms[supported, 0], median_starts_ms)
    widened_ms[supported, 1] = np.maximum(cores_ms[supported, 1], median_ends_ms)
    return widened_ms


def _medians(keys: np.ndarray, times_ms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys that occur, and the median of each one's times. A later key is never in an earlier part."""
    part_ms = times_ms // APART_MS * APART_MS
    keys, in_part_ms = np.divmod(np.sort(keys * APART_MS + times_ms - part_ms), APART_MS)
    times_ms = np.sort(part_ms) + in_part_ms
    firsts, lasts = group_ends(keys[1:] != keys[:-1], len(keys))
    return keys[firsts], (times_ms[(firsts + lasts) // 2] + times_ms[(firsts + lasts + 1) // 2]) // 2
