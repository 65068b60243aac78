"""The job that cuts a film from the source."""

from annotator.jobs.attempt import Attempt
from annotator.results.detection.predictions import video_predictions
from annotator.results.highlights.models import Highlights
from annotator.results.truth.queries import current_truth
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.videos.files import discard, provisional_folder
from engine.errors import InputError
from engine.marks import Mark
from engine.video.highlights import choose, make_highlights


def make_film(attempt: Attempt, video_id: int) -> None:
    row = Highlights.objects.filter(pk=video_id)
    highlights = row.select_related("video__study").first()
    if highlights is None:
        return
    video, max_seconds = highlights.video, highlights.max_seconds
    stretches = choose(_marks(highlights), max_seconds and 1000 * max_seconds, video.private)
    if not stretches:
        raise InputError(
            f"The {highlights.basis} marks nothing in {video.name}, so there is no film to make."
        )
    with scratch_folder() as scratch, provisional_folder(video.folder) as (folder, keep):
        film, key = scratch / "film.mp4", f"{folder}/highlights.mp4"
        with media.fetched(video.source_key) as source:
            duration_ms = make_highlights(source, stretches, film, name=video.name, progress=attempt.progress)
        media.put(film, key)
        with attempt.commit():
            row.update(key=key, stretches=list(stretches), duration_ms=duration_ms)
            discard(highlights.key)
            keep()


def _marks(highlights: Highlights) -> list[Mark]:
    if highlights.basis == Highlights.Basis.PREDICTION:
        predictions = video_predictions(highlights.video)
        return [
            mark for own in predictions if own.row.model == predictions[0].row.model for mark in own.marks
        ]
    results = current_truth([highlights.video]).get(highlights.video_id, {})
    return [mark for result in results.values() for mark in result.marks]
