import json

import pytest

from annotator.results.truth.editing import remove_reference
from annotator.studies.design.changing import save_design
from annotator.work.handout import CHECK_EVERY
from annotator.work.models import Assignment, Reference
from tests.support.cast import video_rows
from tests.support.editor import Tab, mark


def known(study, use):
    chunk = video_rows(study, use, 60_000).chunks.get()
    chunk.video.chunks.update(wanted=0)
    return Reference.objects.create(chunk=chunk, use=use, marks=[{"start_ms": 10_000, "end_ms": 21_000}])


def test_practice_comes_first_and_shows_the_answer_only_afterwards(study, video, person):
    known(study, "test"), known(study, "practice")
    tab = person(quota=1)
    assert tab.task["title"] == "Practice clip"
    assert "21000" not in tab.page.text

    feedback = tab.finish([mark(12_000, 23_000)])["feedback"]
    assert feedback["marks"] == [{"start_ms": 10_000, "end_ms": 21_000}]
    assert "82%" in feedback["text"]
    assert "1 of 1 interval, left out 2.0 s and marked 2.0 s too much" in feedback["text"]
    assert tab.task["title"] == "Entry test"


@pytest.mark.parametrize(("marks", "passes"), [([mark(10_000, 19_000)], True), ([mark(0, 60_000)], False)])
def test_only_those_who_pass_the_entry_test_get_work(study, video, person, marks, passes):
    known(study, "test")
    tab = person(quota=1)

    assert tab.finish(marks)["feedback"] is None
    assert (tab.task and tab.task["title"]) == ("Clip 1 of 1" if passes else None)


def test_skipping_the_entry_test_does_not_pass_it(study, video, person):
    known(study, "test")

    assert person().post("report", {"text": "Dull", "skip": True}).json()["next"] is None


def test_a_hidden_check_looks_like_any_clip_and_is_scored(study, person):
    video_rows(study, duration_ms=3_600_000)
    reference = known(study, "check")
    tab = person(quota=CHECK_EVERY)
    for number in range(1, CHECK_EVERY + 1):
        assert tab.task["title"] == f"Clip {number} of {CHECK_EVERY}"
        assert "check" not in json.dumps(tab.task | {"clip": None})
        assert tab.finish()["feedback"] is None

    assert tab.task is None
    assert Assignment.objects.get(purpose="check", chunk=reference.chunk).score == 0


@pytest.mark.parametrize("change", ["removed", "lower pass mark", "none"])
def test_those_who_failed_come_back_only_if_the_test_has_changed(study, video, person, change):
    reference = known(study, "test")
    tab = person()
    tab.finish([mark(0, 60_000)])
    if change == "removed":
        remove_reference(reference.chunk)
    else:
        study.pass_score = 0.6 if change == "none" else 0.3
        save_design(study)

    assert bool(Tab(tab.home).task) == (change != "none")
