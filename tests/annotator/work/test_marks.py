"""The one validator, merging labels, and making stored marks editable again."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.work import people, recorders, validation
from annotator.work.marks import Origin, read_marks, relabelled
from annotator.work.privacy import public_marks
from annotator.work.spans import to_intervals
from annotator.work.tokens import ticket_path
from engine.errors import InputError
from engine.intervals import Interval
from engine.scheme import LabelSpec
from tests.support.cast import video_rows
from tests.support.editor import Tab, labelled
from tests.support.marking import record
from tests.support.schemes import WALKS, change_label, set_scheme

LABELS = [replace(label, key=label.name) for label in [*WALKS, LabelSpec("talking")]]
CLIP = Interval(0, 10_000)


@pytest.mark.parametrize(
    ("marks", "strictest"),
    [
        ([labelled("walking", 0, 2000), labelled("waiting", 2000, 3000)], Origin.ANNOTATOR),
        (
            [labelled("walking", 0, 2000), labelled("talking", 0, 3000), labelled("glance", 0)],
            Origin.ANNOTATOR,
        ),
        ([labelled("walking", 1, 2000)], Origin.RESEARCHER),
        ([labelled("walking", 0, 2000, mood="Good")], Origin.RESEARCHER),
        ([labelled("walking", 0, 2000), labelled("waiting", 1000, 3000)], Origin.FILE),
        ([labelled("glance", 1000), labelled("glance", 1000)], Origin.FILE),
        ([labelled("glance", 1000, 2000)], None),
        ([labelled("glance", 10_000)], None),
        ([labelled("walking", 1000)], None),
        ([labelled("running", 0, 1000)], None),
        ([{"start_ms": 0, "end_ms": 1000}], None),
    ],
)
def test_each_origin_keeps_the_rules_of_the_one_before(marks, strictest):
    for origin in Origin:
        if strictest and origin.value <= strictest.value:
            assert len(read_marks(marks, LABELS, CLIP, origin, fps=15)) == len(marks)
        else:
            with pytest.raises(InputError):
                read_marks(marks, LABELS, CLIP, origin, fps=15)


def test_several_states_can_be_open_but_only_one_of_a_group(study, video, person):
    set_scheme(study, *LABELS)
    tab = person()

    assert tab.save(open={"walking": 1000, "talking": 2000}).status_code == 200
    for starts in ({"walking": 0, "waiting": 0}, {"glance": 0}):
        assert "Only a state can be open" in tab.save(open=starts).json()["detail"]
    assert Tab(tab.home).task["draft"]["open"] == {"walking": 1000, "talking": 2000}


def test_a_draft_at_every_limit_is_saved(study, person):
    study.chunk_s = 3600
    study.save()
    video_rows(study, duration_ms=3_600_000)
    change_label(study, "engaged", shortest_ms=0)
    tab = person()
    marks = [
        labelled("engaged", 200 * n, 200 * n + 200, description="é" * 7) for n in range(tab.task["max_marks"])
    ]
    watched = [
        {"start_ms": 300 * n, "end_ms": 300 * n + 100} for n in range(validation.MAX_WATCHED_STRETCHES)
    ]
    body = json.dumps(tab.draft(marks, watched=watched), separators=",:", ensure_ascii=False).encode()
    slack = tab.task["max_bytes"] - len(json.dumps(marks, separators=",:", ensure_ascii=False).encode())

    assert slack >= 0
    assert tab.post("save", body + b" " * slack).json() == {}


SPANS = st.lists(
    st.tuples(st.sampled_from("abc"), st.integers(0, 20), st.integers(1, 9), st.sampled_from("xy"))
)


@given(SPANS)
def test_merging_keeps_all_time_and_leaves_no_overlap_and_no_other_label_changed(spans):
    marks = [labelled(key, start, start + length, which=answer) for key, start, length, answer in spans]
    after = relabelled(marks, "a", "b")
    merged = [mark for mark in after if mark["label"] != "c"]

    assert {mark["label"] for mark in merged} <= {"b"}
    assert to_intervals(merged) == to_intervals(mark for mark in marks if mark["label"] != "c")
    assert [mark for mark in marks if mark["label"] == "c" and mark not in after] == []
    if any(mark["label"] == "a" for mark in marks):
        assert all(first["end_ms"] <= second["start_ms"] for first, second in pairwise(merged))


def test_merging_keeps_the_answers_of_a_mark_that_lay_inside_another():
    merged = relabelled([labelled("a", 0, 9, who="Ann"), labelled("b", 3, 5, who="Bo")], "a", "b")

    assert [(mark["start_ms"], mark["end_ms"], mark["answers"]["who"]) for mark in merged] == [
        (0, 3, "Ann"),
        (3, 5, "Bo"),
        (5, 9, "Ann"),
    ]


def test_merging_does_not_show_an_answer_that_private_time_hides(study):
    set_scheme(study, "a", "b")
    video = video_rows(study, private_stretches=[[1000, 2000]])
    marks = [labelled("a", 0, 9000, what="a PIN"), labelled("b", 3000, 5000, what="a cup")]
    work = record(people.admit(study).annotator, video, marks)
    change_label(study, "a", merge_into="b")
    work.refresh_from_db()
    assert ("a PIN" in str(work.marks), "a PIN" in str(public_marks(work.marks, video))) == (True, False)


def test_a_recorder_can_reopen_and_submit_marks_that_were_merged_into_a_stricter_label(study):
    who = {"key": "who", "text": "Who?", "choices": ["Ann", "Bo"], "optional": False}
    strict = LabelSpec("walk", group="g", shortest_ms=5000, questions=[who])
    set_scheme(
        study, LabelSpec("stroll", questions=[who | {"key": "why"}]), strict, LabelSpec("sit", group="g")
    )
    video, ticket = video_rows(study, recorder="rita"), people.admit(study, recorder="rita")
    record(ticket.annotator, video, [labelled("stroll", 1010, 2000, why="Bo"), labelled("sit", 0, 9000)])
    change_label(study, "stroll", merge_into="walk")
    recorders.reopen(ticket, video)
    tab = Tab(f"{ticket_path(ticket)}videos/{video.pk}/", begin=False)

    assert tab.submit(tab.task["draft"]["marks"]).json()["submitted"] == "here"
    assert [(mark["label"], mark["answers"]) for mark in tab.assignment.marks] == [
        ("sit", {}),
        ("walk", {"why": "Bo"}),
    ]
