"""Requesting a highlights film, and withdrawing one that is out of date."""

from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import QuerySet

from annotator.jobs import queue
from annotator.jobs.models import Lane
from annotator.jobs.queue import Unloaded
from annotator.results.highlights.models import FilmRequest, Highlights
from annotator.storage.prepared import prepared
from annotator.studies.locking import lock_study
from annotator.studies.models import Audience, Video
from annotator.studies.videos.covering import cover_version
from annotator.studies.videos.files import discard
from annotator.studies.videos.recipes import recipe_for
from engine.errors import InputError
from engine.intervals import Intervals
from engine.video.recipe import HIGHLIGHTS_SIDE, Recipe

if TYPE_CHECKING:
    from annotator.results.highlights import film_cutting
else:
    film_cutting = Unloaded("annotator.results.highlights.film_cutting")

MAKE_FILM = queue.JobKind(film_cutting.make_film, "Highlights", Lane.LONG)


@transaction.atomic
def request_film(
    video: Video, basis: str, max_seconds: int | None = None, label: str = "", show_faces: bool = False
) -> None:
    """Request a film, replacing any request in progress. The last film stays until the new one is ready."""
    lock_study(video.study_id)
    video.refresh_from_db()
    if video.state != Video.State.READY:
        raise InputError(f"{video.name} is still being prepared. Ask again when it is ready.")
    queue.cancel(MAKE_FILM.jobs(video_id=video.pk))
    asked = FilmRequest(basis=basis, label=label, max_seconds=max_seconds, show_faces=show_faces)
    Highlights.objects.update_or_create(video=video, defaults={"asked": asked})
    MAKE_FILM.request(video.study_id, subject=video.name, video_id=video.pk)


def film_recipe(video: Video, selection: FilmRequest, shown: Intervals) -> Recipe | None:
    """The film has sound as members hear it, and faces as annotators see them, since it may be passed on.

    Returns None until the faces have been found.
    """
    for_members = recipe_for(video, video.interval, Audience.MEMBERS)
    faces = "" if selection.get("show_faces") else cover_version(video)
    if for_members is None or faces is None:
        return None
    # At a larger size, faces that were too small to be found could be recognised.
    side = max(video.width, video.height) if faces else HIGHLIGHTS_SIDE
    return Recipe(for_members.private & shown, faces, for_members.sound, side)


def on_recipe_changed(video: Video) -> None:
    """A film that is out of date is made again. If it reveals too much, it is first deleted."""
    highlights = next(iter(_with_film(video.pk)), None)
    if highlights is None:
        return
    made_by, allowed = (
        Recipe.from_json(highlights.made_by),
        film_recipe(video, highlights.made, highlights.shown),
    )
    if made_by == allowed:
        return
    if allowed is None or made_by.reveals_more_than(allowed):
        discard(highlights.key)
        Highlights(video=video, asked=highlights.asked).save()
    if not MAKE_FILM.is_unfinished(video_id=video.pk):
        request_film(video, **highlights.made)


@prepared
def _with_film(video_id: int) -> QuerySet[Highlights]:
    return Highlights.objects.filter(video=video_id).exclude(key="")
