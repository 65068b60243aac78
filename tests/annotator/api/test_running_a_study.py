"""A script does what the pages do, under the same rules."""

import pytest
from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from annotator.jobs.models import Job, Lane
from annotator.studies.design.forms import StudyForm
from annotator.studies.models import Study
from annotator.work.models import Assignment
from tests.support.cast import signed_in, video_rows
from tests.support.editor import Tab


class Script:
    def __init__(self, user, study):
        self.client = APIClient(headers={"Authorization": f"Bearer {user.new_token()}"})
        self.address = f"/api/studies/{study.pk}/"

    def __call__(self, method, route, body=None, status=None, **options):
        answer = getattr(self.client, method)(self.address + route, body, **options)
        assert answer.status_code == status if status else answer.status_code < 300, answer.content
        return answer.json() if answer.content else None

    def rows(self, route):
        return self("get", route)["results"]


@pytest.fixture
def script(owner, study):
    return Script(owner.user, study)


def test_settings_have_the_pages_fields_and_rules(script, study):
    video = video_rows(study, duration_ms=60_000)
    before = script("get", "settings/")
    assert list(before) == list(StudyForm().fields)
    assert script("patch", "settings/", before) == before
    changes = {"name": "Runs", "chunk_s": 30, "overlap_s": 0, "must_watch": False}
    assert script("patch", "settings/", changes) == before | changes
    assert [chunk["end_ms"] for chunk in script.rows(f"videos/{video.pk}/chunks/")] == [30_000, 60_000]
    for wrong, words in (
        ({"overlap_s": 16}, "at most half a chunk"),
        ({"chunk_s": 2}, "chunk_s: Give 5 or more"),
        ({"name": ""}, "name: Fill this in"),
        ({"stop_early": "perhaps"}, "true or false"),
        ({"chunk": 60}, "chunk: This cannot be set"),
    ):
        assert words in script("patch", "settings/", {"consent": "Yes?"} | wrong, 400)["detail"]
    assert script("get", "settings/") == before | changes


def test_a_field_that_the_form_gains_is_a_setting(script, study, monkeypatch):
    monkeypatch.setitem(StudyForm.base_fields, "simulated", forms.BooleanField(required=False))
    assert script("patch", "settings/", {"simulated": True})["simulated"] is True
    assert Study.objects.get().simulated


def test_slips_are_refused_at_any_depth_and_in_the_address(script, study):
    video = video_rows(study)
    look = {"video": "walk", "annotator": "ann", "marks": [{"start_ms": 0, "end_ms": 900, "lable": "x"}]}
    refusal = script("post", "marks/", {"viewings": [look]}, 400)["detail"]
    assert refusal.startswith("viewings, item 1, marks, item 1, lable: This cannot be set")
    assert "does not take “bins”. It takes: " in script("get", "summary/?bins=60", status=400)["detail"]
    assert "does not take “name”" in script("get", "videos/?name=walk", status=400)["detail"]
    assert "cannot be changed" in script("patch", f"videos/{video.pk}/", {"id": 0}, 400)["detail"]
    sent_back = script("get", f"videos/{video.pk}/") | {"scenario": "mall"}
    assert script("patch", f"videos/{video.pk}/", sent_back) == sent_back


def test_members_join_by_invitation_and_the_last_owner_stays(script, study):
    guest = signed_in("guest@example.org")
    guest.post(script("post", "invitations/", {"role": "owner"})["link"])
    first, second = script.rows("members/")
    assert (second["email"], second["role"]) == ("guest@example.org", "owner")

    offer, theirs = script("post", "invitations/", {"role": "viewer"}), Script(guest.user, study)
    assert theirs.rows("invitations/") == [offer | {"link": None}]
    link = script("post", "people/", {"name": "Ann"})["link"]
    theirs("patch", f"members/{first['id']}/", {"role": "viewer", "replace_links": True})
    assert theirs.rows("people/")[0]["link"] not in (link, None)
    script("get", "members/", status=403)
    assert "needs an owner" in theirs("delete", f"members/{second['id']}/", status=400)["detail"]
    theirs("delete", f"members/{first['id']}/")
    theirs("delete", f"invitations/{offer['id']}/")
    assert (len(theirs.rows("members/")), theirs.rows("invitations/")) == (1, [])


def test_links_reports_and_the_review_of_unpaid_work(script, study):
    video_rows(study, duration_ms=60_000, recorder="Rita")
    ann = script("post", "people/", {"name": "Ann"})
    assert script("post", "people/", {"name": "ann"}) == ann
    assert script("post", "people/", {"recorder": "Rita"})["pseudonym"] == "recorder-001"
    script("post", "people/", {"recorder": "Nobody"}, 400)

    tab = Tab(ann["link"].removeprefix("http://testserver"))
    tab.post("report", {"text": "Too dark", "skip": False})
    tab.finish()
    assert [(problem["annotator"], problem["text"]) for problem in script.rows("problems/")] == [
        (ann["pseudonym"], "Too dark")
    ]
    [work] = script.rows("reviews/")
    script("put", f"reviews/{work['id']}/", {"review": "rejected"}, 400)
    script("put", f"reviews/{work['id']}/", {"review": "rejected", "message": "Nothing is marked."})
    assert Assignment.objects.get().review == "rejected"

    script("post", f"people/{ann['id']}/let-in/")
    assert study.annotators.get(pk=ann["id"]).test_waived
    script("delete", f"people/{ann['id']}/link/")
    assert script.rows("people/")[-1] == ann | {"link": None}
    script("delete", f"people/{ann['id']}/identity/")
    assert script.rows("people/")[-1]["name"] == ""

    opening = script("post", "open-links/", {"cap": 2})
    assert (opening["cap"], opening["quota"]) == (2, 10)
    Tab(opening["link"].removeprefix("http://testserver")).finish()
    script("delete", f"open-links/{opening['id']}/?everyone=true")
    assert (script.rows("open-links/")[0]["link"], script.rows("people/")[0]["link"]) == (None, None)


def test_columns_examples_references_and_disputes(script, study, owner):
    video = video_rows(study, duration_ms=60_000)
    table = {"table": SimpleUploadedFile("videos.csv", b"video,mg/kg\nwalk,5\nrun,0")}
    assert script("post", "videos/table/", table, format="multipart") == {"videos": 1, "unknown": ["run"]}
    script("post", "columns/", {"name": "age"})
    script("delete", "columns/mg/kg/")
    assert script.rows("columns/") == [{"name": "age"}]

    example = {"video": video.pk, "start_ms": 1500, "end_ms": 2500, "caption": "Like this"}
    made = script("post", "examples/", example)
    assert script.rows("examples/") == [made]
    assert (made["start_ms"], made["end_ms"], made["label"]) == (1000, 3000, None)
    script("post", "examples/", example | {"end_ms": 0}, 400)
    script("delete", f"examples/{made['id']}/")
    assert not study.examples.exists()

    [chunk] = script.rows(f"videos/{video.pk}/chunks/")
    script("put", f"chunks/{chunk['id']}/reference/", {"use": "practice", "marks": []})
    assert [(reference["chunk_id"], reference["use"]) for reference in script.rows("references/")] == [
        (chunk["id"], "practice")
    ]

    marks = {"ann": [{"start_ms": 5000, "end_ms": 9000}], "ben": []}
    looks = [{"video": "walk", "annotator": name, "marks": theirs} for name, theirs in marks.items()]
    script("post", "marks/", {"viewings": looks})
    [dispute] = script("get", f"videos/{video.pk}/disputes/")["disputes"]
    assert (dispute["start_ms"], dispute["end_ms"]) == (5000, 9000)
    assert script("post", "coders/me/")["name"] == owner.user.email


def test_jobs_are_cancelled_and_retried_and_a_study_is_deleted_by_name(script, study):
    assert script("post", "agreement/", status=202)["current"]
    [job] = script.rows("jobs/?open=true")
    script("delete", f"jobs/{job['id']}/")
    assert script.rows("jobs/?open=true") == []
    again = script("post", f"jobs/{job['id']}/retry/", status=202)
    Job.objects.update(lane=Lane.SHORT)
    assert "cannot be cancelled" in script("delete", f"jobs/{again['id']}/", status=400)["detail"]

    script("delete", "?name=Runs", status=400)
    script("delete", f"?name={script('get', '')['name']}")
    assert not Study.objects.exists()
