import numpy as np
import pytest
from django.urls import reverse

from annotator.results.gaze.jobs import request_gaze
from annotator.results.gaze.panel import gaze_panel
from annotator.results.gaze.uploads import add_true_gaze, remove_true_gaze
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from tests.support.cast import run_jobs
from tests.support.gaze import gaze_upload
from tests.support.stimuli import SIZE, wall, with_disc
from tests.support.videos import write_video

LOW_LEFT = (0.2, 0.8)


def walk(study, folder, seed, looked_at=None):
    picture = with_disc(wall(seed), (0.5, 0.45))
    video = add_video(study, write_video(folder / f"{seed}.mp4", 3, 15, SIZE, draw=lambda n: picture)).video
    run_jobs()
    video.refresh_from_db()
    if looked_at:
        add_true_gaze(video, gaze_upload(np.random.default_rng(seed).normal(looked_at, 0.03, (45, 2))))
    else:
        request_gaze(video)
    run_jobs()
    return video


def test_true_gaze_of_two_videos_improves_the_others_until_it_changes(
    picture_weights, study, owner, tmp_path
):
    first = walk(study, tmp_path, 0, LOW_LEFT)
    assert gaze_panel(first).adaptation is None
    second, third = walk(study, tmp_path, 1, LOW_LEFT), walk(study, tmp_path, 2)

    state = owner.get(reverse("gaze", args=[study.pk, third.pk])).json()
    figures = state["adaptation"]
    assert (state["adapted"], figures["kept"], figures["videos"], figures["frames"]) == (True, True, 2, 24)
    assert figures["auc"] > figures["shipped_auc"] + 0.3
    assert gaze_panel(second).scores["auc"] > gaze_panel(first).scores["auc"] + 0.3
    assert [gaze_panel(video).predates_adaptation for video in (first, second)] == [True, False]
    assert "New predictions use the adapted" in owner.get(reverse("timeline", args=[study.pk, first.pk])).text

    change_private(first, add=[(0, 2000)])
    assert gaze_panel(third).adaptation is None
    run_jobs()
    assert gaze_panel(third).adaptation.frames < 18

    remove_true_gaze(first.true_gaze.get())
    assert gaze_panel(third).adaptation is None


@pytest.mark.sqlite_only
def test_an_adaptation_that_is_no_better_is_shown_and_not_used(picture_weights, study, tmp_path):
    walk(study, tmp_path, 0, (0.3, 0.5))
    panel = gaze_panel(walk(study, tmp_path, 1, (0.7, 0.5)))
    assert (panel.adaptation.kept, panel.run.adapted, panel.predates_adaptation) == (False, False, False)
