"""Agreement on events: how many of two people's onsets or points pair up within a tolerance."""

import numpy as np

from engine.agreement.estimates import ratio, sum_by
from engine.agreement.kappa import PairRows
from engine.evidence import expand_ranges
from engine.labels.votes import Votes


def event_f1(sums: np.ndarray) -> np.ndarray:
    """Event F1 from rows of sums. The columns are the matches, and both people's events together."""
    return ratio(2 * sums[:, 0], sums[:, 1])


def event_sums(votes: Votes, tolerance_ms: int, block_ms: int) -> PairRows:
    """What `event_f1` takes, for all pairs at once, each over the time that both saw."""
    onsets = [ballot.onsets_ms for ballot in votes.ballots]
    times_ms = np.concatenate(onsets).astype(np.int64)
    order = np.argsort(times_ms, kind="stable")
    times_ms, owner = times_ms[order], np.repeat(np.arange(len(onsets)), list(map(len, onsets)))[order]

    # Each event, once for each other person who saw its time.
    seen = votes.seen
    span, event = expand_ranges(
        *(times_ms.searchsorted(votes.edges_ms[ends]) for ends in (seen.first, seen.stop))
    )
    others = seen.person[span] != owner[event]
    event, witness = event[others], seen.person[span[others]]

    # Every two events that lie within the tolerance, where each person saw the time of the other's event.
    ours, theirs = expand_ranges(
        times_ms.searchsorted(times_ms - tolerance_ms),
        times_ms.searchsorted(times_ms + tolerance_ms, "right"),
    )
    people = len(onsets)
    witnessed = event * people + witness
    possible = (owner[ours] < owner[theirs]) & np.isin(ours * people + owner[theirs], witnessed)
    possible &= np.isin(theirs * people + owner[ours], witnessed)
    ours, theirs = _one_to_one(ours[possible], theirs[possible], owner, people)

    event, partner = np.append(ours, event), np.append(owner[theirs], witness)
    first, second = np.minimum(owner[event], partner), np.maximum(owner[event], partner)
    is_match = np.arange(len(event)) < len(ours)
    keys = ((times_ms[event] // block_ms) * people + first) * people + second
    keys, sums = sum_by(keys, np.column_stack((is_match, ~is_match)).astype(float))
    return PairRows(list(votes.numbers), keys // people**2, keys // people % people, keys % people, sums)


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
