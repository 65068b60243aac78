import pytest

from annotator.jobs.attempt import Attempt
from annotator.results.detection.corpus import footage_of
from annotator.results.detection.jobs import TRAIN
from annotator.results.detection.library import request_training
from annotator.results.detection.predictions import video_predictions
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from tests.support.cast import run_jobs
from tests.support.marking import submit
from tests.support.videos import write_video


@pytest.mark.sqlite_only
def test_a_model_from_motion_is_replaced_by_one_with_pictures_that_follows_private_time(
    picture_weights, study, tmp_path
):
    video, _ = add_video(study, write_video(tmp_path / "a.mp4", seconds=6), released=True)
    run_jobs()
    video.refresh_from_db()
    submit(video, "ann", (2, 4))
    model = request_training(study)
    Attempt.start(TRAIN.jobs(model_id=model.pk).get().pk).run()
    (early,) = video_predictions(video)
    assert "motion alone" in early.explanation

    run_jobs()
    (late,) = video_predictions(video)
    assert (late.row.pictures, late.row.model.wants_pictures, footage_of(video).has_pictures) == (
        True,
        False,
        True,
    )

    change_private(video, add=[(0, 1000)])
    run_jobs()
    (again,) = video_predictions(video)
    assert again.row.pk != late.row.pk
