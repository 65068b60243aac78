"""Which boxes a video's films blur."""

from annotator.studies.models import Video
from engine.video.recipe import Cover


def cover_version(video: Video) -> str | None:
    """Empty if the study does not blur, and None if it does but the boxes are not ready."""
    return ""


def load_cover(video: Video) -> Cover:
    raise NotImplementedError
