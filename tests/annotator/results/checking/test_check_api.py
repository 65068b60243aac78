import csv
import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from rest_framework.test import APIClient

from annotator.downloads.jobs import WRITE
from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job
from annotator.results.checking.jobs import request_update
from annotator.results.checking.models import Queued
from annotator.results.detection import library
from annotator.results.detection.corpus import corpus_of
from annotator.results.detection.queries import choice_of
from annotator.results.truth.queries import current_truth, stored_agreement
from annotator.studies.lifecycle import create_study
from annotator.work import people
from annotator.work.coding import duties, roster, sharing
from annotator.work.models import SpotCheck
from annotator.work.tokens import ticket_path
from engine.checking import planning
from engine.errors import InputError
from engine.intervals import Intervals
from tests.support.cast import run_jobs, video_rows
from tests.support.checking import Person, set_checking, standing
from tests.support.downloads import ask_as_large, ready
from tests.support.flows import HALTS_S
from tests.support.marking import submit
from tests.support.results import predict
from tests.support.schemes import change_label, set_scheme
from tests.support.viewings import seconds

FIXED_ID = 1_000_000  # a video's id decides which of its stretches are drawn


@pytest.fixture
def video(owner, study):
    """Ten minutes. The model, chosen by hand, marks 100 to 200 s, and doubts only from 196 to 204 s."""
    video = video_rows(study, duration_ms=600_000, id=FIXED_ID)
    row = predict(video, (100, 200), basis="unseen")
    row.scores = row.scores[:196] + bytes([128] * 8) + row.scores[204:]
    row.save()
    study.trained_models.update(label_keys={"engaged": "engaged"})
    study.model_choice.by_hand = True
    study.model_choice.save()
    set_checking(owner, study, running=True)
    return video


@pytest.fixture
def me(owner, study):
    return Person.owning(owner, study)


@pytest.fixture
def coder(study):
    return roster.add_coders(study, ["Cody"])[0]


def by_link(annotator):
    return Person(APIClient(), f"{ticket_path(annotator.tickets.get())}check/next")


def marked(video):
    return seconds(current_truth([video])[video.pk]["engaged"].track.marked)


def rows(owner, url):
    return list(csv.DictReader(io.StringIO(owner.get(url).text)))


@pytest.mark.sqlite_only
def test_from_no_labels_it_trains_by_itself_and_never_on_a_blind_stretch(
    owner, study, me, add_walk, monkeypatch
):
    monkeypatch.setattr(planning, "GROWTH_MS", (36_000, 36_000))
    videos = [add_walk(name, labelled=False, id=FIXED_ID + place) for place, name in enumerate("abc")]
    set_checking(owner, study, running=True)
    assert {task["role"] for task in me.check(3, HALTS_S)} == {"starter"}
    first = choice_of(study).model
    later = me.check(10, HALTS_S)
    assert {task["role"] for task in later} == {"starter", "checked", "blind"}
    assert not any(task["marks"] for task in later if task["role"] != "checked")

    [model] = study.trained_models.all()
    assert model == choice_of(study).model != first
    assert model.predictions.count() == len(videos)
    for footage, truth in corpus_of(study).labelled:
        blind = footage.video.spot_checks.filter(role="blind")
        assert not truth["engaged"].seen & Intervals(check.stretch for check in blind)
    now = standing(owner, study)
    assert now["model_title"] == model.title
    assert now["spent_ms"] == 13 * 6000
    assert now["by_person_ms"] + now["checked_ms"] + now["remainder_ms"] == 180_000


def test_the_least_sure_stretch_comes_first_and_its_answer_becomes_truth_but_no_vote(study, video, me):
    first, *_ = stretches = me.take()
    assert me.take() == stretches
    assert (first["start_ms"], first["end_ms"], first["role"]) == (196_000, 204_000, "checked")
    assert [(mark["start_ms"], mark["end_ms"]) for mark in first["marks"]] == [(196_000, 200_000)]
    me.answer(first, [(100, 202)])
    run_jobs()
    assert marked(video) == [(196, 202)]
    assert stored_agreement(study) is None
    assert not any(chunk.submitted for chunk in video.chunks.all())
    submit(video, "ann", (10, 20))
    assert marked(video) == [(10, 20)]


def test_an_answer_may_be_sent_twice_or_changed_but_not_from_a_stale_tab(video, me):
    first = me.take()[0]
    assert [me.answer(first, [(197, 199)]).json() for _ in range(2)] == [{"version": 1}] * 2
    assert me.answer(first).status_code == 409
    assert me.answer(first, [(197, 203)], version=1).json() == {"version": 2}
    outside = [{"start_ms": 0, "end_ms": 1000}]
    assert me.answer(first, marks=outside, version=2).status_code == 400
    assert marked(video) == [(197, 203)]


def test_two_people_get_different_stretches_until_one_leaves(owner, study, video, me, coder):
    mine, theirs = me.take(), by_link(coder).take()
    assert not {task["start_ms"] for task in mine} & {task["start_ms"] for task in theirs}
    SpotCheck.objects.update(taken_at=F("taken_at") - timedelta(hours=1))
    set_checking(owner, study, running=True)
    assert by_link(coder).check(1)[0]["start_ms"] == mine[0]["start_ms"]
    assert [me.answer(task).status_code for task in mine[:2]] == [409, 200]


def test_the_estimate_follows_the_blind_answers_and_the_report_says_so(owner, study, video, me):
    assert standing(owner, study)["overall"] is None
    done = me.check(35, [(0, 600)])  # in truth all is marked, so the model is mostly wrong
    blind = Intervals((task["start_ms"], task["end_ms"]) for task in done if task["role"] == "blind")
    blind -= Intervals(queued.stretch for queued in Queued.objects.filter(passed=True))
    now = standing(owner, study)
    right = (blind & Intervals([(100_000, 200_000)])).total_ms / blind.total_ms
    assert now["overall"]["value"] == now["labels"]["engaged"]["value"] == pytest.approx(right)
    assert now["overall"]["low"] < 1 / 6 < now["overall"]["high"]
    assert study.milestones.count() > 3
    assert f"The best guess is {right:.0%}." in owner.get(f"/studies/{study.pk}/check/").text
    report = owner.get(f"/studies/{study.pk}/report/").text
    assert "in the 28 stretches of which it was least sure; marked 7 stretches drawn at random" in report
    assert f"estimated to be right in {right:.1%} (95% interval" in report


def test_a_large_report_that_was_made_during_an_update_is_not_kept_after_it(owner, study, video, me):
    me.check(35, [(0, 600)])
    request_update(study.pk)
    early = ask_as_large(owner, study, "report/")["Location"]
    Attempt.start(Job.objects.get(function=WRITE.path).pk).run()
    assert b"estimated to be right" not in owner.get(early).getvalue()
    run_jobs()
    assert b"estimated to be right" in owner.get(ready(owner, study, "report/")).getvalue()


def test_the_final_layer_reaches_exports_summaries_and_the_timeline(owner, study, api, video, me):
    me.answer(me.take()[0], [(196, 201), (202, 203)])
    exported = rows(owner, f"{api}/exports/final/?to=csv")
    assert [(float(row["start"]), float(row["end"]), row["made_by"]) for row in exported] == [
        (100, 201, "model"),
        (202, 203, "checked"),
    ]
    [summary] = rows(owner, f"{api}/summary/?final=true")
    assert (summary["annotator"], summary["count"], float(summary["total_s"])) == ("final", "2", 102)
    final = owner.get(f"{api}/videos/{video.pk}/timeline/").json()["layers"][0]
    assert final["made_by"]["checked"] == [{"start_ms": 196_000, "end_ms": 204_000}]


def test_exported_checks_come_back_as_checks_and_not_as_votes(owner, study, api, video, me):
    me.check(5, [(100, 202)])
    other = create_study("Copy", owner.user)
    copy, other_api = video_rows(other, duration_ms=600_000), f"/api/studies/{other.pk}"
    exported = owner.get(f"{api}/exports/marks/?to=csv").content
    batch = owner.post(f"{other_api}/imports/", {"files": [SimpleUploadedFile("a.csv", exported)]}).json()
    owner.post(f"{other_api}/imports/{batch['id']}/confirm/")
    assert (marked(copy), other.annotators.count()) == (marked(video), 0)
    assert set(copy.spot_checks.values_list("role", flat=True)) == {"checked", "blind"}
    owner.post(f"{other_api}/imports/{batch['id']}/undo/")
    assert not copy.spot_checks.exists()


def test_only_invited_coders_check_and_only_released_videos(owner, study, video, coder):
    crowd = by_link(people.admit(study).annotator)
    assert crowd.client.post(crowd.next_url).status_code == 403
    study.videos.update(released=False)
    assert by_link(coder).take() == []
    study.videos.update(released=True)
    [first, second, _] = by_link(coder).take()
    set_checking(owner, study, running=False)
    assert (by_link(coder).take(), by_link(coder).answer(first).status_code) == ([], 200)
    set_checking(owner, study, coders_too=False)
    assert by_link(coder).answer(second).status_code == 403
    assert standing(owner, study)["remainder_ms"] < 600_000
    people.set_excluded(coder, True)
    assert (current_truth([video]), standing(owner, study)["remainder_ms"]) == ({}, 600_000)


def test_nobody_both_sees_suggestions_in_a_video_and_codes_it(owner, study, video, me, coder):
    duties.give(coder, duties.Piece(video, video.chunks.first()))
    assert {task["role"] for task in by_link(coder).take()} == {"blind"}
    me.take()
    myself = roster.owners_ticket(study, owner.user).annotator
    with pytest.raises(InputError, match="has seen the model’s suggestions"):
        duties.give(myself, duties.Piece(video))
    with pytest.raises(InputError, match="have seen the model’s suggestions"):
        sharing.share_out(study, [myself], [video], double_percent=0)


def test_a_merge_carries_checks_over_and_refuses_an_answer_to_the_old_scheme(owner, study, me):
    set_scheme(study, "sip", "drink")
    video = video_rows(study)
    set_checking(owner, study, running=True)
    first, second, _ = me.take()
    me.answer(first, [(0, 300)], "sip")
    change_label(study, "sip", merge_into="drink")
    assert me.answer(second, [], "sip").status_code == 409
    merged = current_truth([study.videos.get()])[video.pk]["drink"].track.marked
    assert merged == Intervals([(first["start_ms"], first["end_ms"])])


def test_without_its_model_there_is_no_estimate_and_no_final_file(owner, study, api, video, me):
    me.check(5)
    library.delete_model(choice_of(study).model)
    set_checking(owner, study, running=False)
    assert standing(owner, study)["overall"] is None
    assert "needs a model" in owner.get(f"{api}/exports/final/?to=csv").json()["detail"]
