"""Who hears what. Every file is fetched from the address that its listener is given."""

import pytest
from django.test import Client
from django.urls import reverse

from annotator.dashboard.methods import methods_paragraph
from annotator.results.highlights.jobs import request_film
from annotator.results.highlights.models import Highlights
from annotator.results.truth.editing import save_correction
from annotator.storage import media
from annotator.studies.design.examples import add_example
from annotator.studies.models import Audience, Study
from annotator.studies.models.study import Example
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from annotator.work import recorders
from annotator.work.people import admit
from annotator.work.tasks import clip_of
from annotator.work.tokens import ticket_path
from tests.support.cast import film_key, run_jobs, video_rows
from tests.support.editor import Tab
from tests.support.forms import form_on
from tests.support.marking import record, spans
from tests.support.sound import RATE, has_tone, has_track, samples_of, write_video_with_sound
from tests.support.videos import write_video

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def video(study, tmp_path):
    """Its chunks are 0-5 s and 3-8 s, and it has an example and highlights."""
    study.chunk_s, study.overlap_s = 5, 2
    study.save()
    file = write_video_with_sound(tmp_path / "walk.mp4", 8)
    video = add_video(study, file, recorder="Ann", released=True).video
    run_jobs()
    add_example(Example(study=study, video=video, start_ms=0, end_ms=1000, caption="So"))
    video.refresh_from_db()
    save_correction(video, spans((0, 8)), spans((1, 4)))
    request_film(video, "consensus")
    run_jobs()
    return video


@pytest.fixture
def allow(owner, study):
    return lambda who: form_on(owner, reverse("settings", args=[study.pk]), "Save").send(sound=who)


def path_of(url):
    return media.granted(url.split("/")[2])[0]


def test_sound_can_be_given_later_and_taken_back(owner, study, video, allow):
    crowd, recorder = admit(study), admit(study, recorder="Ann")
    work = {"crowd": Tab(ticket_path(crowd)).assignment, "recorder": recorders.open_video(recorder, video)}

    def paths():
        clips = {name: clip_of(type(each).objects.get(pk=each.pk)) for name, each in work.items()}
        clips["member"] = owner.get(reverse("api_video_clip", args=[study.pk, video.pk])).json()
        assert all(bool(clip["waveform"]) == has_track(path_of(clip["url"])) for clip in clips.values())
        urls = {name: clip["url"] for name, clip in clips.items()}
        for name, ticket in (("crowd's example", crowd), ("recorder's example", recorder)):
            urls[name] = Client().get(f"{ticket_path(ticket)}examples/{study.examples.get().pk}").url
        urls["highlights"] = media.signed_url(Highlights.objects.get().key)
        return {name: path_of(url) for name, url in urls.items()}

    def hearing():
        run_jobs()
        found = {name for name, path in paths().items() if has_track(path)}
        assert all(has_tone(samples_of(paths()[name])) for name in found)
        return found

    silent, team = paths(), {"member", "recorder", "recorder's example", "highlights"}
    assert hearing() == set()
    allow("team")
    assert paths() == silent  # nobody's work is interrupted while the films are made
    assert hearing() == team
    assert paths()["crowd"] == silent["crowd"]
    assert "Turn your sound on" in Client().get(ticket_path(recorder)).text
    assert "It has no sound" in Client().get(ticket_path(crowd)).text

    allow("everyone")
    assert hearing() == set(silent)
    heard = paths()
    allow("team")
    assert Tab(ticket_path(crowd)).task is None
    assert hearing() == team
    assert not heard["crowd"].exists()

    allow("nobody")
    assert hearing() == set()
    films = [key for key in media.keys(video.folder) if key.endswith((".mp4", ".bin"))]
    assert not any(key.endswith(".bin") or has_track(media.path(key)) for key in films)


def test_private_time_is_silent_in_films_and_waveforms_until_it_is_public(owner, study, video, allow):
    def clip():
        return owner.get(reverse("api_video_clip", args=[study.pk, video.pk])).json()

    allow("everyone")
    run_jobs()
    before = clip()
    change_private(video, add=[(3000, 4000)])
    run_jobs()
    assert Client().get(before["waveform"]["url"]).status_code == 404
    peaks = Client().get(clip()["waveform"]["url"]).content
    assert (len(peaks), any(peaks[150:200]), all(peaks[:145])) == (400, False, True)
    for chunk in video.chunks.all():
        samples = samples_of(media.path(film_key(chunk, Audience.CROWD)))
        start = (3000 - chunk.start_ms) * RATE // 1000
        assert not samples[start : start + RATE].any()
        assert has_tone(samples[start + RATE :])

    change_private(video, remove=[(3000, 4000)])
    run_jobs()
    assert has_tone(samples_of(path_of(clip()["url"]))[3 * RATE : 4 * RATE])


def test_a_video_without_sound_keeps_its_films(owner, study, allow, tmp_path):
    add_video(study, write_video(tmp_path / "walk.mp4", 1))
    run_jobs()
    before = set(media.keys())
    allow("everyone")
    run_jobs()
    assert set(media.keys()) == before
    assert "This file has no sound" in owner.get(reverse("videos", args=[study.pk])).text


def test_the_methods_paragraph_tells_who_heard_and_whether_that_changed(study, allow):
    def paragraph():
        study.refresh_from_db()
        return methods_paragraph(study, [video], None, [])

    allow("everyone")
    video = video_rows(Study.objects.get(), has_sound=True)
    record(admit(study).annotator, video.chunks.first(), [])
    assert "in Linger, with sound, at" in paragraph()
    allow("nobody")
    assert "a change in who heard the sound" in paragraph()


def test_a_script_can_turn_sound_on(owner, study, video):
    url = f"/api/studies/{study.pk}/settings/"
    assert owner.patch(url, {"sound": "loud"}, format="json").status_code == 400
    assert owner.patch(url, {"sound": "team"}, format="json").json()["sound"] == "team"
    run_jobs()
    assert owner.get(reverse("api_video_clip", args=[study.pk, video.pk])).json()["waveform"]
