from io import BytesIO

import numpy as np
from django.urls import reverse
from PIL import Image

from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from tests.support.cast import run_jobs
from tests.support.videos import number_of, write_video

FPS = 5


def picture(answer):
    return np.array(Image.open(BytesIO(answer.content)))


def test_a_thumbnail_shows_its_moment_until_that_becomes_private(study, owner, tmp_path):
    study.proxy_fps = FPS
    study.save()
    video, _ = add_video(study, write_video(tmp_path / "walk.mp4", 26, fps=FPS))
    address = reverse("video_thumbnail", args=[study.pk, video.pk])
    assert owner.get(address).status_code == 404
    run_jobs()

    def second_shown(**query):
        return number_of(picture(owner.get(address, query))) / FPS

    assert address in owner.get(reverse("videos", args=[study.pk])).text
    assert [second_shown(at_ms=at_ms) for at_ms in (0, 22_500, 10**30, "soon")] == [0, 22, 24, 12]
    kept = {"If-None-Match": owner.get(address, {"at_ms": 12_000})["ETag"]}
    assert owner.get(address, {"at_ms": 12_000}, headers=kept).status_code == 304

    video.refresh_from_db()
    change_private(video, add=[(8000, 26_000)])
    assert owner.get(address, {"at_ms": 12_000}, headers=kept).status_code == 404
    run_jobs()
    assert picture(owner.get(address, {"at_ms": 12_000}, headers=kept)).max() < 20
    assert second_shown() == 4
