"""The job that cuts a film from the source."""

from annotator.jobs.attempt import Attempt
from annotator.results.detection.queries import is_still_predicting
from annotator.results.highlights.choosing import candidates_of, label_of, stretches_of
from annotator.results.highlights.jobs import MAKE_FILM, film_recipe
from annotator.results.highlights.models import Basis, Highlights
from annotator.storage import media
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Video
from annotator.studies.videos.files import discard, provisional_folder
from annotator.studies.videos.rendering import rendering
from engine.errors import InputError

WAIT_S = 5  # for a prediction that is being made, as after a change of private time


def make_film(attempt: Attempt, video_id: int) -> None:
    row = Highlights.objects.filter(pk=video_id)
    highlights = row.select_related("video__study").first()
    if highlights is None:
        return
    video, asked = highlights.video, highlights.asked
    if asked["basis"] == Basis.PREDICTION and is_still_predicting(
        video.study, video.study.videos.filter(pk=video_id)
    ):
        with attempt.commit():
            MAKE_FILM.request(video.study_id, subject=video.name, delay_s=WAIT_S, video_id=video_id)
        return
    marks, warnings = candidates_of(video, asked)
    if not (stretches := stretches_of(video, asked, marks)):
        nothing = f"no “{label.name}”" if (label := label_of(video, asked)) else "nothing"
        raise InputError(
            f"The {asked['basis']} marks {nothing} in {video.name}, so there is no film to make."
        )
    if (recipe := film_recipe(video, asked, stretches)) is None:
        raise InputError(
            f"The faces in {video.name} are still being looked for. Ask again when that is done."
        )
    with rendering(video) as renderer, provisional_folder(video.folder) as (folder, keep):
        film, key = renderer.scratch / "film.mp4", f"{folder}/highlights.mp4"
        duration_ms = renderer.render(recipe, stretches, film, attempt.progress)
        media.put(film, key)
        with commit_in_turn(attempt, video.study_id):
            # What the film must hide may have changed while it was being cut.
            if film_recipe(Video.objects.get(pk=video_id), asked, stretches) != recipe:
                MAKE_FILM.request(video.study_id, subject=video.name, video_id=video_id)
                return
            discard(row.get().key)
            row.update(made=asked, made_by=recipe.as_json(), key=key, stretches=list(stretches))
            row.update(duration_ms=duration_ms, warnings=warnings)
            keep()
