"""Recorders mark their own videos, whole, and need not wait for them to be released."""

from django.db import transaction
from django.db.models import QuerySet

from annotator.jobs.events import Event, announce
from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from annotator.work import handout
from annotator.work.models import Annotator, Assignment, Ticket


def own_videos(annotator: Annotator) -> QuerySet[Video]:
    if annotator.role != Annotator.Role.RECORDER or not annotator.recorder:
        return Video.objects.none()
    return Video.objects.filter(
        study=annotator.study_id, recorder=annotator.recorder, state=Video.State.READY
    )


@transaction.atomic
def open_video(ticket: Ticket, video: Video) -> Assignment:
    """The recorder's one assignment for a video, over however many sittings and links."""
    lock_study(video.study_id)
    earlier = ticket.annotator.assignments.filter(video=video).first()
    return earlier or handout.assign(ticket.annotator, video, None, ticket=ticket)


@transaction.atomic
def reopen(assignment: Assignment) -> None:
    """Submitting says that the whole video was gone through. That can be taken back."""
    lock_study(assignment.video.study_id)
    assignment.state, assignment.submitted_at = Assignment.State.WORKING, None
    assignment.save(update_fields=["state", "submitted_at"])
    announce(Event.MARKS_CHANGED, assignment.video)
