import re

import pytest
from django.urls import reverse

from annotator.work import people
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import submit
from tests.support.results import mark_up, three_videos
from tests.support.schemes import change_label


@pytest.fixture
def report(viewer, study):
    return lambda: viewer.get(reverse("api_report", args=[study.pk]))


def test_the_report_is_one_file_with_nothing_personal_in_it(report, study):
    study.name = 'Café "walks" <script>'
    study.save()
    three_videos(study)
    study.annotators.filter(name="ann").update(identity="Ann Smith")
    response = report()
    assert "caf%C3%A9-walks-script-report.html" in response["Content-Disposition"]
    assert not re.search(r"<script|<link|href=|src=|url\(|@import|csrf", response.text)
    assert "Annotator against consensus" in response.text
    assert "Smith" not in response.text
    assert "kettle" not in response.text


def test_the_methods_follow_the_settings_and_the_work(report, study):
    change_label(study, "engaged", name="petting", shortest_ms=500)
    study.consensus_rule, study.stop_early = "majority", True
    study.chunk_s, study.overlap_s, study.annotators_per_chunk = 100, 10, 7
    study.save()
    video = mark_up(video_rows(study, duration_ms=190_000, recorder="rita", scenario="park", fps=30))
    people.review([submit(video.chunks.first(), "spam", (0, 90))], "rejected")
    study.chunk_s = 50  # too late for this video
    study.save()
    run_jobs()
    methods = report().context["methods"]
    for words in (
        "1 video (3.2 min) by 1 recorder in 1 scenario (park)",
        "at 30 frames a second",
        "2 chunks of at most 100 s, which overlapped by 10 s",
        "every “petting” interval of at least 0.5 s",
        "3 annotators took part",
        "3 to 7 per chunk, more being asked only while",
        "chunks have received 0 to 3, making 3 labels",
        "leave out 1 rejected submission",
        "more than half had marked",
        "2 intervals, covering 20.0% of the time seen",
    ):
        assert words in methods
    assert "simulated" not in methods


def test_the_report_says_what_weakens_it(report, study):
    study.simulated = True
    study.save()
    video = mark_up(video_rows(study, duration_ms=60_000))
    submit(video.chunks.get(), "dee")
    text = report().text
    for caution in ("Simulated data", "4 of the 10 labels", "not in these figures yet"):
        assert caution in text


def test_there_is_a_report_at_every_stage(report, study):
    assert "nothing to report" in report().text
    video = video_rows(study)
    assert "no agreement to report" in report().text
    submit(video.chunks.first(), "ann")
    run_jobs()
    assert "1 annotator took part" in report().text
