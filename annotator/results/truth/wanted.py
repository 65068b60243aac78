"""How many people each chunk wants."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db.models import Count, F, QuerySet, Sum
from django.db.models.functions import Greatest, Least

from annotator.studies.models import Chunk, Study, Video
from annotator.work.models import WARM_UPS
from annotator.work.seats import is_covered
from engine.intervals import Intervals
from engine.labels.merging import Consensus
from engine.labels.stopping import doubts_of, people_wanted

FEWEST_WHEN_STOPPING = 3


def bounds(study: Study) -> tuple[int, int]:
    """The fewest and the most people for a chunk."""
    most = study.annotators_per_chunk
    return min(FEWEST_WHEN_STOPPING, most) if study.stop_early else most, most


def reset_wanted(study: Study, chunks: QuerySet[Chunk]) -> None:
    """Bring chunks within the study's bounds at once, before a job looks at their marks."""
    fewest, most = bounds(study)
    chunks.filter(reference__use__in=WARM_UPS).update(wanted=0)
    labelled_chunks(chunks).filter(coders__gt=0).update(wanted=F("coders"))
    chunks = chunks.filter(coders=0)
    labelled_chunks(chunks).filter(wanted__lt=fewest).update(wanted=fewest)
    # Skip chunks whose earlier annotators missed a newer label, as those may want more than the maximum.
    plain = labelled_chunks(chunks).exclude(video__consensus__lacks_labels=True)
    plain.update(wanted=Greatest(fewest, Least(F("wanted"), F("submitted") + 1, most)))


def count_wanted(
    study: Study, video: Video, chunks: Sequence[Chunk], merged: Mapping[str, Consensus]
) -> tuple[dict[int, int], bool]:
    """By chunk id, the people that its least certain label wants.

    Also returns whether anyone missed a label.
    """
    fewest, most = bounds(study)
    visible = {chunk: Intervals([chunk.interval]) - video.private for chunk in chunks}
    wanted = {chunk.pk: (chunk.coders or fewest) if visible[chunk] else 0 for chunk in chunks}
    shown = [chunk for chunk in chunks if visible[chunk] and not chunk.coders]
    most_seen_ms = max(map(_seen_ms, merged.values()), default=0)
    lacks_labels = False
    for label in study.scheme.active:
        label_results = [merged[label.key]] if label.key in merged else []
        doubts = doubts_of(label_results if fewest < most else [], [chunk.interval for chunk in shown])
        seen_by_all = sum(map(_seen_ms, label_results)) == most_seen_ms
        for chunk, doubt in zip(shown, doubts, strict=True):
            have = (
                chunk.submitted
                if seen_by_all
                else min(chunk.submitted, _people_on(visible[chunk], label_results))
            )
            missed = chunk.submitted - have
            wanted[chunk.pk] = max(wanted[chunk.pk], missed + people_wanted(have, doubt, fewest, most))
            lacks_labels |= missed > 0
    return wanted, lacks_labels


def _seen_ms(consensus: Consensus) -> int:
    return int(consensus.votes.given.tracks.seen.lengths_ms.sum())


def _people_on(visible: Intervals, merged: Sequence[Consensus]) -> int:
    return sum(
        is_covered(visible, track.seen) for result in merged for track in result.votes.given.tracks.each
    )


def labelled_chunks(chunks: QuerySet[Chunk]) -> QuerySet[Chunk]:
    """The chunks that are handed out for labelling.

    Practice chunks and entry tests are not, as everyone has seen them.
    """
    return chunks.exclude(reference__use__in=WARM_UPS)


class Savings(NamedTuple):
    """Over the complete chunks: the viewings used, and those that a fixed number would have added."""

    chunks: int
    used: int
    saved: int

    @property
    def share(self) -> float:
        return self.saved / max(1, self.used + self.saved)


def savings(study: Study) -> Savings | None:
    """How much work stopping early has saved, or None if the study does not stop early."""
    if not study.stop_early:
        return None
    complete = Chunk.objects.filter(video__study=study, coders=0, wanted__gt=0, submitted__gte=F("wanted"))
    unused = Greatest(study.annotators_per_chunk - F("submitted"), 0)
    return Savings(
        **complete.aggregate(
            chunks=Count("pk"), used=Sum("submitted", default=0), saved=Sum(unused, default=0)
        )
    )
