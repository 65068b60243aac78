"""Giving a coder a video or a chunk, and opening, locking and taking back that duty."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery

from annotator.studies import events
from annotator.studies.locking import lock_study
from annotator.studies.models import Chunk, Member, Study, Video
from annotator.work import counting, handout, seats
from annotator.work.models import Annotator, Assignment, CodingPlan, Duty, Ticket
from annotator.work.reopening import reopen_as_copy
from engine.errors import InputError
from engine.intervals import Interval, Intervals

State = Assignment.State


class Piece(NamedTuple):
    """What can be given: a video, or one chunk of it."""

    video: Video
    chunk: Chunk | None = None

    @property
    def stretch(self) -> Interval:
        return (self.chunk or self.video).interval


def duties_of(study: Study) -> QuerySet[Duty]:
    return Duty.objects.filter(coder__study=study)


def with_states(duties: QuerySet[Duty]) -> QuerySet[Duty]:
    """The duties with what a list of them needs: their videos, their chunks and their `state`."""
    work = Assignment.objects.filter(duty=OuterRef("pk"))
    rows = duties.select_related("video", "chunk")
    return rows.annotate(  # type: ignore[no-redef]
        is_submitted=Exists(counting.submitted(work)), has_draft=Exists(work.exclude(state=State.SUBMITTED))
    )


def with_chunk_numbers(duties: QuerySet[Duty]) -> QuerySet[Duty]:
    so_far = Chunk.objects.filter(video=OuterRef("video"), start_ms__lte=OuterRef("chunk__start_ms"))
    counts = so_far.order_by().values("video").annotate(count=Count("pk"))
    return duties.annotate(chunk_number=Subquery(counts.values("count")))


def other_work(study: Study) -> QuerySet[Assignment]:
    """What coders marked without being given it: by an import, or before they were coders."""
    return counting.voting(Assignment.objects.filter(video__study=study, annotator__is_coder=True, duty=None))


@transaction.atomic
def give(coder: Annotator, piece: Piece) -> Duty:
    """Give a coder a video or a chunk. Giving it again changes nothing."""
    lock_study(coder.study_id)
    video, duties = piece.video, coder.duties.filter(video=piece.video)
    if same := duties.filter(chunk=piece.chunk).first():
        return same
    if video.state != Video.State.READY:
        raise InputError(f"{video.name} is not ready yet. Give it to a coder when it is.")
    if not Intervals([piece.stretch]) - video.private:
        raise InputError(f"All of that part of {video.name} is private, so there is nothing to mark.")
    if coder.excluded:
        raise InputError(f"{coder.known_as} is excluded. Include them again under Annotators first.")
    if duties.filter(Q(chunk=None) if piece.chunk else Q()).exists():
        raise InputError(f"{coder.known_as} has {'all' if piece.chunk else 'part'} of {video.name} already.")
    if other_work(coder.study).filter(annotator=coder, video=video).exists():
        raise InputError(f"{coder.known_as} has marked {video.name} already. Give it to someone else.")
    if (coder.pk, video.pk) in counting.shown_suggestions(coder.study):
        raise InputError(
            f"{coder.known_as} has seen the model’s suggestions in {video.name}, so their marks there would "
            "not be independent. Give it to someone else."
        )
    return store(coder.study, [(coder, piece)])[0]


def store(study: Study, given: Sequence[tuple[Annotator, Piece]]) -> list[Duty]:
    """Add duties to the ends of their coders' lists, in this order. The caller holds the study's lock."""
    last = defaultdict(int, duties_of(study).values_list("coder").annotate(Max("number")).order_by())
    duties = []
    for coder, piece in given:
        last[coder.pk] += 1
        duties.append(Duty(coder=coder, video=piece.video, chunk=piece.chunk, number=last[coder.pk]))
    Duty.objects.bulk_create(duties)
    _note_shown_names(study)
    _recount_seats(study, {duty.video_id for duty in duties})
    return duties


@transaction.atomic
def take_back(study: Study, duties: QuerySet[Duty]) -> int:
    """Take duties back and delete their drafts. Returns how many were taken back."""
    lock_study(study.pk)
    work = Assignment.objects.filter(duty__in=duties)
    if counting.submitted(work).exists():
        raise InputError("Work that was submitted cannot be taken back. Its coder can reopen and change it.")
    videos = list(duties.values_list("video", flat=True))
    work.delete()
    duties.delete()
    _recount_seats(study, set(videos))
    return len(videos)


def unopened(duties: QuerySet[Duty]) -> QuerySet[Duty]:
    return duties.filter(assignments=None)


def on_private_changed(video: Video) -> None:
    """Take back the duties that have become wholly private, unless they hold marks."""
    work = video.assignments.exclude(duty=None)
    with_work = (work.exclude(marks=[]) | counting.submitted(work)).values("duty")
    idle = video.duties.exclude(pk__in=with_work).select_related("chunk")
    if hidden := [duty.pk for duty in idle if not Intervals([duty.stretch]) - video.private]:
        take_back(video.study, Duty.objects.filter(pk__in=hidden))


def fulfil_with(study: Study, imported: QuerySet[Assignment]) -> None:
    """Let imported work stand for the unopened duty that it matches, so that nobody marks a video twice."""
    waiting = unopened(duties_of(study)).select_related("video", "chunk")
    by_work = {(duty.coder_id, duty.video_id, *duty.stretch): duty for duty in waiting}
    rows = counting.voting(imported).values_list("pk", "annotator", "video", "start_ms", "end_ms")
    for row in rows if by_work else ():
        if duty := by_work.pop(row[1:], None):
            Assignment.objects.filter(pk=row[0]).update(duty=duty)


@transaction.atomic
def set_locked(study: Study, duties: QuerySet[Duty], locked: bool) -> int:
    """Lock or unlock the duties that were submitted. A reopened draft is kept, in case they are unlocked."""
    lock_study(study.pk)
    submitted = counting.submitted(Assignment.objects.filter(duty__in=duties))
    return duties.filter(pk__in=submitted.values("duty"), locked=not locked).update(locked=locked)


@transaction.atomic
def change_plan(study: Study, **changes: object) -> None:
    lock_study(study.pk)
    CodingPlan.objects.update_or_create(study=study, defaults=changes)
    _note_shown_names(study)
    if "crowd_too" in changes:
        _recount_seats(study, study.videos.values_list("pk", flat=True))


def _note_shown_names(study: Study) -> None:
    """Record that coders have seen video names. The methods paragraph must not call such coding blind."""
    if duties_of(study).exists():
        CodingPlan.objects.filter(study=study, hide_names=False).update(names_shown=True)


def _recount_seats(study: Study, video_ids: Iterable[int]) -> None:
    seats.recount_chunks(Chunk.objects.filter(video__in=video_ids))
    events.STUDY_CHANGED.announce(study)


def available_duties(coder: Annotator) -> QuerySet[Duty]:
    """The duties that the coder may open now.

    An owner's videos need not be released, as owners can watch any.
    """
    if coder.excluded:
        return Duty.objects.none()
    is_owner = (
        coder.user_id and coder.study.members.filter(user=coder.user_id, role=Member.Role.OWNER).exists()
    )
    return coder.duties.all() if is_owner else coder.duties.filter(video__released=True)


def require_unlocked(assignment: Assignment) -> None:
    if assignment.duty and assignment.duty.locked:
        raise PermissionDenied("The study's owner has locked this work, so it can no longer be changed.")


@transaction.atomic
def open_duty(ticket: Ticket, number: int, reopen: bool = False) -> Assignment | None:
    """The coder's latest assignment for this duty, unless it is closed to them.

    Reopening adds any new labels.
    """
    coder = ticket.annotator
    lock_study(coder.study_id)
    duty = available_duties(coder).filter(number=number, locked=False).first()
    if duty is None:
        return None
    latest = duty.assignments.order_by("pk").last()
    if latest is None:
        return handout.assign(coder, duty.video, None, stretch=duty.stretch, duty=duty, ticket=ticket)
    if reopen and latest.state == State.SUBMITTED:
        active = [label.key for label in coder.study.read_scheme().active]
        latest.labels = list(dict.fromkeys([*latest.labels, *active]))
        reopen_as_copy(latest)
    return latest
