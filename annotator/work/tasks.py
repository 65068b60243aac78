"""An assignment as JSON for the editor. Nothing here may reveal whether it is a hidden check."""

from collections.abc import Sequence
from typing import Any

from django.urls import reverse

from annotator.studies.models import Audience
from annotator.studies.videos.clips import Clip, chunk_clip, video_clip
from annotator.work import recorders
from annotator.work.coding.duties import available_duties
from annotator.work.coding.duty_list import title_of
from annotator.work.handout import PAID, TicketCounts
from annotator.work.models import Annotator, Assignment, CodingPlan, Purpose, Ticket
from annotator.work.privacy import public_marks
from annotator.work.spans import to_spans
from annotator.work.validation import MAX_MARKS, MAX_MARKS_BYTES, may_skip_ms
from engine.scheme import LabelSpec


def audience_of(annotator: Annotator) -> Audience:
    return Audience.NAMED if annotator.has_list else Audience.CROWD


def clip_of(assignment: Assignment) -> Clip | None:
    """The clip that the annotator may watch, or None if the video was withdrawn or is no longer theirs."""
    audience = audience_of(assignment.annotator)
    if assignment.chunk:
        return chunk_clip(assignment.chunk, audience) if assignment.chunk.video.released else None
    if duty := assignment.duty:
        if not available_duties(assignment.annotator).filter(pk=duty.pk).exists():
            return None
        return chunk_clip(duty.chunk, audience) if duty.chunk else video_clip(duty.video, audience)
    is_theirs = recorders.recorded_by(assignment.annotator).filter(pk=assignment.video_id).exists()
    return video_clip(assignment.video, audience) if is_theirs else None


def describe_task(assignment: Assignment, ticket: Ticket, so_far: TicketCounts) -> dict[str, Any] | None:
    clip = clip_of(assignment)
    if clip is None:
        return None
    return {
        "url": reverse("task_save", args=[ticket.token, assignment.pk]).removesuffix("save"),
        "key": f"{assignment.pk}@{assignment.created_at.timestamp()}",  # ids alone recur in a new database
        "title": _title(assignment, ticket, so_far),
        "clip": clip,
        **describe_rules(assignment.scheme),
        "may_skip_ms": may_skip_ms(assignment),
        "draft": describe_draft(assignment),
    }


def describe_rules(labels: Sequence[LabelSpec]) -> dict[str, Any]:
    """The scheme and the size limits, as every page with an editor needs them."""
    return {
        "labels": [label.as_json() for label in labels],
        "max_marks": MAX_MARKS,
        "max_bytes": MAX_MARKS_BYTES,
    }


def describe_draft(assignment: Assignment) -> dict[str, Any]:
    names = ["open", "position_ms", "active_ms", "writer", "sequence", "includes"]
    return {name: getattr(assignment, name) for name in names} | {
        "marks": public_marks(assignment.marks, assignment.video, assignment.scheme),
        "watched": to_spans(assignment.watched_time),
    }


def _title(assignment: Assignment, ticket: Ticket, so_far: TicketCounts) -> str:
    if assignment.duty:
        return title_of(assignment.duty, CodingPlan.of(ticket.annotator.study).hide_names)
    if assignment.chunk is None:
        return assignment.video.name
    if assignment.purpose not in PAID:
        return "Practice chunk" if assignment.purpose == Purpose.PRACTICE else "Entry test"
    return f"Chunk {so_far.done + 1}" + (f" of {ticket.quota}" if ticket.quota else "")
