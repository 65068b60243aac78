import json

import pytest

from annotator.results.truth.editing import remove_reference, save_reference
from annotator.studies.design.labels import add_labels
from annotator.studies.design.settings import save_design
from annotator.studies.models import Video
from annotator.studies.videos.private import change_private
from annotator.work.handout import CHECK_EVERY
from annotator.work.models import Assignment
from engine.scheme import LabelSpec
from tests.support.cast import film_rows, video_rows
from tests.support.editor import Tab, labelled, mark
from tests.support.forms import form_on
from tests.support.schemes import WALKS, change_label, set_scheme


def known(study, use, marks=({"start_ms": 10_000, "end_ms": 21_000},), name=None):
    chunk = video_rows(study, name or use, 60_000).chunks.get()
    reference = save_reference(chunk, use, marks)
    chunk.video.chunks.update(wanted=0)
    return reference


def skip(tab):
    tab.task = tab.post("report", {"text": "It does not play", "skip": True}).json()["next"]


def test_practice_comes_first_and_shows_the_answer_only_afterwards(study, video, person):
    known(study, "test"), known(study, "practice")
    tab = person(quota=1)
    assert tab.task["title"] == "Practice chunk"
    assert "21000" not in tab.page.text

    feedback = tab.finish([mark(12_000, 23_000)])["feedback"]
    assert feedback["marks"] == [{"label": "engaged", "start_ms": 10_000, "end_ms": 21_000}]
    assert "82%" in feedback["text"]
    assert "1 of 1 mark, left out 2.0 s and marked 2.0 s too much" in feedback["text"]
    assert tab.task["title"] == "Entry test"


@pytest.mark.parametrize(("marks", "passes"), [([mark(10_000, 19_000)], True), ([mark(0, 60_000)], False)])
def test_only_those_who_pass_the_entry_test_get_work(study, video, person, marks, passes):
    known(study, "test")
    tab = person(quota=1)

    assert tab.finish(marks)["feedback"] is None
    assert (tab.task and tab.task["title"]) == ("Chunk 1 of 1" if passes else None)


def test_skipping_one_of_two_entry_tests_does_not_raise_the_mean(study, video, person):
    known(study, "test"), known(study, "test", name="hard")
    tab = person()
    tab.finish([mark(10_000, 21_000)])
    skip(tab)

    assert tab.task is None


def test_someone_who_reports_the_only_test_is_told_so_and_can_be_let_in(study, owner, video, person):
    reference = known(study, "test")
    tab = person()
    skip(tab)
    assert "You skipped an entry test" in Tab(tab.home).page.text

    url = f"/studies/{study.pk}/references/"
    assert "It does not play" in owner.get(url).text
    form_on(owner, url, "Let in").send()
    save_reference(reference.chunk, "test", [])
    assert Tab(tab.home).task["title"] == "Chunk 1"
    assert "Stopped by" not in owner.get(url).text


def test_private_time_is_in_neither_the_score_nor_its_words(study, video, person):
    reference = known(study, "practice", [mark(10_000, 20_000), mark(40_000, 50_000)])
    Video.objects.filter(chunks=reference.chunk).update(private_stretches=[[35_000, 55_000]])
    film_rows(reference.chunk.video)
    feedback = person().finish([mark(10_000, 20_000)])["feedback"]

    assert "agree 100%" in feedback["text"]
    assert "found 1 of 1 mark, left out 0.0 s" in feedback["text"]
    assert [each["start_ms"] for each in feedback["marks"]] == [10_000]


def test_a_test_that_was_failed_in_time_that_has_become_private_is_passed(study, video, person):
    reference = known(study, "test", [mark(10_000, 15_000), mark(30_000, 55_000)])
    tab = person()
    tab.finish([mark(10_000, 15_000)])
    assert study.annotators.get().failed_test

    change_private(reference.chunk.video, add=[(25_000, 60_000)])
    assert not study.annotators.get().failed_test


def test_each_label_counts_alike_and_points_match_within_a_second(study, video, person):
    set_scheme(study, *WALKS)
    walking, waiting = labelled("walking", 0, 50_000), labelled("waiting", 50_000, 60_000)
    known(study, "practice", [walking, waiting, labelled("glance", 5000), labelled("glance", 20_000)])
    text = person().finish([walking, labelled("glance", 5800), labelled("glance", 22_000)])["feedback"][
        "text"
    ]

    assert "agree 50%" in text  # 1 for walking, 0 for waiting and 0.5 for glance; nobody marked handling
    assert text.endswith(
        "“waiting”: you found 0 of 1 mark, left out 10.0 s and marked 0.0 s too much. "
        "“glance”: you found 1 of 2 points to within 1 s and marked 1 too many."
    )


def test_a_label_that_was_added_after_the_reference_is_not_scored(study, owner, video, person):
    known(study, "practice")
    add_labels(study, [LabelSpec("talking")])

    assert (
        "agree 100%"
        in person().finish([mark(10_000, 21_000), labelled("talking", 0, 9000)])["feedback"]["text"]
    )
    assert "Not scored for talking" in owner.get(f"/studies/{study.pk}/references/").text


def test_saving_a_reference_again_keeps_what_it_said_of_a_retired_label(study):
    set_scheme(study, "sit", "stand")
    reference = known(study, "check", [labelled("sit", 0, 1000), labelled("stand", 2000, 3000)])
    change_label(study, "sit", retired=True)
    saved = save_reference(reference.chunk, "check", [])

    assert (saved.labels, [each["label"] for each in saved.marks]) == (["stand", "sit"], ["sit"])


def test_the_briefing_gives_each_label_with_its_key(study, client):
    set_scheme(study, *WALKS, LabelSpec("talking", hotkey="7", description="Lips <move>"), "old")
    change_label(study, "old", retired=True)
    page = client.get(f"/open/{study.open_links.create().token}/").text

    assert all(words in page for words in ("talking <kbd>7</kbd>", "Lips &lt;move&gt;", "ends any other"))
    assert " old <kbd>" not in page


def test_a_hidden_check_looks_like_any_clip_and_is_scored(study, person):
    video_rows(study, duration_ms=3_600_000)
    reference = known(study, "check")
    tab = person(quota=CHECK_EVERY)
    for number in range(1, CHECK_EVERY + 1):
        assert tab.task["title"] == f"Chunk {number} of {CHECK_EVERY}"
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
