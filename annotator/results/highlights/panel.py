"""What the highlights panel and the API show of a video."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from annotator.jobs.models import Job
from annotator.results.highlights.choosing import candidates_of, label_of, stretches_of
from annotator.results.highlights.jobs import MAKE_FILM
from annotator.results.highlights.models import Basis, Highlights
from annotator.results.truth.queries import stored_truth
from annotator.storage import media
from annotator.studies.models import Label, Video


@dataclass(frozen=True)
class HighlightsPanel:
    film: Highlights | None = None
    job: Job | None = None
    url: str | None = None
    label: Label | None = None
    outdated: bool = False  # the same selection would now give other stretches
    bases = Basis.choices


def highlights_panel(video: Video) -> HighlightsPanel:
    film = Highlights.objects.filter(video=video).first()
    if film is None:
        return HighlightsPanel()
    job = MAKE_FILM.jobs(video_id=video.pk).first()
    if not film.key:
        return HighlightsPanel(film, job)
    label, now = label_of(video, film.made), candidates_of(video, film.made, stored_truth)
    name = " ".join([PurePosixPath(video.name).stem, *([label.key] if label else []), "highlights.mp4"])
    outdated = stretches_of(video, film.made, now.marks) != film.shown
    return HighlightsPanel(film, job, media.signed_url(film.key, download_as=name), label, outdated)
