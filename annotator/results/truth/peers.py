"""Comparing one person's marks with the consensus of everyone else."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from annotator.results.truth.models import VideoConsensus
from annotator.work.models import Assignment
from engine.intervals import Intervals
from engine.labels.ballots import by_label
from engine.labels.merging import Consensus
from engine.marks import Role, Track, Viewing
from engine.metrics import TOLERANCE_MS, Overlap, overlap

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
    people = {key: consensus.votes.count()[1] for key, consensus in merged.items()}
    found = {}
    for pk, viewings in work.items():
        company, shared_ms, labels = 0, 0, {}
        for key, label_viewings in by_label(viewings).items():
            if key not in merged:
                continue
            track, others = beside_others(label_viewings, merged[key])
            if not (shared := track.seen & others.seen):
                continue
            segments = merged[key].votes.segments(shared[0].start_ms, shared[-1].end_ms)
            company = max(company, int(people[key][segments].max()) - (label_viewings[0].role == Role.CROWD))
            shared_ms = max(shared_ms, shared.total_ms)
            if any(times := overlap(track, others)):
                weight = POINT_MS if track.points_ms or others.points_ms else 1
                labels[key] = Overlap(*(weight * each for each in times))
        if shared_ms:
            found[pk] = PeerComparison(company, shared_ms, labels)
    return found


def beside_others(viewings: Sequence[Viewing], consensus: Consensus) -> tuple[Track, Track]:
    """One assignment's marks of one label, and the consensus of everyone else."""
    track = Track(
        Intervals(mark[:2] for viewing in viewings for mark in viewing.marks),
        Intervals(viewing.seen for viewing in viewings if viewing.seen),
        tuple(point.time_ms for viewing in viewings for point in viewing.points),
    )
    name, votes = viewings[0].annotator, viewings[0].role == Role.CROWD
    return track, consensus.of_others[name] if votes else consensus.without(name, track.seen)


def mean_agreement(consensus: Consensus) -> float | None:
    """The mean F1 of each voter against the others, on one label in one video."""
    f1s = (
        overlap(ballot.track, consensus.of_others[ballot.annotator]).f1 for ballot in consensus.votes.ballots
    )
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
