"""A study's submitted work, counted by person and by video. The report's many questions are put to these."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Exists, F, Min, OuterRef, QuerySet
from django.db.models.lookups import IsNull

from annotator.results.exchange.models import Import
from annotator.studies.models import Study
from annotator.work.counting import ROLE, submitted
from annotator.work.models import Assignment
from engine.marks import Role


class Batch(NamedTuple):
    """`size` assignments that are alike. `key` is the id of their person or of their video."""

    key: int
    role: str
    purpose: str
    review: str
    snapshot: int | None
    imported: bool
    on_chunk: bool
    on_duty: bool
    on_excerpt: bool
    size: int
    first_at: datetime

    @property
    def votes(self) -> bool:
        return self.role == Role.CROWD

    @property
    def made_in_linger(self) -> bool:
        """Whether it counts in the results, and was marked in the editor."""
        return self.role in (Role.CROWD, Role.RECORDER) and not self.imported


@dataclass(frozen=True)
class Census:
    by_person: list[Batch]
    by_video: list[Batch]

    @classmethod
    def of(cls, study: Study) -> "Census":
        work = submitted(Assignment.objects.filter(video__study=study))
        return cls(_batches(work, "annotator"), _batches(work, "video"))


def keys_of(batches: Iterable[Batch]) -> set[int]:
    return {batch.key for batch in batches}


def _batches(work: QuerySet[Assignment], key: str) -> list[Batch]:
    imported = Exists(Import.assignments.through.objects.filter(assignment=OuterRef("pk")))
    has = (IsNull(F(field), False) for field in ("chunk", "duty", "duty__chunk"))
    alike = work.order_by().values_list(key, ROLE, "purpose", "review", "snapshot", imported, *has)
    return [Batch(*row) for row in alike.annotate(Count("pk"), Min("created_at"))]
