from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.support.crowds import CROWDS, simulate
from engine.errors import InputError
from engine.intervals import Intervals
from engine.labels.ballots import cast_ballot
from engine.labels.consensus import consensus
from engine.labels.reliability import fit_reliability
from engine.labels.truth import truth_by_video
from engine.labels.votes import collect_votes
from engine.metrics import score_videos
from tests.support.viewings import saw, seconds

DURATIONS = {"walk": 340_000}
FIRST, SECOND = (0, 180), (160, 340)
both_rules = pytest.mark.parametrize("rule", ["weighted", "majority"])
spans = st.tuples(st.integers(0, 300), st.integers(1, 40)).map(lambda pair: (pair[0], sum(pair)))
marks = st.lists(spans, max_size=6)


def merged(viewings, rule="weighted"):
    return seconds(consensus(viewings, DURATIONS, rule=rule)["walk"].track.marked)


def test_majority_takes_the_mark_with_the_highest_iou():
    assert merged([saw("a", (10, 21)), saw("b", (12, 30)), saw("c", (14, 20))], "majority") == [(10, 21)]


def test_majority_needs_more_than_half_and_a_whole_second():
    assert merged([saw("a", (10, 20), (30, 40)), saw("b", (39.5, 50))], "majority") == []


def test_majority_keeps_a_run_that_no_mark_covers_half_of():
    people = [saw("a", (0, 10), (15, 25)), saw("b", (0, 5), (10, 20), (25, 30)), saw("c", (5, 15), (20, 30))]
    assert merged(people, "majority") == [(0, 30)]


@both_rules
@pytest.mark.parametrize("later", ["abc", "def"])
def test_a_seam_never_cuts_an_interval(rule, later):
    people = [saw(name, (150, 180), seen=FIRST) for name in "abc"]
    people += [saw(name, (160, 200), seen=SECOND) for name in later]
    assert merged(people, rule) == [(150, 200)]


@both_rules
def test_unseen_time_is_unknown_and_not_a_vote_against(rule):
    people = [saw("a", (10, 20), seen=(0, 50)), saw("b", seen=(100, 150)), saw("c", seen=(100, 150))]
    track = consensus(people, DURATIONS, rule=rule)["walk"].track
    assert (seconds(track.marked), seconds(track.seen)) == ([(10, 20)], [(0, 50), (100, 150)])


@both_rules
@pytest.mark.parametrize("role", ["recorder", "rejected", "practice", "reference", "corrected"])
def test_only_the_crowd_votes(rule, role):
    assert merged([saw("a", (1, 5)), *(saw(name, (10, 20), role=role) for name in "bcd")], rule) == [(1, 5)]


@given(st.lists(st.tuples(spans, marks), min_size=1, max_size=4, unique_by=lambda pair: pair[0]))
def test_a_person_votes_from_the_chunk_whose_edge_is_furthest(chunks):
    ballot = cast_ballot([saw("a", *own, seen=seen) for seen, own in chunks], 340_000)
    for time_s in (quarter / 4 for quarter in range(1, 1360, 2)):
        depths = [min(time_s - start, end - time_s) for (start, end), _ in chunks]
        allowed = {
            depth > 0 and any(start <= time_s < end for start, end in own)
            for depth, (_, own) in zip(depths, chunks, strict=True)
            if depth == max(depths)
        }
        assert any(start <= 1000 * time_s < end for start, end in ballot.track.marked) in allowed


@both_rules
@given(marks, st.integers(1, 10))
def test_unanimous_marks_come_out_unchanged(rule, own, count):
    assert merged([saw(str(n), *own) for n in range(count)], rule) == [tuple(item) for item in Intervals(own)]


@given(st.lists(marks, min_size=3, max_size=6))
def test_weighted_leaves_out_what_one_marked_and_keeps_what_all_did(people):
    result = Intervals(merged([saw(str(n), *own) for n, own in enumerate(people)]))
    for second in range(340):
        votes = sum(any(start <= second < end for start, end in own) for own in people)
        if votes <= 1 or votes == len(people):
            assert bool(result & Intervals([(second, second + 1)])) == (votes > 1)


@both_rules
@given(st.lists(marks, min_size=2, max_size=6))
def test_names_and_order_are_irrelevant(rule, people):
    forward, backward = (
        [saw(str(n), *own) for n, own in enumerate(order)] for order in (people, people[::-1])
    )
    assert merged(forward, rule) == merged(backward, rule)


@pytest.mark.parametrize("spam", [[(0, 340)], [], [(0, 15), (40, 90), (130, 131), (250, 300)]])
@pytest.mark.parametrize(("honest", "spammers"), [(2, 1), (3, 2), (7, 3)])
def test_a_minority_of_spammers_does_not_move_the_result(spam, honest, spammers):
    true = [(10, 30), (100, 120), (200, 260)]
    people = [saw(f"h{n}", *true) for n in range(honest)] + [saw(f"s{n}", *spam) for n in range(spammers)]
    assert merged(people) == true


def test_reliability_tells_the_careless_from_the_eager():
    viewings, _, durations = simulate(replace(CROWDS["careful"], pool=6), videos=2, seed=0, people=6)
    viewings = [replace(v, marks=v.marks[::2]) if v.annotator == "p000" else v for v in viewings]
    viewings += [saw("eager", (0, 1860), video=video) for video in durations]
    reliability = fit_reliability(collect_votes(viewings, durations).values())
    assert reliability.of("p000").hit < 0.7 < reliability.of("p001").hit
    assert reliability.of("eager").false_alarm > 0.8


@pytest.mark.parametrize("crowd", ["loose", "poor", "eager"])
def test_weighted_beats_majority_on_crowds_that_agree_little(crowd):
    viewings, truth, durations = simulate(CROWDS[crowd], videos=3, seed=5, people=6)
    weighted, majority = (
        score_videos({name: r.track for name, r in consensus(viewings, durations, rule=rule).items()}, truth)
        for rule in ("weighted", "majority")
    )
    assert weighted.frame.f1 > majority.frame.f1


def test_an_interval_has_support_spread_and_merged_answers():
    people = [
        saw("a", (10, 20, {"touched": "Yes", "description": "a cup"})),
        saw("b", (10, 20, {"touched": "Yes", "description": "mug"})),
        saw("c", (10, 23, {"touched": "No", "description": "mug"})),
        saw("d"),
    ]
    [agreed] = consensus(people, DURATIONS)["walk"].intervals
    assert agreed[:6] == (10_000, 20_000, 0.75, 3, 0, 1732)
    assert agreed.as_mark({"description"}).answers == {"touched": "Yes", "description": "mug | a cup"}


def test_a_chunks_edge_adds_nothing_to_the_spread():
    people = [saw(n, (150, 180), seen=FIRST) for n in "ab"] + [saw(n, (160, 200), seen=SECOND) for n in "cd"]
    [agreed] = consensus(people, DURATIONS)["walk"].intervals
    assert (agreed.start_spread_ms, agreed.end_spread_ms) == (0, 0)


def test_a_correction_overrules_the_crowd_only_where_it_looked():
    people = [saw(name, (10, 20), (50, 60)) for name in "ab"] + [
        saw("me", (12, 18), seen=(0, 30), role="corrected")
    ]
    assert seconds(truth_by_video(people, DURATIONS)["walk"].marked) == [(12, 18), (50, 60)]


@pytest.mark.parametrize("role", ["crowd", "reference", "recorder"])
def test_one_annotator_is_the_truth_as_is(role):
    assert seconds(truth_by_video([saw("a", (1, 1.2), role=role)])["walk"].marked) == [(1, 1.2)]


def test_rejected_work_is_never_the_truth():
    with pytest.raises(InputError, match="rejected"):
        truth_by_video([saw("a", (1, 5), role="rejected")])


@both_rules
@given(st.lists(st.tuples(spans, marks), min_size=1, max_size=6))
def test_leaving_one_out_nearby_equals_leaving_them_out_of_the_whole_video(rule, people):
    viewings = [
        saw(str(n), *own, seen=(start // 2, min(340, 2 * end)))
        for n, ((start, end), own) in enumerate(people)
    ]
    result = consensus(viewings, DURATIONS, rule=rule)["walk"]
    for number, ballot in enumerate(result.votes.ballots):
        whole, nearby = result.rule.decide(result.votes, without=number), result.of_others[ballot.annotator]
        assert (nearby.marked, nearby.seen) == (
            whole.marked & ballot.track.seen,
            whole.seen & ballot.track.seen,
        )
