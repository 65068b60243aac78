import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.jobs.models import Job
from annotator.studies.models import Snapshot
from annotator.work import api, validation
from annotator.work.models import Assignment
from engine.errors import InputError
from engine.scheme import LabelSpec
from tests.support.editor import ANSWERS, Tab, mark
from tests.support.schemes import change_label


@pytest.fixture
def tab(video, person):
    return person()


def test_a_draft_comes_back_with_its_open_start_and_what_was_watched(tab):
    tab.save(watched=[{"start_ms": 0, "end_ms": 5000}])
    tab.save([mark(1067, 3000, touched="No")], open_ms=9000, watched=[{"start_ms": 4000, "end_ms": 10**9}])

    draft = Tab(tab.home, begin=False).task["draft"]
    assert draft["marks"] == [mark(1067, 3000, touched="No")]
    assert draft["open"] == {"engaged": 9000}
    assert draft["watched"] == [{"start_ms": 0, "end_ms": 160_000}]


@pytest.mark.parametrize(
    ("marks", "reason"),
    [
        ([mark(1000, 3000), mark(2000, 4000)], "overlap"),
        ([mark(3000, 1000)], "end after it starts"),
        ([mark(1000, 1933)], "at least 1 s"),
        ([mark(159_000, 161_000)], "outside the stretch"),
        ([mark(1010, 3000)], "where a frame does"),
        ([mark(1000.5, 3000)], "start_ms"),
        ([mark(1000, 3000, touched="Perhaps")], "not one of"),
        ([mark(1000, 3000, mood="Good")], "no question"),
        ([mark(1000, 3000, description="x" * 501)], "at most 500"),
        ([mark(1000, 3000), mark(4000, 5000) | {"id": "1000"}], "id of its own"),
        ([mark(0, 1000)] * 10_001, "at most 10,000"),
    ],
)
def test_marks_that_break_a_rule_are_refused_and_the_draft_stays(tab, marks, reason):
    tab.save([mark(5000, 7000)])

    for response in (tab.save(marks), tab.submit(marks)):
        assert response.status_code == 400
        assert reason in response.json()["detail"]
    assert tab.assignment.marks == [mark(5000, 7000)]


@pytest.mark.parametrize(
    ("marks", "changes", "reason"),
    [
        ([], {"nothing_here": False}, "nothing to mark"),
        ([mark(0, 1000)], {"open_ms": 5000}, "no end"),
        ([mark(0, 1000, **ANSWERS | {"description": " "})], {}, "What drew"),
        ([], {"watched": [{"start_ms": 0, "end_ms": 150_000}]}, "watch the whole video"),
    ],
)
def test_unfinished_work_cannot_be_submitted(tab, marks, changes, reason):
    assert reason in tab.submit(marks, **changes).json()["detail"]
    assert tab.assignment.state == Assignment.State.WORKING


def test_nobody_has_watched_faster_than_the_clock_allows(tab):
    claim = tab.draft(watched=[{"start_ms": 0, "end_ms": 160_000}], active_ms=10**8, nothing_here=True)

    assert "watch the whole video" in tab.post("submit", claim).json()["detail"]
    tab.post("save", claim)
    assert tab.assignment.active_ms < 160_000


def test_watching_is_a_study_setting(study, video, person):
    study.must_watch = False
    study.save()
    tab = person()

    assert tab.post("submit", tab.draft(nothing_here=True)).json()["submitted"] == "here"


def test_a_stale_tab_overwrites_nothing(tab):
    stale = Tab(tab.home)
    tab.save([mark(1000, 3000)])

    for response in (stale.save(), stale.submit()):
        newer = response.json()["newer"]
        assert newer["marks"] == tab.assignment.marks == [mark(1000, 3000)]
    assert stale.save([mark(1000, 4000)], base=newer).json() == {}
    assert tab.assignment.marks == [mark(1000, 4000)]


def test_a_request_that_was_overtaken_is_ignored(tab):
    slow = tab.draft([mark(1000, 3000)])
    tab.save([mark(1000, 4000)])
    tab.post("save", slow)

    assert tab.assignment.marks == [mark(1000, 4000)]


def test_a_submission_is_final_and_counts_once(video, tab):
    other = Tab(tab.home)
    first, again = (tab.submit([mark(1000, 3000)]).json() for _ in range(2))

    assert first["next"]["key"] == again["next"]["key"]
    assert other.submit().json() == other.save().json() == {"submitted": "elsewhere"}
    assert tab.assignment.marks == [mark(1000, 3000)]
    assert video.chunks.first().submitted == 1
    assert Job.objects.exists()  # the consensus is on its way


def test_work_keeps_the_rules_that_it_was_handed_out_with(study, tab):
    mood = {"key": "mood", "text": "Mood?", "choices": [], "optional": False}
    change_label(study, "engaged", questions=[mood], shortest_ms=10_000)

    tab.finish([mark(1000, 3000)])
    [label] = tab.task["labels"]
    assert (label["questions"], label["shortest_ms"]) == ([mood], 10_000)


def test_text_that_databases_cannot_hold_is_cleaned_and_not_refused(tab):
    tab.save([mark(0, 1000, description="厨房\0 \ud83d")])

    assert tab.assignment.marks[0]["answers"] == {"description": "厨房 ?"}


@pytest.mark.parametrize(
    "body", ["{", "[]", b"\xff", "[" * 100_000, "9" * 5000], ids=["cut", "list", "bytes", "nested", "number"]
)
def test_an_unreadable_body_is_refused(tab, body):
    assert tab.post("save", body).status_code == 400


def test_calls_are_limited(tab, monkeypatch):
    monkeypatch.setattr(api, "MAX_CALLS_A_MINUTE", 1)

    assert 429 in [tab.save().status_code for _ in range(3)]


NAMES = [
    "marks",
    "open",
    "open_ms",
    "label",
    "includes",
    "position_ms",
    "watched",
    "active_ms",
    "base",
    "writer",
    "sequence",
    "start_ms",
    "answers",
    "id",
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(NAMES), JSON)
def test_any_value_anywhere_gives_a_sound_draft_or_a_reason(name, value):
    snapshot = Snapshot(labels=[LabelSpec("a", key="a", shortest_ms=1000).as_json()])
    assignment = Assignment(start_ms=0, end_ms=9000, fps=15, snapshot=snapshot)
    version = {"writer": "a", "sequence": 1}
    marks = [{"id": "a", "start_ms": 0, "end_ms": 2000, "answers": {}, name: value}]
    body = {"marks": marks, "watched": [], "active_ms": 0, "base": version, **version, name: value}
    try:
        draft = validation.read_draft(body, assignment)
    except InputError:
        return
    assert all(0 <= each["start_ms"] <= each["end_ms"] - 1000 for each in draft.marks)
