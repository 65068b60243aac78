import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.dashboard.methods import methods_paragraph
from annotator.results.detection.models import Evaluation
from annotator.results.exchange.imports import confirm, start_import
from annotator.results.truth.editing import save_correction, save_reference
from annotator.studies.models import Chunk
from annotator.work import people
from annotator.work.coding.duties import change_plan, duties_of
from annotator.work.coding.roster import owners_ticket
from annotator.work.coding.sharing import share_out
from annotator.work.erasing import erase_identity
from engine.scheme import LabelSpec
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import code, spans, submit
from tests.support.results import mark_up, three_videos
from tests.support.schemes import change_label, set_scheme


@pytest.fixture
def report(viewer, study):
    return lambda: viewer.get(reverse("api_report", args=[study.pk]))


def import_marks(video, name, end_s):
    table = f"video,annotator,start,end\n{video.name},{name},10,{end_s}"
    start_import(video.study, [SimpleUploadedFile("marks.csv", table.encode())], {})
    confirm(video.study.imports.first())
    run_jobs()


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


def test_the_methods_say_if_only_some_labels_have_a_shortest_length(report, study):
    set_scheme(study, "sit", LabelSpec("run", shortest_ms=1000))
    code(video_rows(study), "ann", ("run", 5, 9))
    run_jobs()
    assert "For some labels, marks had to last at least 1 s." in report().context["methods"]


def test_the_methods_follow_the_settings_and_the_work(report, study):
    change_label(study, "engaged", name="petting", shortest_ms=500)
    study.consensus_rule, study.stop_early = "majority", True
    study.chunk_s, study.overlap_s, study.annotators_per_chunk = 100, 10, 7
    study.save()
    video = mark_up(video_rows(study, duration_ms=190_000, recorder="rita", scenario="park", fps=30))
    people.review([submit(video.chunks.first(), "spam", (0, 90))], "rejected")
    study.chunk_s = 50  # too late for this video
    change_label(study, "engaged", shortest_ms=4000, questions=[])  # and for this work
    study.save()
    run_jobs()
    methods = report().context["methods"]
    for words in (
        "1 video (3.2 min) by 1 recorder in 1 scenario (park)",
        "at 30 frames a second",
        "2 chunks of at most 100 s, which overlapped by 10 s",
        "1 label: “petting”, marked as intervals",
        "had to last at least 0.5 s",
        "Each mark came with 3 questions",
        "3 annotators submitted 3 chunks",
        "3 to 7 per chunk, more being asked only while",
        "chunks have received 0 to 3",
        "leave out 1 rejected submission",
        "more than half of the annotators had marked",
        "2 intervals, covering 20.0% of the time seen",
    ):
        assert words in methods
    assert "simulated" not in methods


def test_the_methods_say_nothing_of_linger_s_editor_when_every_mark_was_imported(report, study):
    video = video_rows(study, duration_ms=300_000)
    save_reference(video.chunks.first(), "practice", [])
    import_marks(video, "ann", 20)
    methods = report().context["methods"]
    assert "The marks of 1 annotator were imported" in methods
    assert not re.search("in Linger|sound|question|chunk|at least|merged|practice|F1", methods)

    import_marks(video, "bob", 22)
    response = report()
    assert "Marks were merged by a vote" in response.context["methods"]
    assert "Applied Statistics" in response.text


def test_the_methods_admit_a_change_of_rules_in_mid_study(report, study):
    chunk = video_rows(study, duration_ms=60_000).chunks.get()
    submit(chunk, "ann", (10, 20))
    change_label(study, "engaged", colour="#123456")
    submit(Chunk.objects.get(), "bob", (10, 20))
    assert "changed during the study" not in report().context["methods"]
    change_label(study, "engaged", shortest_ms=2000)
    submit(Chunk.objects.get(), "cy", (10, 20))
    assert re.search("changed during the study.*at least 2 s", report().context["methods"])


def test_the_methods_admit_that_labels_were_grouped_after_the_marking(study):
    set_scheme(study, "sit", "walk")
    code(video := video_rows(study), "ann", ("sit", 0, 9), ("walk", 5, 12))
    change_label(study, "sit", group="posture")
    assert "after the marking" not in methods_paragraph(study, [video], None, [])
    change_label(study, "walk", group="posture")
    assert "changed after the marking" in methods_paragraph(study, [video], None, [])


def test_an_evaluation_is_described_beside_the_trivial_answer(report, study):
    video_rows(study)
    scores = {"frame_f1": 0.7, "labels": {"engaged": {"frame_f1": 0.7, "trivial": 0.4}}}
    figures = {"split": "video", "folds": [{}, {}], "methods": {"temporal": scores}}
    methods = methods_paragraph(study, study.videos.all(), None, [Evaluation(figures=figures)])
    assert (
        "pooled over the test videos. Frame F1 was 0.700 for “temporal”, against 0.400 for marking" in methods
    )
    by_column = Evaluation(figures=figures | {"split": "site"})
    assert "on values of “site” that" in methods_paragraph(study, study.videos.all(), None, [by_column])


def test_the_report_says_what_weakens_it(report, study):
    study.simulated = True
    study.save()
    video = mark_up(video_rows(study, duration_ms=60_000))
    submit(video.chunks.get(), "dee")
    text = report().text
    for caution in ("Simulated data", "4 of the 10 tasks", "not in these figures yet"):
        assert caution in text


def test_there_is_a_report_at_every_stage(report, study):
    assert "nothing to report" in report().text
    video = video_rows(study)
    assert "no agreement to report" in report().text
    submit(video.chunks.first(), "ann")
    run_jobs()
    assert "1 annotator submitted 1 chunk" in report().text


def test_the_methods_say_how_named_coders_worked(report, study):
    videos = [video_rows(study, name, 60_000, scenario="park") for name in "abcd"]
    coders = [study.annotators.create(name=name, is_coder=True) for name in ("ana", "ben")]
    share_out(study, coders, videos, double_percent=25, condition="scenario")
    for duty in duties_of(study):
        submit(duty.video, duty.coder.name, (10, 20 + 5 * coders.index(duty.coder)), duty=duty)
    run_jobs()
    methods = report().context["methods"]
    for words in (
        "assigned to 2 coders, as whole videos",
        "drawn at random within each level of “scenario”",
        "Coders were not shown the videos’ names, each other’s marks or which material was double-coded.",
        "(25%) in 1 video was coded at least twice",
        "(Dawid & Skene, 1979)",
        "No disagreement was reconciled by hand.",
    ):
        assert words in methods

    change_plan(study, hide_names=False)
    change_plan(study, hide_names=True)
    owner = study.members.get(role="owner").user
    study.annotators.filter(name="ana").update(user=owner)
    erase_identity(owners_ticket(study, owner).annotator)
    save_correction(videos[0], spans((20, 25)), [], settled=spans((20, 25)))
    methods = report().context["methods"]
    assert "Of these coders, 1 also ran the study" in methods
    assert "but could see the videos’ names" in methods
    assert "In 1 video, a researcher then reviewed disagreements" in methods
    assert "Reliability was computed on the marks from before these changes." in methods
