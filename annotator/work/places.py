"""A chunk's places: who holds one, and when it is freed.

`Chunk.taken` and `Chunk.submitted` repeat what the assignments say, so that handing out reads no more
than the chunks that are still open. Callers hold the study locked.
"""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.studies.models import Chunk
from annotator.work.models import Assignment, Purpose

State = Assignment.State
IDLE = timedelta(minutes=30)


def available_chunks(study_id: int) -> QuerySet[Chunk]:
    """The chunks that annotators may see."""
    return Chunk.objects.filter(video__study=study_id, video__released=True, withdrawn=False)


def claim(chunk_id: int) -> bool:
    """Take a place if one is free."""
    return Chunk.objects.filter(pk=chunk_id, taken__lt=F("wanted")).update(taken=F("taken") + 1) == 1


def counted(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Those that have a say in the consensus, or will have once they are submitted."""
    sound = assignments.exclude(review=Assignment.Review.REJECTED)
    return sound.filter(purpose=Purpose.LABEL, annotator__excluded=False)


def recount(chunk_ids: Iterable[int | None]) -> None:
    """Call this after any change to these chunks' assignments other than by `claim`."""

    def count(*states: str) -> Coalesce:
        rows = counted(Assignment.objects.filter(chunk=OuterRef("pk"), state__in=states))
        return Coalesce(Subquery(rows.values("chunk").annotate(count=Count("pk")).values("count")), 0)

    if ids := set(filter(None, chunk_ids)):
        chunks = Chunk.objects.filter(pk__in=ids)
        chunks.update(taken=count(State.WORKING, State.SUBMITTED), submitted=count(State.SUBMITTED))


def free(assignments: QuerySet[Assignment]) -> None:
    """Give up the places of those that are being worked on. Their drafts stay."""
    working = assignments.filter(state=State.WORKING, chunk__isnull=False)
    if held := dict(working.values_list("pk", "chunk")):
        working.filter(pk__in=held).update(state=State.RELEASED)
        recount(held.values())


def free_idle(study_id: int) -> None:
    free(Assignment.objects.filter(annotator__study=study_id, touched_at__lt=timezone.now() - IDLE))


def retake(assignment: Assignment) -> None:
    """Let a released assignment hold a place again, if its chunk has one."""
    if assignment.state != State.RELEASED or assignment.annotator.excluded or assignment.chunk_id is None:
        return
    if assignment.purpose != Purpose.LABEL or claim(assignment.chunk_id):
        assignment.state, assignment.touched_at = State.WORKING, timezone.now()
        assignment.save(update_fields=["state", "touched_at"])
