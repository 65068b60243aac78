"""How many people each chunk is given."""

from typing import NamedTuple

from django.db.models import Count, F, QuerySet, Sum
from django.db.models.functions import Greatest, Least

from annotator.studies.models import Chunk, Study
from annotator.work.models import Purpose

FEWEST_WHEN_STOPPING = 3
WARM_UPS = (Purpose.PRACTICE, Purpose.TEST)


def bounds(study: Study) -> tuple[int, int]:
    """The fewest and the most people for a chunk."""
    most = study.annotators_per_chunk
    return min(FEWEST_WHEN_STOPPING, most) if study.stop_early else most, most


def reset_places(study: Study, chunks: QuerySet[Chunk]) -> None:
    """Bring chunks within the study's bounds at once, before a job looks at their marks."""
    fewest, most = bounds(study)
    chunks.filter(reference__use__in=WARM_UPS).update(wanted=0)
    labelled_chunks(chunks).update(wanted=Greatest(fewest, Least(F("wanted"), F("submitted") + 1, most)))


def labelled_chunks(chunks: QuerySet[Chunk]) -> QuerySet[Chunk]:
    """Everyone gets the practice clips and entry tests, so nobody is left to label them."""
    return chunks.exclude(reference__use__in=WARM_UPS)


class Savings(NamedTuple):
    """Over the chunks that are complete: the labels used, and those that a fixed number would have added."""

    chunks: int
    used: int
    saved: int

    @property
    def share(self) -> float:
        return self.saved / max(1, self.used + self.saved)


def savings(study: Study) -> Savings | None:
    """None unless the study stops early."""
    if not study.stop_early:
        return None
    complete = Chunk.objects.filter(video__study=study, wanted__gt=0, submitted__gte=F("wanted"))
    unused = Greatest(study.annotators_per_chunk - F("submitted"), 0)
    return Savings(
        **complete.aggregate(
            chunks=Count("pk"), used=Sum("submitted", default=0), saved=Sum(unused, default=0)
        )
    )
