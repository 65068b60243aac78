"""Recorders mark their own videos, whole, and need not wait for them to be released."""

from django.db import transaction
from django.db.models import QuerySet

from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from annotator.work import handout
from annotator.work.models import Annotator, Assignment, Ticket
from annotator.work.reopening import reopen_as_copy
from engine.formats.values import name_key


def recorded_by(annotator: Annotator) -> QuerySet[Video]:
    if annotator.role != Annotator.Role.RECORDER or not annotator.recorder:
        return Video.objects.none()
    return Video.objects.filter(
        study=annotator.study_id, recorder=annotator.recorder, state=Video.State.READY
    )


@transaction.atomic
def open_video(ticket: Ticket, video: Video) -> Assignment:
    """The recorder's latest assignment for this video, by any of their links, or else a new one."""
    lock_study(video.study_id)
    earlier = ticket.annotator.assignments.filter(video=video).order_by("pk").last()
    return earlier or handout.assign(ticket.annotator, video, None, ticket=ticket)


@transaction.atomic
def reopen(ticket: Ticket, video: Video) -> None:
    draft = open_video(ticket, video)
    if draft.state == Assignment.State.SUBMITTED:
        reopen_as_copy(draft)


def follow_name(video: Video) -> None:
    """Rename a recorder once all of their videos have the same new name.

    They keep their link and their marks. But if the name is in use, it is another person's, and the videos
    pass to that person.
    """
    videos, persons = video.study.videos, video.study.annotators
    old, new = videos.values_list("recorder", flat=True).get(pk=video.pk), video.recorder
    person = persons.filter(recorder=old).first() if old and new else None
    if person is None or persons.filter(recorder=new).exists():
        return
    is_respelt = name_key(old) == name_key(new)
    if not is_respelt and person.next_recorder != new and videos.filter(recorder=new).exists():
        return
    if is_respelt or not videos.filter(recorder=old).exclude(pk=video.pk).exists():
        person.recorder, person.next_recorder = new, ""
    else:
        person.next_recorder = new
    person.save(update_fields=["recorder", "next_recorder"])
