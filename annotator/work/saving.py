"""Saving drafts, submitting work and reporting problems.

Callers lock the assignment's row. Except when saving a draft, they lock the study first.
"""

from operator import itemgetter

from django.db.models import F
from django.utils import timezone

from annotator.storage.prepared import save_fields
from annotator.studies import events
from annotator.studies.models import Video
from annotator.work import arrivals, entry, references, seats
from annotator.work.marks import StoredMark
from annotator.work.merging import apply_merges
from annotator.work.models import Assignment, Purpose, Ticket
from annotator.work.privacy import keep_hidden
from annotator.work.reopening import drop_superseded
from annotator.work.validation import Draft, elapsed_ms, require_complete
from engine.errors import InputError

State = Assignment.State
MAX_PROBLEMS = 10  # for one assignment
DRAFT_FIELDS = [
    "marks",
    "open",
    "position_ms",
    "watched",
    "active_ms",
    "writer",
    "sequence",
    "includes",
    "touched_at",
]


def is_stale(assignment: Assignment, draft: Draft) -> bool:
    """Whether another tab has saved changes that this draft does not include."""
    return assignment.writer != draft.version[0] and (assignment.writer, assignment.sequence) != draft.base


def save(assignment: Assignment, draft: Draft, ticket: Ticket) -> None:
    """Save a draft, even if its seat in the chunk has been freed."""
    if assignment.writer == draft.version[0] and assignment.sequence > draft.version[1]:
        return  # a slow request, overtaken by a later one
    stored = assignment.marks
    _adopt(assignment, draft)
    _keep_hidden(assignment, stored)
    now = timezone.now()
    if not ticket.newcomer or now - assignment.created_at < arrivals.NEWCOMER_HOLD:
        assignment.touched_at = now
    save_fields(assignment, DRAFT_FIELDS)


def submit(assignment: Assignment, draft: Draft, ticket: Ticket, nothing_here: bool) -> None:
    """Make a draft final. Work that comes after its seat was freed is kept and counts."""
    stored = assignment.marks
    _adopt(assignment, draft)
    require_complete(assignment, nothing_here)  # checks only the marks that the person can see
    _keep_hidden(assignment, stored)
    assignment.ticket = ticket
    finish(assignment)
    if ticket.annotator.recorder or assignment.duty_id:
        drop_superseded(assignment)
    if ticket.newcomer:
        arrivals.end_newcomer_status(ticket)


def report(assignment: Assignment, text: str, skip: bool) -> None:
    if not text.strip():
        raise InputError("Please say what is wrong.")
    if assignment.problems.count() >= MAX_PROBLEMS:
        raise InputError("You have sent many reports from here already. The researcher will see them.")
    assignment.problems.get_or_create(text=text.strip())
    if skip and assignment.chunk_id and assignment.state != State.SUBMITTED:
        assignment.state = State.SKIPPED
        assignment.save(update_fields=["state"])
        seats.recount([assignment.chunk_id])
        entry.judge(assignment)


def on_made_public(video: Video) -> None:
    """Make open drafts stale.

    Their editors lack the marks that are public again, and must load them before saving.
    """
    drafts = video.assignments.exclude(state=State.SUBMITTED).exclude(marks=[])
    drafts.update(writer="server", sequence=F("sequence") + 1)


def _adopt(assignment: Assignment, draft: Draft) -> None:
    assignment.marks, assignment.open = draft.marks, draft.open
    assignment.position_ms, assignment.includes = draft.position_ms, draft.includes
    assignment.watched = list(assignment.watched_time | draft.watched)
    assignment.active_ms = max(assignment.active_ms, min(draft.active_ms, elapsed_ms(assignment)))
    assignment.writer, assignment.sequence = draft.version


def _keep_hidden(assignment: Assignment, stored: list[StoredMark]) -> None:
    """Keep the marks that private time hides from the editor.

    A save that only adds marks or answers skips this.
    """
    times = itemgetter("label", "start_ms", "end_ms")
    if not set(map(times, stored)) <= set(map(times, assignment.marks)):
        assignment.marks = keep_hidden(assignment.marks, stored, assignment.video, assignment.scheme)


def finish(assignment: Assignment) -> None:
    held_seat = assignment.state == State.WORKING
    assignment.state = State.SUBMITTED
    assignment.submitted_at = assignment.touched_at = timezone.now()
    apply_merges(assignment, assignment.annotator.study.read_scheme().merges, assignment.video.private)
    assignment.score = references.score(assignment)
    save_fields(assignment, [*DRAFT_FIELDS, "labels", "state", "ticket", "submitted_at", "score"])
    entry.judge(assignment)
    if held_seat and assignment.chunk_id and assignment.purpose == Purpose.LABEL:
        seats.count_submitted(assignment.chunk_id)
    elif assignment.duty_id:
        seats.recount_chunks(assignment.video.chunks.all())
    else:
        seats.recount([assignment.chunk_id])
    events.MARKS_CHANGED.announce(assignment.video)
