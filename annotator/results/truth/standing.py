"""One submission beside the consensus of everyone else."""

from collections.abc import Iterable
from typing import NamedTuple

from annotator.results.truth.models import VideoConsensus
from annotator.work.models import Assignment
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import Score


class Standing(NamedTuple):
    """Over the `shared_ms` that others saw too. `company` is the most others who saw any one instant."""

    f1: float
    shared_ms: int
    own_ms: int
    others_ms: int
    company: int
    others: list[tuple[int, int]]

    @classmethod
    def of(cls, own: Track, others: Track, company: int = 0) -> "Standing | None":
        shared = own.seen & others.seen
        if not shared:
            return None
        ours, theirs = own.marked & shared, others.marked & shared
        own_ms, others_ms, both_ms = ours.total_ms, theirs.total_ms, (ours & theirs).total_ms
        f1 = Score.from_counts(both_ms, own_ms, both_ms, others_ms).f1  # `compare` would do thrice the work
        return cls(f1, shared.total_ms, own_ms, others_ms, company, list(theirs))

    @property
    def disputed_share(self) -> float:
        """Of the shared time, how much only one side marked."""
        return (1 - self.f1) * (self.own_ms + self.others_ms) / self.shared_ms


def standings_of(assignments: Iterable[Assignment]) -> dict[int, Standing]:
    """By assignment id, for those whose stretch someone else has labelled."""
    videos = {assignment.pk: assignment.video_id for assignment in assignments}
    rows = VideoConsensus.objects.filter(video__in=set(videos.values())).values_list("standings", flat=True)
    return {int(pk): Standing(*own) for stored in rows for pk, own in stored.items() if int(pk) in videos}


def others_consensus(assignment: Assignment) -> Intervals | None:
    """What everyone else agrees on in the assignment's stretch, or None if nobody else labelled it."""
    standing = standings_of([assignment]).get(assignment.pk)
    return Intervals(standing.others) if standing else None
