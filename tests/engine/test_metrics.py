from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import compare, onset_curve, score_videos


def track(*pairs, seen=((0, 100),)):
    return Track(Intervals(pairs), Intervals(seen))


def test_a_case_worked_by_hand():
    scores = compare(track((0, 10), (22, 26), (27, 30), (80, 90)), track((2, 12), (20, 40), (50, 60)))

    assert scores.frame[:2] == (15 / 27, 15 / 40)
    assert scores.boundary[:2] == (3 / 4, 1 / 3)
    assert scores.presence[:2] == (2 / 4, 2 / 3)
    assert scores.iou == (1 / 4, 1 / 3, pytest.approx(2 / 7))


def test_exactly_half_is_enough_for_iou_and_not_for_boundary():
    scores = compare(track((0, 20)), track((0, 10)))
    assert (scores.iou.f1, scores.boundary) == (1, (0, 1, 0))


def test_marking_everything_matches_only_one_interval():
    assert compare(track((0, 100)), track((0, 5), (10, 15), (20, 25), (30, 35))).presence.recall == 0.25


@pytest.mark.parametrize(("ours", "theirs", "f1"), [([], [], 1), ([(0, 5)], [], 0), ([], [(0, 5)], 0)])
def test_empty_sides(ours, theirs, f1):
    assert set(compare(track(*ours), track(*theirs)).as_dict().values()) == {f1}


def test_videos_count_equally_and_a_missing_one_as_unmarked(caplog):
    assert score_videos({"a": track((0, 5))}, {"a": track((0, 5)), "b": track((0, 90))}).frame.f1 == 0.5
    assert "lacks 1" in caplog.text


def test_time_that_one_side_did_not_see_earns_no_score():
    with pytest.raises(InputError, match="both sides saw"):
        score_videos({"a": track(seen=[(0, 50)])}, {"a": track(seen=[(50, 100)])})


def test_onsets_count_within_the_tolerance():
    curve = onset_curve({"a": track((11, 20), (55, 60))}, {"a": track((10, 20), (50, 60))}, (0, 1, 5))
    assert [score.f1 for score in curve] == [0, 0.5, 1]


def test_what_is_under_way_when_looking_begins_is_no_onset():
    [score] = onset_curve(
        {"a": track((5, 30), (61, 70))}, {"a": track((20, 30), (50, 70), seen=[(20, 100)])}, (0,)
    )
    assert score.f1 == 0


def runs(flags):
    return [{time for time, _ in run} for on, run in groupby(enumerate(flags), lambda item: item[1]) if on]


def most_matches(ours, theirs, fits):
    if not ours:
        return 0
    taken = [
        1 + most_matches(ours[1:], [t for t in theirs if t != b], fits) for b in theirs if fits(ours[0], b)
    ]
    return max([most_matches(ours[1:], theirs, fits), *taken])


pairs = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9)).map(lambda p: (p[0], sum(p))), max_size=5)


@given(pairs, pairs, pairs)
def test_agrees_with_brute_force(predicted, true, unseen):
    def covers(stretches, time):
        return any(start <= time < end for start, end in stretches)

    ours, theirs = (
        runs(covers(stretches, t) and not covers(unseen, t) for t in range(40))
        for stretches in (predicted, true)
    )
    scores = compare(Track(Intervals(predicted), Intervals([(0, 40)]) - Intervals(unseen)), track(*true))
    if not ours or not theirs:
        assert scores.frame.f1 == (ours == theirs)
        return
    a_time, b_time = set().union(*ours), set().union(*theirs)
    assert scores.frame.f1 == pytest.approx(2 * len(a_time & b_time) / (len(a_time) + len(b_time)))
    assert scores.boundary[:2] == tuple(
        sum(any(len(a & b) > len(a) / 2 for b in other) for a in stretches) / len(stretches)
        for stretches, other in ((ours, theirs), (theirs, ours))
    )
    assert scores.presence.recall == most_matches(ours, theirs, lambda a, b: a & b) / len(theirs)
    assert scores.iou.recall == most_matches(ours, theirs, lambda a, b: 2 * len(a & b) >= len(a | b)) / len(
        theirs
    )
