"""Asking for a film, and taking one back."""

from django.db import transaction

from annotator.jobs import queue
from annotator.jobs.models import Job, Lane
from annotator.results.highlights.models import Highlights
from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from annotator.studies.videos.files import discard
from engine.errors import InputError
from engine.intervals import Intervals

MAKE_FILM = queue.Kind("annotator.results.highlights.making:make_film", "Highlights", Lane.LONG)


@transaction.atomic
def request_film(video: Video, basis: str, max_seconds: int | None = None) -> Highlights:
    """Replaces the video's film, or the one being made."""
    lock_study(video.study_id)
    video.refresh_from_db()
    if video.state != Video.State.READY:
        raise InputError(f"{video.name} is still being prepared. Ask again when it is ready.")
    queue.cancel(MAKE_FILM.jobs(video_id=video.pk))
    discard(*Highlights.objects.filter(video=video).values_list("key", flat=True))
    highlights = Highlights(video=video, basis=basis, max_seconds=max_seconds)
    highlights.save()
    MAKE_FILM.request(video.study_id, subject=video.name, video_id=video.pk)
    return highlights


def on_private_changed(video: Video) -> None:
    """A film that shows private time, or is being made and might, is made again."""
    being_made = (
        MAKE_FILM.jobs(video_id=video.pk).select_for_update().filter(state__in=Job.UNFINISHED).exists()
    )
    highlights = Highlights.objects.filter(video=video).first()
    if highlights and (being_made or Intervals(map(tuple, highlights.stretches)) & video.private):
        request_film(video, highlights.basis, highlights.max_seconds)
