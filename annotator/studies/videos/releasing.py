"""Releasing many videos from a page."""

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from annotator.studies.faces.guards import awaits_blurring
from annotator.studies.locking import lock_study
from annotator.studies.models import Study, Video
from engine.formats.values import listed


@transaction.atomic
def release_videos(request: HttpRequest, study: Study, videos: QuerySet[Video]) -> int:
    """Release the videos and return how many. A message names those that must be blurred first."""
    lock_study(study.pk)
    study.refresh_from_db()
    waiting = videos.filter(state=Video.State.READY, released=False)
    if held := [video for video in waiting if awaits_blurring(video)]:
        names = listed([video.name for video in held], most=3)
        messages.warning(request, f"Not released, as the faces are not blurred yet: {names}.")
    return waiting.exclude(pk__in=[video.pk for video in held]).update(released=True)
