"""What the highlights panel and the API show of a video."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from annotator.jobs.models import Job
from annotator.results.highlights.jobs import MAKE_FILM
from annotator.results.highlights.models import Highlights
from annotator.storage import media
from annotator.studies.models import Video


@dataclass(frozen=True)
class HighlightsPanel:
    film: Highlights | None = None
    url: str | None = None
    job: Job | None = None
    bases = Highlights.Basis.choices


def highlights_panel(video: Video) -> HighlightsPanel:
    film = Highlights.objects.filter(video=video).first()
    if film is None:
        return HighlightsPanel()
    name = f"{PurePosixPath(video.name).stem} highlights.mp4"
    url = media.signed_url(film.key, download_as=name) if film.key else None
    return HighlightsPanel(film, url, MAKE_FILM.jobs(video_id=video.pk).first())
