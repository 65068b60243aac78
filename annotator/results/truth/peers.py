"""Comparing one person's marks with the consensus of everyone else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

import numpy as np

from annotator.results.truth.models import VideoConsensus
from annotator.work.models import Assignment
from engine.interval_rows import IntervalRows
from engine.labels.merging import Consensus
from engine.marks import Role, Viewing
from engine.metrics import TOLERANCE_MS, Overlap, overlap_each
from engine.track_rows import TrackRows

POINT_MS = TOLERANCE_MS  # what a point weighs beside the marked time of states


class PeerComparison(NamedTuple):
    """One assignment compared with the others' consensus, over the `shared_ms` that they saw too.

    `company` is the largest number of others who saw any one instant. `labels` leaves out labels that neither
    side marked.
    """

    company: int
    shared_ms: int
    labels: dict[str, Overlap]

    @property
    def overall(self) -> Overlap:
        return Overlap.total(self.labels.values())

    @property
    def disputed_share(self) -> float:
        """The share of the shared time that only one side marked."""
        both_ms, own_ms, others_ms = self.overall
        return (own_ms + others_ms - 2 * both_ms) / self.shared_ms


def compare_with_peers(
    work: Mapping[int, list[Viewing]], merged: Mapping[str, Consensus]
) -> dict[int, PeerComparison]:
    """Compare each assignment on one video with the others, if anyone else saw its time.

    It need not be a voter.
    """
    by_key: dict[str, dict[int, list[Viewing]]] = defaultdict(lambda: defaultdict(list))
    for pk, viewings in work.items():
        for viewing in viewings:
            by_key[viewing.label][pk].append(viewing)
    found: dict[int, PeerComparison] = {}
    for key in sorted(by_key.keys() & merged.keys()):
        for pk, company, shared_ms, times in _compare_on_label(by_key[key], merged[key]):
            so_far = found.get(pk) or PeerComparison(0, 0, {})
            labels = so_far.labels | {key: times} if any(times) else so_far.labels
            found[pk] = PeerComparison(max(company, so_far.company), max(shared_ms, so_far.shared_ms), labels)
    return found


def _compare_on_label(
    work: Mapping[int, list[Viewing]], consensus: Consensus
) -> Iterator[tuple[int, int, int, Overlap]]:
    """For each assignment that shares time with others: its id, company, shared time and overlap."""
    ids = sorted(work, key=lambda pk: work[pk][0].role != Role.CROWD)
    voters = sum(work[pk][0].role == Role.CROWD for pk in ids)
    given = tracks_of([work[pk] for pk in ids])
    others = _others(consensus, [work[pk][0].annotator for pk in ids], given.seen, voters)
    shared, company = given.seen & others.seen, np.zeros(len(ids), int)
    np.maximum.at(company, shared.owner, consensus.votes.most_people(shared))
    company[:voters] -= 1
    overlaps = overlap_each(given, others)
    for index, shared_ms in enumerate(shared.totals_ms(len(ids)).tolist()):
        if shared_ms:
            times = overlaps[index]
            if given.points_ms[index] or others.points_ms[index]:
                times = Overlap(*(POINT_MS * each for each in times))
            yield ids[index], int(company[index]), shared_ms, times


def _others(consensus: Consensus, names: Sequence[str], seen: IntervalRows, voters: int) -> TrackRows:
    """The consensus without each person. It is known already for the `voters`, who come first."""
    known = consensus.of_others.take(
        np.array([consensus.votes.numbers[name] for name in names[:voters]], int)
    )
    if voters == len(names):
        return known
    return TrackRows.concatenate([known, consensus.without(names[voters:], seen.between(voters, len(names)))])


def tracks_of(assignments: Sequence[Sequence[Viewing]]) -> TrackRows:
    """A track for each assignment's viewings of one label."""
    viewings = list(chain.from_iterable(assignments))
    assignment = np.arange(len(assignments)).repeat(list(map(len, assignments)))
    marks = IntervalRows.of([viewing.marks for viewing in viewings])
    seen = IntervalRows.of([[viewing.seen or (0, 0) for viewing in viewings]]).owned_by(assignment)
    points_ms = [
        tuple([point.time_ms for viewing in looks for point in viewing.points]) for looks in assignments
    ]
    return TrackRows(marks.owned_by(assignment[marks.owner]).united(), seen.united(), points_ms)


def mean_agreement(consensus: Consensus) -> float | None:
    """The mean F1 of each voter against the others, on one label in one video."""
    f1s = (times.f1 for times in overlap_each(consensus.votes.given.tracks, consensus.of_others))
    return fmean(known) if (known := [f1 for f1 in f1s if f1 is not None]) else None


def stored_comparisons(assignments: Iterable[Assignment]) -> dict[int, PeerComparison]:
    """The stored comparisons by assignment id, in one query.

    An assignment that nobody else overlaps has none.
    """
    videos = {assignment.pk: assignment.video_id for assignment in assignments}
    rows = VideoConsensus.objects.filter(video__in=set(videos.values())).values_list(
        "peer_comparisons", flat=True
    )
    return {
        int(pk): PeerComparison(company, shared_ms, {key: Overlap(*times) for key, times in labels.items()})
        for stored in rows
        for pk, (company, shared_ms, labels) in stored.items()
        if int(pk) in videos
    }
