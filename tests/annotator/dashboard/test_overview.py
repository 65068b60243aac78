from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotator.crowd.models import Budget
from annotator.dashboard.progress import Viewings
from annotator.jobs.models import Job
from annotator.results.detection.library import request_evaluation, request_training
from annotator.work import handout, people
from annotator.work.seats import work_changed
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import code, submit
from tests.support.results import mark_up, predict, three_videos
from tests.support.schemes import set_scheme


@pytest.fixture
def overview(owner, study):
    return lambda: owner.get(reverse("overview", args=[study.pk]))


def test_progress_leaves_out_unreleased_videos_and_keeps_those_being_blacked_out(overview, study):
    video_rows(study, "held back", 60_000, released=False)
    video = video_rows(study, duration_ms=60_000)
    submit(video.chunks.get(), "ann", (1, 5))
    video.chunks.update(withdrawn=True)
    assert overview().context["viewings"] == (1, 10)


def test_the_next_step_leads_from_an_empty_study_to_the_report(overview, study):
    def step():
        return overview().context["next_step"].title

    study.annotators_per_chunk = 3
    study.save()
    assert step() == "Add videos"
    video = video_rows(study, duration_ms=60_000, released=False)
    assert step() == "Say what to mark"
    study.instructions = "Mark each dog."
    study.save()
    assert step() == "Release the videos"
    study.videos.update(released=True)
    assert step() == "Send a link"
    people.admit(study)
    assert step() == "Wait for the first marks"
    submit(video.chunks.get(), "ann", (1, 5))
    run_jobs()
    assert step() == "Collect the remaining marks"
    submit(video.chunks.get(), "bob", (1, 5))
    assert step() == "Train a model"
    request_training(study)
    assert step() == "A model is being trained"
    Job.objects.all().delete()
    predict(video, (1, 5))
    submit(video.chunks.get(), "cy", (1, 5))
    assert step() == "Download the report"
    second = video_rows(study, "second", 60_000, released=False)
    assert step() == "Release more videos"
    mark_up(second)
    study.videos.update(released=True)
    assert step() == "Evaluate the model"
    study.trained_models.update(labels_stamp="earlier")
    assert step() == "Train again"


def test_progress_is_counted_by_video_and_chunk(overview, study):
    video = video_rows(study, duration_ms=300_000)
    first, second = video.chunks.all()
    video.chunks.update(wanted=2)
    for name in ("ann", "bob", "late"):
        submit(first, name)
    submit(second, "ann")
    response = overview()
    assert response.context["viewings"] == Viewings(done=3, wanted=4)
    assert "2:20–5:00: 1 of 2 submitted" in response.text


def test_labels_are_not_called_unreliable_while_it_is_too_early_to_tell(overview, study):
    set_scheme(study, "sit", "run")
    video = video_rows(study)
    for name in ("ann", "bob"):
        code(video, name, ("sit", 0, 5), ("run", 5, 9))
    run_jobs()
    headline = overview().context["agreement"]
    assert (headline.figure, "too early to tell" in headline.note) == ("–", True)


def test_only_finished_work_reads_100_percent():
    assert Viewings(999, 1000).share == 0.99


def test_people_are_working_until_they_fall_silent(overview, study):
    video_rows(study)
    assignment = handout.take(people.admit(study, "Ann Smith"))
    response = overview()
    assert response.context["working"] == [assignment]
    assert "Smith" not in response.text
    assignment.touched_at = timezone.now() - timedelta(minutes=6)
    assignment.save()
    assert overview().context["working"] == []


def test_a_failed_job_shows_its_reason(overview, study):
    mark_up(video_rows(study))
    request_evaluation(study)
    run_jobs()
    response = overview()
    assert response.context["next_step"].title == "Look at what failed"
    assert Job.objects.get(state="failed").error.split(".")[0][:30] in response.text


def test_imported_people_count_as_progress(overview, study):
    study.annotators_per_chunk = 3
    study.save()
    video = video_rows(study, duration_ms=300_000)
    for name in ("ann", "bob", "cy"):
        submit(video, name, (1, 5))
    work_changed(study, [video.pk])
    run_jobs()
    response = overview()
    assert response.context["viewings"] == Viewings(done=6, wanted=6)
    assert response.context["next_step"].title == "Train a model"
    assert "on 5.0 min that two or more" in response.context["agreement"].note


def test_someone_who_could_not_take_the_entry_test_is_the_next_step(overview, study):
    video = mark_up(video_rows(study))
    waiting = submit(video.chunks.first(), "dee", purpose="test", state="skipped").annotator
    study.annotators.filter(pk=waiting.pk).update(failed_test=True)
    assert overview().context["next_step"].title == "Decide whom to let in"


def test_only_owners_see_money_and_actions(overview, viewer, study):
    mark_up(video_rows(study))
    Budget.objects.create(study=study, currency="GBP", cap_cents=125_000)
    assert "£1,250.00" in overview().text
    seen = viewer.get(reverse("overview", args=[study.pk])).text
    assert "£" not in seen
    assert "Open the links" not in seen


def test_the_number_of_queries_does_not_grow(owner, study):
    kitchen, _ = three_videos(study)
    urls = [reverse(name, args=[study.pk]) for name in ("overview", "report", "timelines")]
    urls += [urls[-1] + "?q=kettle&sort=error"]
    urls += [reverse(name, args=[study.pk, kitchen.pk]) for name in ("timeline", "api_timeline")]

    def count(url):
        with CaptureQueriesContext(connection) as queries:
            assert owner.get(url).status_code == 200
        return len(queries)

    handout.take(people.admit(study))
    before = [count(url) for url in urls]
    for name in ("more", "still more"):
        predict(mark_up(video_rows(study, name)), (1, 2))
        submit(kitchen.chunks.get(), name, (1, 2))
        handout.take(people.admit(study))
    run_jobs()
    assert [count(url) for url in urls] == before
