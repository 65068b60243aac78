"""Who did which of a study's work, and on which videos, for the report's methods paragraph.

A large study has tens of thousands of assignments, so only `totals` reads through them all. The other
questions start from a video, a person, a scheme, a duty or an import.
"""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.studies.models import Snapshot, Study, Video
from annotator.work.counting import has_role, in_role, submitted, voting
from annotator.work.models import Assignment, Duty, Purpose
from engine.marks import Role


class Totals(NamedTuple):
    """The first two count assignments, the next two people, and the last three chunks."""

    on_chunks: int
    rejected: int
    annotators_of_chunks: int
    recorders: int
    practice_chunks: int
    entry_tests: int
    hidden_checks: int


class Census:
    def __init__(self, study: Study) -> None:
        self._study = study

    @cached_property
    def totals(self) -> Totals:
        def different(field: str, condition: Q) -> Count:
            return Count(field, distinct=True, filter=condition)

        on_chunk = has_role(Role.CROWD) & Q(chunk__isnull=False)
        return Totals(
            **submitted(Assignment.objects.filter(video__study=self._study)).aggregate(
                on_chunks=Count("pk", filter=on_chunk),
                rejected=Count("pk", filter=Q(review=Assignment.Review.REJECTED)),
                annotators_of_chunks=different("annotator", on_chunk),
                recorders=different("annotator", has_role(Role.RECORDER)),
                practice_chunks=different("chunk", Q(purpose=Purpose.PRACTICE)),
                entry_tests=different("chunk", Q(purpose=Purpose.TEST)),
                hidden_checks=different("chunk", Q(purpose=Purpose.CHECK)),
            )
        )

    def videos_marked_in_linger(self) -> QuerySet[Video]:
        return self._videos_with(_made_in_linger())

    def videos_marked_in_chunks(self) -> QuerySet[Video]:
        return self._videos_with(voting(Assignment.objects.exclude(chunk=None)))

    def began_before(self, moment: datetime) -> bool:
        return self._videos_with(_made_in_linger().filter(created_at__lt=moment)).exists()

    def snapshots(self) -> QuerySet[Snapshot]:
        """The schemes that people were given, oldest first."""
        given = Exists(_made_in_linger().filter(snapshot=OuterRef("pk")))
        return self._study.snapshots.filter(given).order_by("pk")

    def duties(self) -> set[tuple[int, bool]]:
        """Each coder's id, with True if they coded excerpts, and with False if they coded whole videos."""
        work = voting(_made_in_linger()).filter(duty__in=Duty.objects.filter(video__study=self._study))
        return {
            (coder_id, bool(chunk_id)) for coder_id, chunk_id in work.values_list("annotator", "duty__chunk")
        }

    def imported_annotators(self) -> int:
        work = voting(Assignment.objects.filter(imports__study=self._study))
        return work.aggregate(people=Count("annotator", distinct=True))["people"]

    def excluded_annotators(self) -> int:
        worked = Exists(submitted(Assignment.objects.filter(annotator=OuterRef("pk"))))
        return self._study.annotators.filter(worked, excluded=True).count()

    def _videos_with(self, work: QuerySet[Assignment]) -> QuerySet[Video]:
        return self._study.videos.filter(Exists(work.filter(video=OuterRef("pk"))))


def _made_in_linger() -> QuerySet[Assignment]:
    """The work that is part of the results, and was marked in the editor."""
    return in_role(submitted(Assignment.objects.filter(imports=None)), Role.CROWD, Role.RECORDER)
