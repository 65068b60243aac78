"""Large files: jobs make them, and they are handed out only while what they reveal may still be shown."""

import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import patch

import httpx
import pytest
from django.db.models import F
from django.urls import reverse

import linger
from annotator.downloads import file_writing, lifecycle
from annotator.downloads.jobs import PURGE, WRITE
from annotator.downloads.models import Download
from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job
from annotator.jobs.queue import call_off, needing_attention
from annotator.server import gateway
from annotator.storage import media
from annotator.studies.members.roles import change_role
from annotator.studies.videos.library import edit_video
from annotator.work import people
from engine.marks import Mark
from tests.support.cast import run_jobs, video_rows
from tests.support.downloads import all_files_large, ask_as_large, ready
from tests.support.forms import form_on
from tests.support.installation import Installation
from tests.support.marking import record
from tests.support.schemes import change_label

MARKS = "exports/marks/"


@pytest.fixture
def video(study):
    video = video_rows(study, "walk", 60_000)
    record(people.admit(study, "Ann").annotator, video, [Mark(1000, 5000)])
    return video


def status(client, location):
    return client.get(location.removesuffix("file/")).json()


def let_the_handover_end():
    Download.objects.update(finished_at=F("finished_at") - Download.HANDOVER)


def stored_after_purge():
    PURGE.request(None)
    run_jobs()
    return list(media.keys(Download.FOLDER))


@pytest.mark.parametrize("route", [MARKS, "exports/consensus/?to=activitynet", "summary/?each=true&bin=30"])
def test_a_job_makes_the_same_file_as_the_request_would(viewer, study, video, route):
    small, large = viewer.get(f"/api/studies/{study.pk}/{route}"), viewer.get(ready(viewer, study, route))
    assert large.getvalue() == small.content
    assert all(
        large[name] == small[name] for name in ("Content-Type", "Content-Disposition", "Cache-Control")
    )


def test_asking_again_gives_one_job_while_it_waits_while_it_runs_and_afterwards(owner, study, video):
    run_jobs()
    first, store = ask_as_large(owner, study, MARKS), file_writing._store

    def ask_meanwhile(*arguments):
        assert ask_as_large(owner, study, f"{MARKS}?label=&page=2")["Location"] == first["Location"]
        return store(*arguments)

    assert ask_as_large(owner, study, MARKS).json() == first.json()
    with patch.object(file_writing, "_store", ask_meanwhile):
        run_jobs()
    assert b"walk" in ask_as_large(owner, study, MARKS).getvalue()
    assert Job.objects.filter(function=WRITE.path).count() == 1


def test_two_spellings_of_one_request_share_a_job(owner, study, video):
    change_label(study, "engaged", name="Looking")
    queries = [
        "identities=true&label=engaged",
        "to=csv&label=Looking&identities=1&video_id=",
        "label=engaged",
    ]
    first, same, other = (ask_as_large(owner, study, f"{MARKS}?{query}")["Location"] for query in queries)
    assert first == same != other


def test_the_page_tells_files_with_one_title_apart(owner, study, video):
    edit_video(video, scenario="mall")
    for route in (f"{MARKS}?video_id={video.pk}", "summary/?label=engaged&bin=30&where=scenario=mall"):
        ask_as_large(owner, study, route)
    page = owner.get(reverse("downloads", args=[study.pk])).text
    assert "(walk)" in page
    assert "(engaged, scenario: mall, bins of 30 s)" in page


def test_new_marks_reach_the_next_request_and_end_the_old_file_once_it_could_be_fetched(owner, study, video):
    old = ready(owner, study)
    record(people.admit(study, "Ben").annotator, video, [Mark(7000, 9000)])
    run_jobs()
    new = ready(owner, study)
    assert [b",7.0,9.0" in owner.get(location).getvalue() for location in (old, new)] == [False, True]
    let_the_handover_end()
    assert [status(owner, location)["state"] for location in (old, new)] == ["withdrawn", "ready"]
    assert len(stored_after_purge()) == 1


def test_an_outdated_file_is_made_again_in_its_place(owner, study, video):
    location = ready(owner, study)
    let_the_handover_end()
    record(people.admit(study, "Ben").annotator, video, [Mark(7000, 9000)])
    assert ready(owner, study) == location
    assert b",7.0,9.0" in owner.get(location).getvalue()
    assert len(list(media.keys(Download.FOLDER))) == 1


CHANGES = {
    "private time": lambda video: video.study.videos.update(private_stretches=[[0, 2000]]),
    "a video's name": lambda video: edit_video(video, name="stroll"),
    "a person's name": lambda video: video.study.annotators.update(identity="Anne"),
    "a deleted video": lambda video: video.study.videos.all().delete(),
    "a deleted person": lambda video: video.study.annotators.all().delete(),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_changed_fact_withdraws_the_file_at_once_though_nothing_announced_it(owner, study, video, change):
    location = ready(owner, study, f"{MARKS}?identities=true")
    before = owner.get(location).getvalue()
    change(video)
    assert status(owner, location)["state"] == "withdrawn"
    assert stored_after_purge() == []
    assert owner.get(location).status_code == 202
    run_jobs()
    assert owner.get(location).getvalue() != before


def test_a_change_during_the_job_starts_it_again(owner, study, video):
    changes, store = [CHANGES["private time"]], file_writing._store

    def store_then_change(*arguments):
        outcome = store(*arguments)
        while changes:
            changes.pop()(video)
        return outcome

    with patch.object(file_writing, "_store", store_then_change):
        location = ready(owner, study)
    assert b",2.0,5.0" in owner.get(location).getvalue()
    assert len(list(media.keys(Download.FOLDER))) == 1


def test_a_former_owner_gets_no_names_and_a_former_member_leaves_nothing(viewer, study, video):
    member = study.members.get(user=viewer.user)
    change_role(member, "owner")
    named = ready(viewer, study, f"{MARKS}?identities=true")
    change_role(member, "viewer")
    assert viewer.get(named).status_code == 403
    form_on(viewer, reverse("downloads", args=[study.pk]), "Make it again").send()
    run_jobs()
    assert "Only the study's owners" in viewer.get(named).json()["detail"]
    plain = ready(viewer, study)
    change_role(member, None)
    assert viewer.get(plain).status_code == 404
    assert stored_after_purge() == []
    assert not Job.objects.filter(function=WRITE.path).exists()


def test_not_even_an_owner_reaches_another_members_file(owner, viewer, study, video):
    location = ready(viewer, study)
    assert owner.get(f"/api/studies/{study.pk}/downloads/").json()["results"] == []
    assert (owner.get(location).status_code, owner.delete(location.removesuffix("file/")).status_code) == (
        404,
        404,
    )


def test_a_file_expires(owner, study, video):
    location = ready(owner, study)
    assert len(stored_after_purge()) == 1
    Download.objects.update(asked_at=F("asked_at") - timedelta(hours=25))
    assert "over a day old" in owner.get(location).json()["detail"]
    assert stored_after_purge() == []


def test_a_refusal_reaches_only_the_asker_and_is_not_repeated_from_memory(owner, study, video):
    location = ready(owner, study, "exports/predictions/")
    assert "No model is in use" in owner.get(location).json()["detail"]
    assert not needing_attention(study.pk).exists()
    assert ask_as_large(owner, study, "exports/predictions/").status_code == 202


def test_a_job_that_an_owner_cancelled_says_so_and_can_be_asked_for_again(viewer, study, video):
    location = ask_as_large(viewer, study, MARKS)["Location"]
    call_off(Job.objects.get(function=WRITE.path))
    assert "cancelled" in viewer.get(location).json()["detail"]
    assert viewer.get(ready(viewer, study)).status_code == 200


def test_a_viewer_follows_cancels_and_renews_a_file_on_the_page(viewer, study, video):
    page, export = reverse("downloads", args=[study.pk]), reverse("download", args=[study.pk, "marks"])
    with all_files_large():
        assert viewer.get(export).url == f"{page}#download-{Download.objects.get().pk}"
        attempt = Attempt.start(Job.objects.get(function=WRITE.path).pk)
        form_on(viewer, page, "Cancel").send()
        assert (attempt.row.count(), Download.objects.count()) == (0, 0)
        viewer.get(export)
        run_jobs()
        edit_video(video, name="café")
        form_on(viewer, page, "Make it again").send()
        run_jobs()
    file = viewer.get(reverse("download_file", args=[study.pk, Download.objects.get().pk]))
    assert re.match("\ufeff.*café", file.getvalue().decode(), re.DOTALL)


def test_the_oldest_finished_file_makes_room_but_a_queue_is_refused(owner, study, video, monkeypatch):
    monkeypatch.setattr(lifecycle, "MOST_KEPT", 1)
    first = ready(owner, study)
    assert ask_as_large(owner, study, "summary/").status_code == 202
    assert owner.get(first).status_code == 404
    assert "waiting for 1 files" in ask_as_large(owner, study, "report/").json()["detail"]


@pytest.mark.sqlite_only
def test_a_request_that_has_waited_too_long_is_told_where_its_file_will_be(live, owner, study, monkeypatch):
    monkeypatch.setattr(gateway, "LONGEST_WAIT_S", 0.1)
    with all_files_large():
        answer = httpx.get(
            f"{live}/api/studies/{study.pk}/report/", cookies={"sessionid": owner.cookies["sessionid"].value}
        )
    assert answer.status_code == 503
    run_jobs()
    assert b"<h1>" in owner.get(answer.json()["detail"].split()[-1]).getvalue()


def test_with_no_worker_a_plain_request_and_the_client_get_their_files_and_backups_leave_them_out(tmp_path):
    with Installation(tmp_path) as server:
        server._launch("web", ["serve", "--no-worker", "--port", server.port], server.port).wait_until_ready()
        client = server.sign_up()
        client.post("/api/studies/", json={"name": "Pens"})
        table = {"files": ("pen.csv", b"video,annotator,start,end,seen_start,seen_end\npen,ann,0,2,0,3600")}
        batch = client.post(
            "/api/studies/1/imports/", files=table, data={"await_unknown_videos": True}
        ).json()
        client.post(f"/api/studies/1/imports/{batch['id']}/confirm/").raise_for_status()
        study, shares = (
            linger.Client(server.url, client.headers["Authorization"].split()[1]).study("Pens"),
            [],
        )
        with ThreadPoolExecutor() as pool:
            plain = pool.submit(client.get, f"/api/studies/1/{MARKS}?to=frames&label=engaged")
            study.download(MARKS, tmp_path / "frames.csv", to="frames", progress=shares.append)
        frames = plain.result()
        server.run("backup", tmp_path / "backup.zip")
    assert frames.headers["Content-Disposition"] == 'attachment; filename="pens-marks-frames.csv"'
    assert (frames.text.count(",1\n"), frames.text.count(",0\n")) == (2 * 15, 3598 * 15)
    assert (tmp_path / "frames.csv").read_bytes() == frames.content
    assert (shares[0], shares[-1]) == (0, 1)
    assert len(list(tmp_path.glob("data/media/downloads/*"))) == 2
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        assert sorted(backup.namelist()) == ["database.sqlite3", "manifest.json"]
        assert b"to=frames" not in backup.read("database.sqlite3")
