"""What the annotator's page calls.

These are plain views, as they are the busiest routes and need neither sessions nor the researchers' schema.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse, RawPostDataException
from django.shortcuts import get_object_or_404
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_POST

from annotator.storage.prepared import prepared
from annotator.studies.locking import lock_study
from annotator.studies.models import Audience, Video
from annotator.studies.videos.clips import Clip, video_clip
from annotator.studies.videos.private import MAX_STRETCHES, change_private
from annotator.web.access import token_holder
from annotator.web.errors import GoneError, explain
from annotator.work import (
    arrivals,
    fields,
    handout,
    people,
    recorders,
    references,
    saving,
    seats,
    tasks,
    validation,
)
from annotator.work.coding.duties import require_unlocked
from annotator.work.models import Assignment, Ticket
from annotator.work.tokens import ticket_for
from engine.errors import InputError

MAX_CALLS_A_MINUTE = 600  # for one link; steady editing makes 200
MAX_PROBLEM_CHARACTERS = 2000

Answer = dict[str, Any]


class LaterError(Exception):
    """The page should try again soon. Its arguments are a status and a message."""


def endpoint(view: Callable[..., Answer]) -> Callable[..., JsonResponse]:
    """Make a JSON view of a function `view(ticket, body, **ids)`. Expected errors become JSON too."""

    @token_holder
    @csrf_exempt  # no cookie is involved: the token is the proof
    @wraps(view)
    def answer(request: HttpRequest, token: str, **ids: int) -> JsonResponse:
        try:
            ticket = ticket_for(token)
            _throttle(ticket)
            return JsonResponse(view(ticket, _read_json(request), **ids))
        except Exception as error:
            if not (refusal := _refusal(error)):
                raise
            return JsonResponse({"detail": refusal[1]}, status=refusal[0])

    return answer


def _refusal(error: Exception) -> tuple[int, str] | None:
    return (error.args[0], error.args[1]) if isinstance(error, LaterError) else explain(error)


def _throttle(ticket: Ticket) -> None:
    key = f"calls:{ticket.token}:{int(time.time() // 60)}"
    if not cache.add(key, 1, timeout=120) and cache.incr(key) > MAX_CALLS_A_MINUTE:
        raise LaterError(HTTPStatus.TOO_MANY_REQUESTS, "Too many requests. Wait a minute.")


def _read_json(request: HttpRequest) -> object:
    try:
        return json.loads(request.body or "{}")
    except (ValueError, RecursionError, RawPostDataException) as error:
        raise InputError("The request is not readable JSON.") from error


def _assignment_of(ticket: Ticket, assignment_id: int, *, locked: bool = False) -> Assignment:
    rows = (_locked_row if locked else _row)(assignment_id, ticket.annotator_id)
    assignment = next((each for each in rows if _may_reach(ticket, each)), None)
    if assignment is None:
        raise GoneError("This video is no longer part of the study.")
    assignment.annotator = ticket.annotator
    if locked:  # for a change
        require_unlocked(assignment)
    return assignment


def _may_reach(ticket: Ticket, assignment: Assignment) -> bool:
    """Whether the ticket may open this work.

    Anyone who knows a platform id can get a ticket for it, so such a ticket must not reach work done under an
    earlier one.
    """
    is_draft = assignment.state in Assignment.DRAFT_STATES
    return not ticket.finish_route or is_draft or assignment.ticket_id == ticket.pk


@prepared
def _row(assignment_id: int, annotator_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk=assignment_id, annotator=annotator_id)


@prepared
def _locked_row(assignment_id: int, annotator_id: int) -> QuerySet[Assignment]:
    rows = Assignment.objects.filter(pk=assignment_id, annotator=annotator_id)
    return rows.select_related("snapshot").select_for_update(of=["self"])


@prepared
def _video(video_id: int) -> QuerySet[Video]:
    return Video.objects.filter(pk=video_id)


@contextmanager
def _with_study_locked(ticket: Ticket, assignment_id: int) -> Iterator[Assignment]:
    """A transaction in which the assignment may gain or lose its seat."""
    with transaction.atomic():
        lock_study(ticket.annotator.study_id)
        assignment = _assignment_of(ticket, assignment_id, locked=True)
        [assignment.video] = _video(assignment.video_id)
        yield assignment


def _next_task(ticket: Ticket) -> Answer | None:
    """The next task, or None.

    None sends the person to their link's page, which explains why there is no more.
    """
    if ticket.annotator.has_list or people.owes_consent(ticket.annotator):
        return None
    so_far = handout.ticket_counts(ticket)
    try:
        assignment = arrivals.take(ticket, so_far)
    except arrivals.NoRoomError:
        return None
    return tasks.describe_task(assignment, ticket, so_far) if assignment else None


def _already_submitted(assignment: Assignment, draft: validation.Draft) -> str:
    if assignment.state != Assignment.State.SUBMITTED:
        return ""
    return "here" if assignment.writer == draft.version[0] else "elsewhere"


@require_POST
@endpoint
def save(ticket: Ticket, body: object, assignment_id: int) -> Answer:
    """Save a draft.

    This is the busiest call, so it locks the study only to take back a seat that was freed.
    """
    with transaction.atomic():
        assignment = _assignment_of(ticket, assignment_id, locked=True)
        draft = validation.read_draft(body, assignment)
        if where := _already_submitted(assignment, draft):
            return {"submitted": where}
        if saving.is_stale(assignment, draft):
            return {"newer": tasks.describe_draft(assignment)}
        saving.save(assignment, draft, ticket)
    if assignment.state == Assignment.State.RELEASED and not ticket.newcomer:
        with _with_study_locked(ticket, assignment_id) as assignment:
            seats.retake(assignment)
    return {}


@require_POST
@endpoint
def submit(ticket: Ticket, body: object, assignment_id: int) -> Answer:
    """Submit the work. Repeating the request changes nothing, and gets the same answer."""
    with _with_study_locked(ticket, assignment_id) as assignment:
        draft = validation.read_draft(body, assignment)
        where = _already_submitted(assignment, draft)
        if not where and saving.is_stale(assignment, draft):
            return {"newer": tasks.describe_draft(assignment)}
        if not where:
            saving.submit(assignment, draft, ticket, fields.field(body, "nothing_here", bool))
    if where == "elsewhere":
        return {"submitted": where}
    return {"submitted": "here", "feedback": references.feedback(assignment), "next": _next_task(ticket)}


@require_POST
@endpoint
def report(ticket: Ticket, body: object, assignment_id: int) -> Answer:
    text, skip = fields.text(body, "text", MAX_PROBLEM_CHARACTERS), fields.field(body, "skip", bool)
    with _with_study_locked(ticket, assignment_id) as assignment:
        saving.report(assignment, text, skip)
    return {"next": _next_task(ticket)} if skip else {}


@require_GET
@endpoint
def clip(ticket: Ticket, body: object, assignment_id: int) -> Clip:
    assignment = _assignment_of(ticket, assignment_id)
    if ticket.annotator.excluded:
        raise PermissionDenied("Your part in this study has ended.")
    return _available(tasks.clip_of(assignment))


@require_GET
@endpoint
def recorder_clip(ticket: Ticket, body: object, video_id: int) -> Clip:
    video = get_object_or_404(recorders.recorded_by(ticket.annotator), pk=video_id)
    return _available(video_clip(video, Audience.NAMED))


@require_POST
@endpoint
def hide(ticket: Ticket, body: object, video_id: int) -> Answer:
    video = get_object_or_404(recorders.recorded_by(ticket.annotator), pk=video_id)
    change_private(video, add=fields.intervals(body, "stretches", MAX_STRETCHES))
    return {}


def _available(clip: Clip | None) -> Clip:
    if clip is None:
        raise LaterError(HTTPStatus.CONFLICT, "This video is not available at the moment.")
    return clip
