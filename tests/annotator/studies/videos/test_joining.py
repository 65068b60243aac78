import pytest
from django.urls import reverse

from annotator.results.truth.editing import save_correction
from annotator.storage import media
from annotator.studies.models import Video
from annotator.studies.videos.library import add_video, delete_video
from annotator.studies.videos.private import change_private
from annotator.work.people import admit
from engine.intervals import Intervals
from tests.support.cast import run_jobs, video_rows
from tests.support.forms import form_on
from tests.support.marking import record
from tests.support.sound import Track, beeps, onsets_s, samples_of, write_video_with_sound
from tests.support.videos import numbers_in


@pytest.fixture
def add(study, tmp_path):
    """Adds 2.4 s of video, with a beep at 0.5 s."""

    def add(name, number, tags=None, **fields):
        file = write_video_with_sound(tmp_path / name, 2.4, Track(beeps(0.5)), first=36 * number, tags=tags)
        return add_video(study, file, **fields).video

    return add


@pytest.fixture
def url(study):
    return reverse("api_recordings", args=[study.pk])


def test_offered_chapters_become_one_video_whose_sound_runs_on(owner, viewer, study, add, url, tmp_path):
    study.sound = "team"
    study.save()
    second, first = add("GX020007.MP4", 1, scenario="mall"), add("GX010007.MP4", 0, released=True)
    assert "look like chapters of one recording" in owner.get(reverse("videos", args=[study.pk])).text
    [offer] = owner.get(url).json()["results"]
    assert offer == {"videos": [first.pk, second.pk]}
    assert viewer.post(url, offer, format="json").status_code == 403
    assert owner.post(url, offer, format="json").json()["chapters"] == ["GX010007.MP4", "GX020007.MP4"]
    assert "joined already" in owner.post(url, offer, format="json").text

    add("GX030007.MP4", 2)
    run_jobs()
    owner.post(url, owner.get(url).json()["results"][0], format="json")
    run_jobs()
    video = study.videos.get()
    assert (video.name, video.scenario, video.released, video.duration_ms) == (
        "GX010007.MP4",
        "mall",
        False,
        7200,
    )
    film = media.path(video.films.first().key)
    assert numbers_in(film) == list(range(108))
    assert onsets_s(samples_of(film)) == pytest.approx([0.5, 2.9, 5.3], abs=0.002)
    assert add_video(study, tmp_path / "GX020007.MP4") == (video, False)

    delete_video(video)
    run_jobs()
    assert not list(media.keys())


def test_dji_files_are_offered_by_their_times_until_they_are_kept_apart(owner, add, url):
    videos = [
        add(f"DJI_000{number}.MP4", number, {"creation_time": f"2024-01-31T12:00:{second:02}Z"})
        for number, second in enumerate((0, 2, 30))
    ]
    run_jobs()
    [offer] = owner.get(url).json()["results"]
    assert offer["videos"] == [videos[0].pk, videos[1].pk]
    owner.post(url, offer | {"join": False}, format="json")
    assert (owner.get(url).json()["results"], Video.objects.count()) == ([], 3)


def test_joining_by_hand_keeps_private_time_hidden(owner, study, add):
    late, early = add("a.mp4", 1), add("b.mkv", 0)
    run_jobs()
    change_private(late, add=[(1000, 2400)])
    page = reverse("join_videos", args=[study.pk])
    assert "at least two" in form_on(owner, page, "Join them").send(part_1=early.pk).text
    form_on(owner, page, "Join them").send(part_1=early.pk, part_2=late.pk)
    run_jobs()
    video = study.videos.get()
    assert video.private == Intervals([(3000, 4800)])
    assert numbers_in(media.path(video.films.first().key)) == [*range(45), *[None] * 27]


def test_joining_never_loses_work_or_shows_one_recorder_anothers_video(owner, study, add, url):
    videos = [add(f"GH0{n + 1}0001.MP4", n, recorder=name) for n, name in enumerate(("Ann", "Ben", ""))]
    run_jobs()
    ann, ben, marked = (video.pk for video in videos)
    record(admit(study).annotator, Video.objects.get(pk=marked), [])
    assert owner.get(url).json()["results"] == []
    for ids, reason in [
        ([ann, marked], "Work has begun"),
        ([ann, ben], "different recorders"),
        ([ann, ann], "once"),
    ]:
        assert reason in owner.post(url, {"videos": ids}, format="json").text
    assert Video.objects.count() == 3


def test_only_checks_and_corrections_that_hold_work_prevent_joining(owner, study, url):
    first, second = (video_rows(study, f"GH0{n}0001.MP4", source_key=f"source{n}") for n in (1, 2))

    def is_offered():
        return bool(owner.get(url).json()["results"])

    save_correction(first, [{"start_ms": 0, "end_ms": 1000}], [])
    assert not is_offered()
    save_correction(first, [], [])
    second.spot_checks.create(role="starter", start_ms=0, end_ms=4000)
    assert is_offered()
    second.spot_checks.update(version=1)
    assert not is_offered()
