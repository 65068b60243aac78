"""Asking for a film, and taking one back."""

from django.db import transaction

from annotator.jobs import queue
from annotator.jobs.models import Job, Lane
from annotator.results.highlights.models import Highlights, Recipe
from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from annotator.studies.videos.files import discard
from engine.errors import InputError

MAKE_FILM = queue.Kind("annotator.results.highlights.making:make_film", "Highlights", Lane.LONG)


@transaction.atomic
def request_film(video: Video, basis: str, max_seconds: int | None = None, label: str = "") -> None:
    """In place of one that is being made. The video's last film stays until this one is ready."""
    lock_study(video.study_id)
    video.refresh_from_db()
    if video.state != Video.State.READY:
        raise InputError(f"{video.name} is still being prepared. Ask again when it is ready.")
    queue.cancel(MAKE_FILM.jobs(video_id=video.pk))
    asked = Recipe(basis=basis, label=label, max_seconds=max_seconds)
    Highlights.objects.update_or_create(video=video, defaults={"asked": asked})
    MAKE_FILM.request(video.study_id, subject=video.name, video_id=video.pk)


def on_private_changed(video: Video) -> None:
    """A film that shows private time is deleted. It is made again, as is one that is under way."""
    being_made = (
        MAKE_FILM.jobs(video_id=video.pk).select_for_update().filter(state__in=Job.UNFINISHED).exists()
    )
    if not (highlights := Highlights.objects.filter(video=video).first()):
        return
    if leaks := bool(highlights.shown & video.private):
        discard(highlights.key)
        Highlights(video=video).save()
    if being_made or leaks:
        request_film(video, **(highlights.asked if being_made else highlights.made))
