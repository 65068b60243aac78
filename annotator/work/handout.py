"""Which chunk a person gets next: practice chunks, entry tests, then real work with a check now and then."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, Max, QuerySet, Sum

from annotator.storage.prepared import prepared
from annotator.studies.locking import lock_study
from annotator.studies.models import Chunk, Label, Video
from annotator.work import seats
from annotator.work.models import WARM_UPS, Annotator, Assignment, Purpose, Reference, Ticket
from engine.intervals import Interval

State = Assignment.State
CHECK_EVERY = 5
MAX_SKIPS = 3  # more than the chunks done; otherwise someone could skip their way through all videos
PAID = (Purpose.LABEL, Purpose.CHECK)


@dataclass(frozen=True)
class TicketCounts:
    """How far a ticket has got."""

    done: int  # chunks that count toward its quota
    skipped: int


def ticket_counts(ticket: Ticket) -> TicketCounts:
    rows = _counts_of_work(ticket.pk)
    done = sum(count for state, purpose, count in rows if state == State.SUBMITTED and purpose in PAID)
    skipped = sum(count for state, _, count in rows if state == State.SKIPPED)
    return TicketCounts(done, skipped)


@prepared
def _counts_of_work(ticket_id: int) -> "QuerySet[Assignment, Any]":
    return Assignment.objects.filter(ticket=ticket_id).values_list("state", "purpose").annotate(Count("pk"))


def may_continue(ticket: Ticket, so_far: TicketCounts) -> bool:
    barred = ticket.annotator.excluded or ticket.annotator.failed_test
    quota_met = ticket.quota is not None and so_far.done >= ticket.quota
    return not (barred or quota_met or so_far.skipped > MAX_SKIPS + so_far.done)


def has_work(ticket: Ticket) -> bool:
    """Whether `take` would give this ticket something."""
    annotator = ticket.annotator
    if not may_continue(ticket, ticket_counts(ticket)):
        return False
    if _has_chunk(annotator):  # the usual case, which needs no lock
        return True
    with transaction.atomic():
        lock_study(annotator.study_id)
        seats.free_idle(annotator.study_id)
    return _has_chunk(annotator)


def finished(ticket: Ticket) -> bool:
    """Whether the ticket has submitted something, and has nothing more to do."""
    return ticket.assignments.filter(state=State.SUBMITTED).exists() and not has_work(ticket)


@transaction.atomic
def release(ticket: Ticket) -> None:
    lock_study(ticket.annotator.study_id)
    seats.free(ticket.assignments.all())


def current(ticket: Ticket) -> Assignment | None:
    """The chunk that the ticket is in the middle of."""
    rows = (each for each in _unfinished(ticket.annotator) if each.ticket_id == ticket.pk)
    return next((each for each in rows if each.state == State.WORKING or each.begun), None)


@transaction.atomic(savepoint=False)
def take(ticket: Ticket, so_far: TicketCounts | None = None) -> Assignment | None:
    """The person's unfinished chunk, or else a new one. Asking twice gives the same."""
    lock_study(ticket.annotator.study_id)
    seats.free_idle(ticket.annotator.study_id)
    so_far = so_far or ticket_counts(ticket)
    if not may_continue(ticket, so_far):
        return None
    return _resume(ticket) or _start(ticket, so_far)


def assign(
    annotator: Annotator, video: Video, chunk: Chunk | None, stretch: Interval | None = None, **fields: Any
) -> Assignment:
    """Create an assignment with the study's present rules. This does not claim a seat in the chunk."""
    study = annotator.study
    stretch = chunk.interval if chunk else stretch or video.interval
    return Assignment.objects.create(
        annotator=annotator,
        video=video,
        chunk=chunk,
        start_ms=stretch.start_ms,
        end_ms=stretch.end_ms,
        fps=video.fps,
        must_watch=study.must_watch and chunk is not None,
        **study.read_scheme().for_assignment(),
        **fields,
    )


def _has_chunk(annotator: Annotator) -> bool:
    return any(map(_worth_resuming, _unfinished(annotator))) or _next_chunk(annotator) is not None


def _unfinished(annotator: Annotator) -> list[Assignment]:
    """The person's unfinished assignments, latest first.

    There are seldom any, so their chunks are not joined in.
    """
    rows = _drafts(annotator.pk)
    for each in rows:
        each.annotator = annotator
    return [each for each in rows if each.chunk and not each.chunk.withdrawn and each.chunk.video.released]


@prepared
def _drafts(annotator_id: int) -> QuerySet[Assignment]:
    drafts = Assignment.objects.filter(annotator=annotator_id, state__in=Assignment.DRAFT_STATES)
    return drafts.order_by("-touched_at")


def _worth_resuming(assignment: Assignment) -> bool:
    """Someone who has begun may finish even though others have filled the chunk meanwhile."""
    chunk = assignment.chunk
    has_seat = assignment.state == State.WORKING or assignment.purpose != Purpose.LABEL
    return has_seat or assignment.begun or (chunk is not None and chunk.taken < chunk.wanted)


def _resume(ticket: Ticket) -> Assignment | None:
    assignment = next(filter(_worth_resuming, _unfinished(ticket.annotator)), None)
    if assignment:
        seats.retake(assignment)
        assignment.ticket = ticket
        assignment.save(update_fields=["ticket"])
    return assignment


def _start(ticket: Ticket, so_far: TicketCounts) -> Assignment | None:
    annotator = ticket.annotator
    while chunk := _next_chunk(annotator):
        if known := _due_reference(annotator, so_far):
            return assign(annotator, known.video, known, ticket=ticket, purpose=known.reference.use)
        if seats.claim(chunk.pk):
            return assign(annotator, chunk.video, chunk, ticket=ticket)
    return None


def _next_chunk(annotator: Annotator) -> Chunk | None:
    study_id, imported = annotator.study_id, tuple[int, ...]()
    if _work_without_chunk(annotator.pk):
        chunks = _open_chunks(study_id, annotator.pk)
        imported = tuple(seats.imported_people(annotator.assignments.all(), chunks))
    return next(iter(_most_urgent(study_id, annotator.pk, imported)), None)


@prepared
def _work_without_chunk(annotator_id: int) -> "QuerySet[Assignment, int]":
    return Assignment.objects.filter(annotator=annotator_id, chunk=None).values_list("pk", flat=True)[:1]


def _unseen_chunks(study_id: int, annotator_id: int) -> QuerySet[Chunk]:
    seen = Assignment.objects.filter(annotator=annotator_id, chunk__isnull=False).values("chunk")
    return seats.available_chunks(study_id).exclude(pk__in=seen)


def _open_chunks(study_id: int, annotator_id: int) -> QuerySet[Chunk]:
    chunks = _unseen_chunks(study_id, annotator_id).filter(taken__lt=F("wanted"), coders=0)
    chunks = chunks.filter(Exists(Label.objects.filter(study=study_id, retired=False)))
    return chunks.exclude(pk__in=_chunks_of_references(WARM_UPS))


@prepared
def _most_urgent(study_id: int, annotator_id: int, but_ids: tuple[int, ...]) -> QuerySet[Chunk]:
    """The chunk to hand out next, if there is one.

    The highest priority goes first. Among equals, so does the video with the fewest free seats, so that
    videos get finished.
    """
    chunks = _open_chunks(study_id, annotator_id).exclude(pk__in=but_ids)
    videos = chunks.values("video").annotate(top=Max("priority"), left=Sum(F("wanted") - F("taken")))
    first_video = videos.order_by("-top", "left", "video_id").values("video")[:1]
    return (
        chunks.filter(video=first_video).select_related("video__study").order_by("-priority", "start_ms")[:1]
    )


def _due_reference(annotator: Annotator, so_far: TicketCounts) -> Chunk | None:
    uses = WARM_UPS
    # Adding the id puts the check at a different point for each person.
    if (so_far.done + annotator.pk) % CHECK_EVERY == 0:
        uses += (Purpose.CHECK,)
    # Query the few references separately, because in a join SQLite would scan all of the study's chunks.
    if not (known := _chunks_used_as(uses)):
        return None
    chunks = _unseen_among(annotator.study_id, annotator.pk, tuple(known))
    return min(chunks, key=lambda chunk: uses.index(chunk.reference.use), default=None)


def _chunks_of_references(uses: tuple[str, ...]) -> "QuerySet[Reference, int]":
    return Reference.objects.filter(use__in=uses).values_list("chunk", flat=True)


_chunks_used_as = prepared(_chunks_of_references)


@prepared
def _unseen_among(study_id: int, annotator_id: int, chunk_ids: tuple[int, ...]) -> QuerySet[Chunk]:
    chunks = _unseen_chunks(study_id, annotator_id).filter(pk__in=chunk_ids)
    return chunks.select_related("reference", "video__study")
