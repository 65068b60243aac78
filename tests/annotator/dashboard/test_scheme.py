"""The results pages of a study with several labels, or with none, and what they say of a weak model."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.dashboard.serializers import TimelineSerializer
from annotator.studies.design.labels import add_labels
from engine.scheme import Kind, LabelSpec, Question
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import record, spans
from tests.support.results import code_walk, judge, predict
from tests.support.schemes import change_label, set_scheme

ACTIVITY = ["walking", "waiting", "handling"]


@pytest.fixture
def video(study):
    return code_walk(video_rows(study, duration_ms=60_000))


@pytest.fixture
def get(owner, study):
    def get(name, **query):
        ids = [study.pk, *study.videos.values_list("pk", flat=True)[: name.endswith("timeline")]]
        return owner.get(reverse(name, args=ids), query)

    return get


def test_the_timeline_gives_every_label_s_truth_and_prediction(get, video):
    data = get("api_timeline").json()
    assert data["label"] is None
    assert data["lanes"] == [
        {"name": "activity", "labels": ACTIVITY},
        {"name": "glance", "labels": ["glance"]},
    ]
    assert [(layer["kind"], layer["label"]) for layer in data["layers"]] == [
        (kind, key) for kind in ("consensus", "model") for key in [*ACTIVITY, "glance"]
    ]
    assert [label["share"] for label in data["labels"]] == [0.5, 1 / 6, 0, None]
    mean = data["models"][0]["mean"]
    assert (mean["f1"], mean["labels"]) == (pytest.approx((60 / 65 + 10 / 15 + 1 / 2) / 3), 3)
    described = TimelineSerializer(data=data)
    assert described.is_valid(), described.errors
    assert described.data == data


def test_an_opened_point_is_compared_as_events(get, video):
    _, model, ann, _ = (data := get("api_timeline", label="Glance").json())["layers"]
    assert [mark["start_ms"] for mark in ann["marks"]] == [5000, 50_000]
    comparison = model["comparison"]
    assert (comparison["event_f1"], comparison["trivial_f1"], comparison["frame_f1"]) == (0.5, 4 / 32, None)
    assert (comparison["misses"], comparison["false_alarms"]) == (spans((50, 50)), spans((20, 20)))
    assert data["votes"]["seen"] == []


def test_a_link_follows_a_merged_label_and_an_unknown_one_is_refused(get, study, video):
    change_label(study, "waiting", merge_into="walking")
    run_jobs()
    assert get("api_timeline", label="waiting").json()["label"] == "walking"
    assert "no label “jumping”" in get("api_timeline", label="jumping").text


def test_the_list_gives_the_timeline_s_figures_for_all_labels_or_for_one(get, study, video):
    for label, marks in (("", 4), ("waiting", 1), ("glance", 2)):
        [line] = (page := get("timelines", label=label)).context["lines"]
        assert line.match._asdict() == get("api_timeline", label=label).json()["models"][0]["mean"]
        assert (line.mark_count, line.agreement) == (marks, 1)
        assert (study.scheme["walking"].colour in page.text) == (not label)


def test_the_list_is_filtered_by_a_column_of_the_study_s_own(get, study):
    study.columns.create(name="condition")
    for name in ("drug", "placebo"):
        video_rows(study, name, 1000, columns={"condition": name})
    assert re.search('value="condition=drug".*condition: drug', get("timelines").text, re.S)
    assert "condition: drug" not in get("api_report").text
    assert [line.video.name for line in get("timelines", where="condition=drug").context["lines"]] == ["drug"]


def test_search_tells_labels_apart(get, study):
    asked = [Question(key="what", text="What?", choices=[], optional=True)]
    set_scheme(study, LabelSpec("take", questions=asked), LabelSpec("drop", Kind.POINT, questions=asked))
    marks = [
        {"label": "take", "start_ms": 1000, "end_ms": 5000, "answers": {"what": "a red cup"}},
        {"label": "drop", "start_ms": 3000, "end_ms": 3000, "answers": {"what": "a blue cup"}},
    ]
    record(study.annotators.create(name="ann"), video_rows(study, duration_ms=60_000), marks)
    run_jobs()
    [line] = (page := get("timelines", q="cup")).context["lines"]
    assert [(moment.label.key, moment.start_s) for moment in line.moments] == [("take", 1), ("drop", 3)]
    assert "?t=3.0&amp;label=drop" in page.text
    assert "No description matches" in get("timelines", q="red", label="drop").text


def test_the_overview_and_the_report_go_label_by_label(get, study, video):
    judge(study, (ACTIVITY, "accuracy", 0.9, 0.5), (["glance"], "event_f1", 0.5, 0.1))
    overview = get("overview").context
    assert [line[1:] for line in overview["label_lines"]] == [
        (1, None, 2),
        (1, None, 2),
        (0, None, 0),
        (2, None, 4),
    ]
    assert overview["model"].figure == "2 of 2"
    report = get("api_report").context
    assert report["statistics"].rows[-1][:4] == ["glance", "1", "2", "–"]
    assert report["verdict_table"].rows[0][::3] == ["activity", "0.900"]
    assert (
        "“handling”, marked as mutually exclusive intervals; “glance”, marked as points" in report["methods"]
    )
    assert "2 intervals and 2 points" in report["methods"]


def test_a_model_that_loses_to_the_trivial_answer_says_so_wherever_it_appears(get, study, video):
    pages, warning = ("overview", "timelines", "api_timeline", "api_report"), "does not beat the trivial"
    judge(study, (ACTIVITY, "accuracy", 0.9, 0.5), (["glance"], "event_f1", 0.5, 0.1))
    assert not any(warning in get(name).text for name in pages)
    judge(study, (ACTIVITY, "accuracy", 0.9, 0.5), (["glance"], "event_f1", 0.1, 0.1))
    assert all(warning in get(name).text for name in pages)
    assert not any(warning in get(name, label="walking").text for name in ("timelines", "api_timeline"))


def test_an_unfamiliar_video_is_flagged_though_nobody_has_marked_it(get, study):
    predict(video_rows(study), (1, 2), unfamiliar=True)
    assert "unlike all the video" in get("api_timeline").json()["models"][0]["warnings"][0]
    assert all("Unlike the training video" in get(name).text for name in ("timelines", "api_report"))


def test_an_empty_scheme_has_pages_and_asks_for_labels(get, study):
    set_scheme(study)
    video_rows(study)
    assert {get(name).status_code for name in ("timelines", "timeline", "api_timeline", "report")} == {200}
    assert get("overview").context["next_step"].title == "Add labels"


def test_more_labels_need_no_more_queries(get, study, video):
    def count(name):
        with CaptureQueriesContext(connection) as queries:
            assert get(name).status_code == 200
        return len(queries)

    names = ("overview", "report", "timelines", "timeline", "api_timeline")
    before = list(map(count, names))
    added = add_labels(study, [LabelSpec(f"more {number}") for number in range(5)])
    video = study.videos.get()
    video.study.forget_scheme()
    marks = [{"label": label.key, "start_ms": 0, "end_ms": 1000} for label in added]
    record(study.annotators.create(name="cy"), video.chunks.get(), marks)
    run_jobs()
    for label in added:
        predict(video, (0, 1), label=label.key)
    assert list(map(count, names)) == before
