"""Checks that hold things up until an owner has chosen whether to blur faces, or the blurring is done."""

from annotator.studies.faces.jobs import search_jobs
from annotator.studies.models import Study, Video
from annotator.studies.videos import films
from annotator.studies.videos.covering import cover_version
from engine.errors import InputError

UNCHOSEN = "Strangers will see these videos, so first choose whether to blur faces, under Settings."


def require_blur_choice(study: Study) -> None:
    """Call this before opening the study to people whom it does not know."""
    if study.blur_faces is None:
        raise InputError(UNCHOSEN)


def awaits_blurring(video: Video) -> bool:
    """Whether the video should be blurred, and is not yet."""
    if not video.study.blur_faces:
        return False
    if video.state != Video.State.READY or cover_version(video) is None:
        return True
    return any(order.recipe.faces for order in films.lacking(video))


def require_blurred(video: Video) -> None:
    if awaits_blurring(video):
        job = search_jobs([video]).get(video.pk)
        cause = job.error if job and job.error else "Release it when that is done."
        raise InputError(f"The faces in {video.name} are not blurred yet. {cause}")
