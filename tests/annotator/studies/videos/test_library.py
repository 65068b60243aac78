import numpy as np
import pytest
from django.urls import reverse

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job
from annotator.storage import media
from annotator.studies.models import Audience, Study
from annotator.studies.videos import preparing, rendering
from annotator.studies.videos.clips import chunk_clip, video_clip
from annotator.studies.videos.files import provisional_folder
from annotator.studies.videos.jobs import PREPARE
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from engine.errors import InputError
from engine.intervals import Intervals
from tests.support.cast import film_key, run_jobs
from tests.support.videos import numbers_in, write_video


@pytest.fixture
def file(tmp_path):
    return write_video(tmp_path / "walk.mp4", 10, 15, (80, 32))


@pytest.fixture
def waiting(study, file):
    """Its chunks will be 0-4 s, 3-7 s and 6-10 s."""
    study.chunk_s, study.overlap_s = 4, 1
    study.save()
    return add_video(study, file).video


@pytest.fixture
def video(waiting):
    return settled(waiting)


def settled(video):
    run_jobs()
    video.refresh_from_db()
    return video


def stored_numbers(key):
    with media.fetched(key) as path:
        return numbers_in(path)


def assert_no_stray_files(video):
    named = {video.source_key, video.proxy_key, video.motion_key}
    named |= {key for film in video.films.all() for key in (film.key, *film.sheets)}
    assert {key for key in media.keys("studies") if key.endswith((".mp4", ".jpg"))} <= named
    assert all(media.exists(key) for key in named - {""})


def url(name, video):
    return reverse(name, args=[video.study_id, video.pk])


def test_a_video_gets_its_proxy_chunks_thumbnails_and_motion(video, file):
    assert (video.state, video.duration_ms, video.released) == ("ready", 10_000, False)
    assert stored_numbers(video.proxy_key) == list(range(150))
    chunks = list(video.chunks.all())
    assert [stored_numbers(film_key(chunk)) for chunk in chunks] == [
        list(range(n, n + 60)) for n in (0, 45, 90)
    ]
    assert chunk_clip(chunks[1], Audience.CROWD)["thumbnails"]["every_ms"] == 2000
    with media.fetched(video.motion_key) as motion, media.fetched(video.source_key) as source:
        assert np.load(motion).shape == (149, 12, 16, 2)
        assert source.read_bytes() == file.read_bytes()
    assert_no_stray_files(video)


def test_the_same_content_is_added_once_and_a_namesake_gets_a_number(study, video, file):
    assert add_video(study, file, "copy.mp4") == (video, False)
    assert add_video(study, write_video(file, 1), "WALK.MP4").video.name == "WALK (2).MP4"


def test_what_is_no_video_leaves_nothing_behind(study, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with pytest.raises(InputError, match=r"^notes.mp4 is not a video"):
        add_video(study, tmp_path / "notes.mp4")
    assert not study.videos.exists()
    assert not list(media.keys())


def test_running_the_job_again_changes_nothing(video):
    before = set(media.keys())
    PREPARE.request(video.study_id, video_id=video.pk)
    run_jobs()
    assert (set(media.keys()), video.chunks.count()) == (before, 3)


def test_cancelling_midway_leaves_nothing_half_made_and_retry_finishes(owner, waiting, monkeypatch):
    def cancel_then_cut(*arguments, cut=rendering.chunk_cutter):
        owner.delete(url("api_preparation", waiting))
        return cut(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rendering, "chunk_cutter", cancel_then_cut)
        run_jobs()
    assert owner.get(url("api_video", waiting)).json()["job"]["state"] == "cancelled"
    assert (list(media.keys()), waiting.chunks.count()) == ([waiting.source_key], 0)
    assert owner.get(url("api_video_clip", waiting)).status_code == 409

    owner.post(url("api_preparation", waiting))
    assert settled(waiting).state == "ready"
    assert owner.get(url("api_video", waiting)).json()["job"] is None


def test_a_private_stretch_is_withdrawn_at_once_and_then_black(video):
    old_keys = [video.proxy_key, *map(film_key, video.chunks.all())]
    change_private(video, add=[(3500, 4200)])
    assert video.private == Intervals([(3000, 5000)])
    assert video_clip(video, Audience.MEMBERS) is None
    assert [chunk_clip(chunk, Audience.CROWD) is None for chunk in video.chunks.all()] == [True, True, False]

    expected = [None if 45 <= number < 75 else number for number in range(150)]
    assert stored_numbers(settled(video).proxy_key) == expected
    assert [stored_numbers(film_key(chunk)) for chunk in video.chunks.all()] == [
        expected[n : n + 60] for n in (0, 45, 90)
    ]
    assert [media.exists(key) for key in old_keys] == [False, False, False, True]
    assert_no_stray_files(video)


def test_addresses_of_the_whole_film_end_without_waiting_for_long_jobs(video):
    shown = video.proxy_key
    change_private(video, add=[(3000, 4000)])
    for job in Job.objects.filter(state="pending", lane="short"):
        Attempt.start(job.pk).run()
    assert not media.exists(shown)
    assert stored_numbers(settled(video).proxy_key)[44:46] == [44, None]
    assert_no_stray_files(video)


def test_settings_that_change_while_a_video_is_prepared_apply_to_it(study, waiting, monkeypatch):
    def change_then_cut(*arguments, cut=rendering.chunk_cutter):
        Study.objects.update(chunk_s=20)
        return cut(*arguments)

    monkeypatch.setattr(rendering, "chunk_cutter", change_then_cut)
    assert stored_numbers(film_key(settled(waiting).chunks.get())) == list(range(150))
    assert_no_stray_files(waiting)


def test_files_that_were_taken_for_abandoned_are_not_kept(study):
    with provisional_folder(study.folder) as (_, keep):
        run_jobs()  # as if half a day had passed
        with pytest.raises(TimeoutError):
            keep()


def test_a_wholly_private_chunk_stays_withdrawn_until_it_is_reopened(video):
    change_private(video, add=[(6000, 99_000)])
    assert [chunk.withdrawn for chunk in settled(video).chunks.all()] == [False, False, True]
    change_private(video, remove=[(7000, 10_000)])
    assert stored_numbers(film_key(settled(video).chunks.last())) == [None] * 15 + list(range(105, 150))
    assert_no_stray_files(video)


def test_a_stretch_marked_while_another_is_being_hidden_is_never_shown(video, monkeypatch):
    def mark_then_hide(*arguments, hide=preparing.black_out):
        change_private(video, add=[(1000, 2000)])
        hide(*arguments)

    change_private(video, add=[(0, 1000)])
    monkeypatch.setattr(preparing, "black_out", mark_then_hide)
    Attempt.start(PREPARE.jobs(video_id=video.pk).first().pk).run()
    video.refresh_from_db()
    assert video_clip(video, Audience.MEMBERS) is None
    assert stored_numbers(film_key(settled(video).chunks.first()))[:31] == [*[None] * 30, 30]
    assert_no_stray_files(video)


@pytest.mark.parametrize("stretch", [[5000, 5000], [-1, 2000], [10_000, 12_000], [1], ["a", "b"]])
def test_a_senseless_private_stretch_is_refused(owner, video, stretch):
    assert owner.post(url("api_video_private", video), {"add": [stretch]}, format="json").status_code == 400


def test_owners_edit_and_release_and_viewers_only_look(owner, viewer, video):
    change = {"recorder": " Ann ", "scenario": "=mall", "released": True}
    assert viewer.patch(url("api_video", video), change, format="json").status_code == 403
    assert owner.patch(url("api_video", video), change, format="json").status_code == 200
    assert owner.patch(url("api_video", video), {"name": "other"}, format="json").status_code == 400
    [shown] = viewer.get(reverse("api_videos", args=[video.study_id])).json()["results"]
    assert [shown[key] for key in (*change, "name")] == ["Ann", "=mall", True, "walk.mp4"]
    assert not any(key.endswith("_key") for key in shown)


def test_deleting_says_what_will_go_and_removes_every_file(owner, study, video):
    annotator = study.annotators.create(name="A1")
    video.assignments.create(annotator=annotator, start_ms=0, end_ms=4000, fps=15)
    assert "1 piece of annotators' work" in owner.get(url("video_delete", video)).text
    owner.post(url("video_delete", video))
    run_jobs()
    assert not study.videos.exists()
    assert not list(media.keys())


def test_the_list_takes_no_more_queries_for_more_videos(owner, study, django_assert_max_num_queries):
    for number in range(30):
        PREPARE.request(study.pk, video_id=study.videos.create(name=number, content_hash=number).pk)
    Job.objects.update(state="failed", error="<b>broken</b>")
    with django_assert_max_num_queries(16):
        assert owner.get(reverse("videos", args=[study.pk])).text.count("&lt;b&gt;broken") == 30
        assert owner.get(reverse("api_videos", args=[study.pk])).json()["results"][29]["job"]["error"]
