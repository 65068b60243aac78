import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.summaries import events_of, time_budgets, transitions
from tests.support.viewings import coded, saw

DURATIONS = {"walk": 100_000}
spans = st.tuples(st.integers(0, 90), st.integers(1, 10)).map(lambda pair: (pair[0], sum(pair)))


def budgets(*viewings, bin_ms=None):
    return [budget[5:] for budget in time_budgets(events_of(viewings, DURATIONS), bin_ms)]


def test_only_time_that_was_seen_counts():
    assert budgets(saw("a", seen=(0, 10)), saw("a", (55, 60), (70, 85), seen=(50, 90))) == [
        (2, 20, 0.4, 10, 15)
    ]


def test_a_mark_across_two_chunks_is_one_and_two_that_touch_are_two():
    assert budgets(saw("a", (30, 60), seen=(0, 60)), saw("a", (40, 70), seen=(40, 100)))[0][:2] == (1, 40)
    assert budgets(saw("a", (0, 5), (5, 10)))[0][:2] == (2, 10)


def test_a_point_has_a_count_and_a_latency_but_no_time():
    assert budgets(saw("a", points=[3, 8])) == [(2, None, None, None, 3)]


def test_answers_split_a_label_with_zeros_for_those_who_never_gave_them():
    viewings = [saw("a", (0, 10, {"subject": "x"}), (5, 25, {"subject": "y"})), saw("b")]
    rows = time_budgets(events_of(viewings, DURATIONS), by=["subject"])
    assert [(*budget.answers, budget.total_s) for budget in rows] == [
        ("x", 10),
        ("y", 20),
        ("x", 0),
        ("y", 0),
    ]
    assert budgets(viewings[0])[0][:2] == (2, 25)


def test_rejected_work_and_bins_that_nobody_saw_have_no_row():
    viewings = [saw("a", seen=(45, 65)), saw("b", (1, 2), role="rejected")]
    rows = time_budgets(events_of(viewings, DURATIONS), 20_000)
    assert [(budget.annotator, budget.window) for budget in rows] == [
        ("a", (40_000, 60_000)),
        ("a", (60_000, 65_000)),
    ]


@given(st.lists(spans, max_size=8), st.integers(500, 120_000))
def test_bins_add_up_to_the_whole(marks, bin_ms):
    [whole], bins = budgets(saw("a", *marks)), budgets(saw("a", *marks), bin_ms=bin_ms)
    assert [sum(budget[column] for budget in bins) for column in (0, 1)] == pytest.approx(whole[:2])


def test_a_transition_may_cross_unmarked_time_but_not_unseen_time():
    viewings = coded("a", seen=(0, 50), sit=[(0, 5), (20, 25), (30, 35)], run=[(8, 20)])
    viewings += coded("a", seen=(60, 100), sit=[], run=[(70, 80)])
    [found] = transitions(events_of(viewings, DURATIONS), [("run", "sit")])
    assert {row[2:4]: row[4:] for row in found.rows()} == {
        ("run", "run"): (0, 0),
        ("run", "sit"): (1, 1),
        ("sit", "run"): (1, 0.5),
        ("sit", "sit"): (1, 0.5),
    }
