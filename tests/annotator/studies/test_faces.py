import pytest
from django.urls import reverse

from annotator.jobs.models import Job
from annotator.storage import media
from annotator.studies.faces import searching
from annotator.studies.models import Audience, Study, Video
from annotator.studies.videos.clips import chunk_clip
from annotator.studies.videos.covering import search_of
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from engine.faces import search
from engine.intervals import Intervals
from engine.video.decode import read_frames
from tests.support import crowd
from tests.support.cast import film_key, run_jobs, video_rows
from tests.support.faces import SIZE, face_box, scene, shows_face
from tests.support.forms import form_on
from tests.support.videos import write_video

FPS, SECONDS = 4, 4
KEYFRAME = {"time_ms": 1000, "box": (face_box(40) / (SIZE * 2)).tolist()}
DRAWING = {"start_ms": 0, "end_ms": 2000, "keyframes": [KEYFRAME]}


@pytest.fixture
def video(study, tmp_path):
    Study.objects.update(blur_faces=True, proxy_fps=FPS)
    study.refresh_from_db()
    film = write_video(tmp_path / "walk.mp4", SECONDS, FPS, SIZE, draw=lambda frame: scene(10 * frame))
    return add_video(study, film).video


@pytest.fixture
def call(owner, video):
    """The video's API."""
    url = reverse("api_video", args=[video.study_id, video.pk])
    return lambda method, path="", body=None: getattr(owner, method)(url + path, body, format="json")


def frames_with_a_face(video):
    with media.fetched(film_key(video.chunks.get())) as film:
        return [number for number, frame in enumerate(read_frames(film, fps=FPS)) if shows_face(frame)]


def test_strangers_are_let_in_only_after_a_choice_that_cannot_be_taken_back_unawares(study, owner):
    Study.objects.update(blur_faces=None)
    video_rows(study)
    links, settings = (reverse(name, args=[study.pk]) for name in ("links", "api_settings"))
    assert "Make open link" not in owner.get(links).text
    assert "whether to blur" in owner.post(links, {"kind": "open", "cap": 1, "quota": 1}).text
    assert "whether to blur" in owner.post(reverse("api_open_links", args=[study.pk]), {}, format="json").text
    assert crowd.recruit(owner, study, "link", redirect_url="https://panel.example/").launched_at is None
    assert not study.open_links.exists()

    stale = form_on(owner, links, "Show faces")
    form_on(owner, links, "Blur faces").send()
    stale.send()
    owner.patch(settings, {"blur_faces": None}, format="json")
    assert owner.get(settings).json()["blur_faces"] is True
    assert "Make open link" in owner.get(links).text
    assert study.videos.get().chunks.filter(withdrawn=False).count() == 0


def test_without_the_weights_no_road_releases_a_video_until_they_are_there(video, owner, call, request):
    run_jobs()
    assert "LINGER_MODELS" in call("patch", body={"released": True}).text
    for page, fields in (("videos", {}), ("change_duties", {"release": video.pk})):
        answer = owner.post(reverse(page, args=[video.study_id]), fields, follow=True)
        assert "not blurred yet" in answer.text
    assert not Video.objects.get().released
    assert chunk_clip(Video.objects.get().chunks.get(), Audience.CROWD) is None

    request.getfixturevalue("face_weights")
    call("post", "preparation/")
    run_jobs()
    assert call("patch", body={"released": True}).json()["released"]
    assert frames_with_a_face(video) == []


@pytest.mark.usefixtures("face_weights")
def test_an_owner_unblurs_a_box_and_draws_one_that_follows(video, call):
    run_jobs()
    [found], first_film = call("get", "faces/").json()["found"], film_key(video.chunks.get())
    call("put", f"faces/found/{found['id']}/", {"blurred": False})
    assert "not blurred yet" in call("patch", body={"released": True}).text
    drawn, again = (call("post", "faces/drawn/", DRAWING | {"follows": True}).json() for _ in range(2))
    assert drawn == again
    run_jobs()
    assert frames_with_a_face(video) == list(range(8, 16))
    assert not media.exists(first_film)

    path = f"faces/drawn/{drawn.pop('id')}/"
    assert call("put", path, drawn | {"follows": False}).status_code == 200
    assert call("put", path, drawn).status_code == 409
    run_jobs()
    assert {0, 4} & set(frames_with_a_face(video)) == {0}

    for wrong in ({"end_ms": 500}, {"start_ms": 9000}, {"keyframes": []}):
        assert call("post", "faces/drawn/", DRAWING | wrong).status_code == 400
    for box in ([0.5, 0, 0.4, 1], [0, 0, 2, 1], [0, 0, 1], [0, 0, "NaN", 1]):
        assert (
            call("post", "faces/drawn/", DRAWING | {"keyframes": [KEYFRAME | {"box": box}]}).status_code
            == 400
        )
    call("delete", path)
    assert call("get", "faces/").json()["drawn"] == []


@pytest.mark.usefixtures("face_weights")
def test_the_search_resumes_and_takes_in_time_that_was_private(video, call, monkeypatch):
    monkeypatch.setattr(search, "PIECE_S", 1)
    Study.objects.update(blur_faces=False)
    run_jobs()
    change_private(video, add=[(2000, 4000)])
    Study.objects.update(blur_faces=True)

    def killed_after_a_piece(*arguments):
        yield next(search.search(*arguments))
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(searching, "search", killed_after_a_piece)
        with pytest.raises(KeyboardInterrupt):
            run_jobs()
    assert search_of(Video.objects.get()).searched == Intervals([(0, 1000)])
    Job.objects.filter(state=Job.State.RUNNING).delete()
    call("post", "preparation/")
    run_jobs()
    assert list(video.found_boxes.values_list("start_ms", "end_ms")) == [(0, 1000), (1000, 2000)]

    change_private(video, remove=[(2000, 4000)])
    assert not call("get", "faces/").json()["finished"]
    run_jobs()
    assert frames_with_a_face(video) == []

    change_private(video, add=[(0, 1000)])
    assert [box["start_ms"] for box in call("get", "faces/").json()["found"]] == [1000, 2000, 3000]
    assert call("get", "faces/paths/").json()["paths"][0]["boxes"] == [None] * FPS
