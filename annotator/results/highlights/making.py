"""The job that cuts a film from the source."""

from annotator.jobs.attempt import Attempt
from annotator.results.highlights.choosing import label_of, source_of, stretches_of
from annotator.results.highlights.models import Highlights
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.videos.files import discard, provisional_folder
from engine.errors import InputError
from engine.video.highlights import make_highlights


def make_film(attempt: Attempt, video_id: int) -> None:
    row = Highlights.objects.filter(pk=video_id)
    highlights = row.select_related("video__study").first()
    if highlights is None:
        return
    video, recipe = highlights.video, highlights.asked
    marks, warnings = source_of(video, recipe)
    if not (stretches := stretches_of(video, recipe, marks)):
        nothing = f"no “{label.name}”" if (label := label_of(video, recipe)) else "nothing"
        raise InputError(
            f"The {recipe['basis']} marks {nothing} in {video.name}, so there is no film to make."
        )
    with scratch_folder() as scratch, provisional_folder(video.folder) as (folder, keep):
        film, key = scratch / "film.mp4", f"{folder}/highlights.mp4"
        with media.fetched(video.source_key) as source:
            duration_ms = make_highlights(source, stretches, film, name=video.name, progress=attempt.progress)
        media.put(film, key)
        with attempt.commit():
            row.update(
                made=recipe, key=key, stretches=list(stretches), duration_ms=duration_ms, warnings=warnings
            )
            discard(highlights.key)
            keep()
