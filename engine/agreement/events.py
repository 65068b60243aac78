"""Agreement on events: how many of two people's onsets or points pair up within a tolerance."""

import numpy as np

from engine.agreement.estimates import ratio
from engine.agreement.kappa import PairRows, number_rows
from engine.indexing import expand_ranges
from engine.labels.votes import Votes


def event_f1(sums: np.ndarray) -> np.ndarray:
    """Event F1 from rows of sums. The columns are the matches, and both people's events together."""
    return ratio(2 * sums[:, 0], sums[:, 1])


def event_sums(votes: Votes, tolerance_ms: int, block_ms: int) -> PairRows:
    """What `event_f1` takes, for all pairs at once, each over the time that both saw."""
    owner, times_ms = votes.onsets
    order = np.argsort(times_ms, kind="stable")
    owner, times_ms, people = owner[order], times_ms[order], len(votes.names)

    # Each event, once for each other person who saw its time.
    seen = votes.given.tracks.seen
    stretch, event = expand_ranges(times_ms.searchsorted(seen.starts_ms), times_ms.searchsorted(seen.ends_ms))
    others = seen.owner[stretch] != owner[event]
    event, witness = event[others], seen.owner[stretch[others]]

    # Every two events that lie within the tolerance, where each person saw the time of the other's event.
    ours, theirs = expand_ranges(
        times_ms.searchsorted(times_ms - tolerance_ms),
        times_ms.searchsorted(times_ms + tolerance_ms, "right"),
    )
    in_order = owner[ours] < owner[theirs]
    ours, theirs = ours[in_order], theirs[in_order]
    possible = seen.holds(owner[theirs], times_ms[ours]) & seen.holds(owner[ours], times_ms[theirs])
    ours, theirs = _one_to_one(ours[possible], theirs[possible], owner, people)

    event, partner = np.append(ours, event), np.append(owner[theirs], witness)
    first, second = np.minimum(owner[event], partner), np.maximum(owner[event], partner)
    row, block, first, second = number_rows(times_ms[event] // block_ms, first, second, people)
    sums = [np.bincount(rows, minlength=len(block)) for rows in (row[: len(ours)], row[len(ours) :])]
    return PairRows(votes.names, block, first, second, np.transpose(sums))


def _one_to_one(
    ours: np.ndarray, theirs: np.ndarray, owner: np.ndarray, people: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of people, the largest number of matches that use no event twice.

    Taking matches greedily in order of time is optimal. Most events have only one possible match, and skip
    that step.
    """
    keys = ours * people + owner[theirs], theirs * people + owner[ours]
    taken = _occurs_once(keys[0]) & _occurs_once(keys[1])
    used = set()
    contested = np.flatnonzero(~taken)
    for index, our_key, their_key in zip(
        contested.tolist(), *(side[contested].tolist() for side in keys), strict=True
    ):
        if our_key not in used and their_key not in used:
            used |= {our_key, their_key}
            taken[index] = True
    return ours[taken], theirs[taken]


def _occurs_once(keys: np.ndarray) -> np.ndarray:
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[inverse] == 1
