import pytest
from django.urls import reverse

from annotator.jobs.attempt import Attempt
from annotator.results.detection import library
from annotator.results.highlights.jobs import MAKE_FILM, request_film
from annotator.results.truth.editing import save_correction
from annotator.storage import media
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import record
from tests.support.schemes import WALKS, set_scheme
from tests.support.videos import numbers_in, write_video

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def video(study, tmp_path):
    video = add_video(study, write_video(tmp_path / "walk.mp4", 10, 30, (80, 32))).video
    run_jobs()
    video.refresh_from_db()
    return video


@pytest.fixture
def url(video):
    return reverse("api_highlights", args=[video.study_id, video.pk])


def mark(video, *pairs):
    marks = [{"start_ms": start_ms, "end_ms": end_ms, "answers": {}} for start_ms, end_ms in pairs]
    save_correction(video, [{"start_ms": 0, "end_ms": 10_000}], marks)


def page(client, video):
    return client.get(reverse("timeline", args=[video.study_id, video.pk])).text


def seconds_shown():
    run_jobs()
    [key] = (key for key in media.keys("studies") if key.endswith("highlights.mp4"))
    with media.fetched(key) as film:
        numbers = numbers_in(film)
    assert numbers == [first + n for first in numbers[::30] for n in range(30)]
    return [first / 30 for first in numbers[::30]]


def test_the_film_is_cut_from_the_source_and_replaced_on_request(owner, viewer, video, url):
    mark(video, (1000, 2000), (5000, 8000))
    assert viewer.post(url, {}, format="json").status_code == 403
    assert owner.post(url, {}, format="json").json()["job"]["state"] == "pending"
    assert seconds_shown() == [1, 5, 6, 7]
    owner.post(url, {"max_seconds": 3}, format="json")
    assert seconds_shown() == [5, 6, 7]
    made = viewer.get(url).json()
    assert (made["stretches"], made["duration_ms"], bool(made["url"])) == ([[5000, 8000]], 3000, True)


def test_a_film_can_follow_the_models_best_scores(owner, study, video, url):
    marks = [[0, 3000, 0.6], [4000, 5000, 0.9], [7000, 8000, 0.8]]
    model = study.trained_models.create()
    video.predictions.create(model=model, label="engaged", marks=marks, scores=bytes(10), unfamiliar=True)
    owner.post(url, {"basis": "prediction", "max_seconds": 2}, format="json")
    assert seconds_shown() == [4, 7]
    assert "unlike all the video" in owner.get(url).json()["warnings"][0]
    assert "unlike all the video" in page(owner, video)


def test_a_film_can_be_of_one_label_and_shows_the_seconds_around_a_point(owner, study, video, url):
    set_scheme(study, *WALKS)
    times = [("walking", 0, 2000), ("glance", 9000, 9000)]
    marks = [{"label": key, "start_ms": start_ms, "end_ms": end_ms} for key, start_ms, end_ms in times]
    record(study.annotators.create(name="ann"), study.videos.get(), marks)
    for label, expected in ((None, [0, 1, 7, 8, 9]), ("Glance", [7, 8, 9])):
        owner.post(url, {"label": label}, format="json")
        assert seconds_shown() == expected
    assert owner.get(url).json()["label"] == "glance"
    assert "no label “jumping”" in owner.post(url, {"label": "jumping"}, format="json").text


def test_a_request_that_fails_leaves_the_good_film(owner, video, url):
    mark(video, (5000, 8000))
    owner.post(url, {}, format="json")
    run_jobs()
    waiting = owner.post(url, {"basis": "prediction"}, format="json").json()
    assert (waiting["basis"], waiting["url"]) == ("prediction", None)
    assert "Download the film" in page(owner, video)
    assert seconds_shown() == [5, 6, 7]
    after = owner.get(url).json()
    assert (after["job"]["state"], after["basis"], bool(after["url"])) == ("failed", "consensus", True)

    change_private(video, add=[(6200, 6300)])
    assert "Download the film" not in page(owner, video)
    assert seconds_shown() == [5, 7]


def test_a_film_says_when_its_marks_have_changed(owner, video, url):
    mark(video, (5000, 8000))
    owner.post(url, {}, format="json")
    run_jobs()
    assert not owner.get(url).json()["outdated"]
    mark(video, (5000, 7000))
    assert owner.get(url).json()["outdated"]
    assert "out of date" in page(owner, video)


def test_a_film_that_shows_private_time_is_withdrawn_and_made_again(owner, video, url):
    mark(video, (5000, 8000))
    owner.post(url, {}, format="json")
    run_jobs()
    change_private(video, add=[(1000, 2000)])
    assert owner.get(url).json()["url"]
    change_private(video, add=[(6200, 6300)])
    assert owner.get(url).json()["url"] is None
    assert seconds_shown() == [5, 7]


def test_a_film_waits_for_a_prediction_that_is_being_made(study):
    video, model = video_rows(study), study.trained_models.create(ready=True)
    library.choose(model)
    request_film(video, "prediction")
    Attempt.start(MAKE_FILM.jobs(video_id=video.pk).get().pk).run()
    assert [job.state for job in MAKE_FILM.jobs(video_id=video.pk)] == ["pending", "done"]


@pytest.mark.parametrize("basis", ["consensus", "prediction"])
def test_with_nothing_marked_the_job_says_so(owner, url, basis):
    owner.post(url, {"basis": basis}, format="json")
    run_jobs()
    assert f"The {basis} marks nothing in walk.mp4" in owner.get(url).json()["job"]["error"]
