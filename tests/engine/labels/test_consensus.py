from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.support.crowds import CROWDS, simulate
from engine.labels import excerpts
from engine.labels.merging import fit_reliabilities, merge
from engine.labels.reliability import fit_reliability
from engine.labels.rule import Rule
from engine.labels.votes import collect_votes
from engine.metrics import score_videos
from tests.support.viewings import saw, seconds

DURATIONS = {"walk": 340_000}
FIRST, SECOND = (0, 180), (160, 340)
both_rules = pytest.mark.parametrize("rule", ["weighted", "majority"])
spans = st.tuples(st.integers(0, 300), st.integers(1, 40)).map(lambda pair: (pair[0], sum(pair)))
marks = st.lists(spans, max_size=6)
brief = st.tuples(st.integers(0, 30_000), st.integers(1, 4000))
brief_marks = st.lists(brief.map(lambda pair: (pair[0] / 1000, sum(pair) / 1000)), max_size=6)


def consensus(viewings, rule="weighted", **options):
    return merge(viewings, DURATIONS, Rule(rule, **options))["walk"][""]


def merged(viewings, rule="weighted"):
    return seconds(consensus(viewings, rule).track.marked)


def test_majority_takes_the_mark_with_the_highest_iou():
    assert merged([saw("a", (10, 21)), saw("b", (12, 30)), saw("c", (14, 20))], "majority") == [(10, 21)]


def test_majority_needs_more_than_half_and_more_than_a_brush():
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
    track = consensus(people, rule).track
    assert (seconds(track.marked), seconds(track.seen)) == ([(10, 20)], [(0, 50), (100, 150)])


@both_rules
@pytest.mark.parametrize("role", ["recorder", "rejected", "practice", "reference", "corrected"])
def test_only_the_crowd_votes(rule, role):
    assert merged([saw("a", (1, 5)), *(saw(name, (10, 20), role=role) for name in "bcd")], rule) == [(1, 5)]


@given(st.lists(st.tuples(spans, marks), min_size=1, max_size=4, unique_by=lambda pair: pair[0]))
def test_a_person_votes_from_the_chunk_whose_edge_is_furthest(chunks):
    votes = collect_votes([saw("a", *marks, seen=seen) for seen, marks in chunks], {"walk": 340_000})
    marked = votes["walk"][""].labellings["a"].track.marked
    for time_s in (quarter / 4 for quarter in range(1, 1360, 2)):
        depths = [min(time_s - start, end - time_s) for (start, end), _ in chunks]
        allowed = {
            depth > 0 and any(start <= time_s < end for start, end in marks)
            for depth, (_, marks) in zip(depths, chunks, strict=True)
            if depth == max(depths)
        }
        assert any(start <= 1000 * time_s < end for start, end in marked) in allowed


@both_rules
@given(brief_marks, st.integers(1, 10))
def test_unanimous_marks_come_out_unchanged(rule, marks, count):
    assert merged([saw(str(n), *marks) for n in range(count)], rule) == seconds(saw("a", *marks).marked)


@given(st.lists(brief_marks, min_size=3, max_size=6))
def test_weighted_keeps_what_all_marked_and_makes_no_event_of_one_persons_mark(people):
    result = consensus([saw(str(n), *marks) for n, marks in enumerate(people)])
    votes, marked = result.votes, result.track.marked
    count = votes.count()[0]
    assert not votes.where(count == len(people)) - marked
    assert not marked & votes.where(count == 0)
    assert all(votes.where(count > 1).overlapping(interval) for interval in marked)


@both_rules
@pytest.mark.parametrize("length_s", [0.08, 0.3, 1.3])
def test_a_short_event_that_nine_of_ten_mark_is_kept(rule, length_s):
    events = [(start, start + length_s) for start in range(10, 180, 10)]
    people = [saw(str(n), (200, 300), *events) for n in range(9)] + [saw("last", (200, 300))]
    assert merged(people, rule) == [*events, (200, 300)]


def test_only_a_length_that_was_asked_for_drops_short_events():
    people = [saw(name, (1, 1.5), (10, 20)) for name in "ab"]
    assert seconds(consensus(people, min_length_ms=1000).track.marked) == [(10, 20)]


def test_whoever_missed_an_event_has_no_say_in_its_boundaries():
    assert merged([saw("a", (10, 20)), saw("b", (12, 22)), saw("c", (50, 70))]) == [(11, 21)]


def test_a_mark_that_was_never_ended_does_not_drag_the_event_along():
    assert merged([saw("a", (10, 20)), saw("b", (10, 200)), saw("c")]) == [(10, 30)]


def test_two_people_meet_halfway_and_keep_the_longer_of_their_lone_events():
    people = [saw("a", (10, 20), (50, 56)), saw("b", (12, 24), (70, 72), (80, 84))]
    assert merged(people) == [(11, 22), (50, 56)]


def test_of_the_pauses_that_one_of_two_saw_the_shorter_close():
    people = [saw("a", (10, 60)), saw("b", (10, 20), (21, 30), (32, 40), (43, 60))]
    assert merged(people) == [(10, 40), (43, 60)]


@given(brief_marks, brief_marks)
def test_two_peoples_time_is_their_mean_to_within_a_quarter_of_an_event(first, second):
    people = [saw("a", *first), saw("b", *second)]
    mean_ms = sum(person.marked.total_ms for person in people) / 2
    longest_ms = max((stretch.length_ms for stretch in people[0].marked | people[1].marked), default=0)
    assert abs(consensus(people).track.marked.total_ms - mean_ms) <= longest_ms / 4 + 12


@pytest.mark.parametrize("people", [3, 4, 5, 6])
def test_a_team_of_coders_comes_near_their_mean_time(people):
    viewings, _, durations = simulate(replace(CROWDS["loose"], pool=people), 2, seed=1, people=people)
    results = [by_label[""] for by_label in merge(viewings, durations).values()]
    mean_ms = sum(result.votes.given.tracks.marked.lengths_ms.sum() for result in results) / people
    assert sum(result.track.marked.total_ms for result in results) == pytest.approx(mean_ms, rel=0.05)


@pytest.mark.parametrize("everything", [(0, 340), (2, 339)])
def test_one_of_two_who_marks_everything_is_not_heeded(everything):
    assert merged([saw("a", (10, 20)), saw("b", everything)]) == [(10, 20)]


def test_labels_are_never_united():
    mixed = [saw("a", (1, 2), label="sit"), saw("b", (1, 2), label="walk")]
    votes = collect_votes(mixed)["walk"]
    assert {label: votes[label].names for label in votes} == {"sit": ["a"], "walk": ["b"]}


@both_rules
@given(st.lists(marks, min_size=2, max_size=6))
def test_names_and_order_are_irrelevant(rule, people):
    forward, backward = (
        [saw(str(n), *marks) for n, marks in enumerate(order)] for order in (people, people[::-1])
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
    reliability = fit_reliability(labels[""] for labels in collect_votes(viewings, durations).values())
    assert reliability.of("p000").hit < 0.7 < reliability.of("p001").hit
    assert reliability.of("eager").false_alarm > 0.8


def test_fitting_in_batches_equals_fitting_at_once():
    viewings, _, durations = simulate(CROWDS["loose"], videos=3, seed=0, people=3)
    batches = ([viewing for viewing in viewings if viewing.video == video] for video in reversed(durations))
    merged = merge(viewings, durations).values()
    at_once = {label: result.reliability for results in merged for label, result in results.items()}
    assert fit_reliabilities(batches, durations) == at_once


@pytest.mark.parametrize("crowd", ["loose", "poor", "eager"])
def test_weighted_beats_majority_on_crowds_that_agree_little(crowd):
    viewings, truth, durations = simulate(CROWDS[crowd], videos=3, seed=5, people=6)
    weighted, majority = (
        score_videos({name: r[""].track for name, r in merge(viewings, durations, Rule(rule)).items()}, truth)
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
    [agreed] = consensus(people).agreed
    assert agreed[:6] == (10_000, 20_000, 0.75, 3, 0, 1732)
    assert agreed.as_mark({"description"}).answers == {"touched": "Yes", "description": "mug | a cup"}


def test_a_chunks_edge_adds_nothing_to_the_spread():
    people = [saw(n, (150, 180), seen=FIRST) for n in "ab"] + [saw(n, (160, 200), seen=SECOND) for n in "cd"]
    [agreed] = consensus(people).agreed
    assert (agreed.start_spread_ms, agreed.end_spread_ms) == (0, 0)


def test_a_mark_across_two_chunks_supports_an_event_with_its_real_ends():
    people = [saw(name, (150, 180), seen=FIRST) for name in "ab"]
    people += [saw("a", (160, 200), seen=SECOND), saw("b", (160, 204), seen=SECOND)]
    [agreed] = consensus(people).agreed
    assert (agreed.people, agreed.start_spread_ms, agreed.end_spread_ms) == (2, 0, 2828)


def doing(name, *parts):
    return saw(name, *((start, end, {"action": action}) for start, end, action in parts))


@both_rules
def test_a_boundary_that_most_put_between_different_answers_is_kept(rule):
    people = [
        doing("a", (0, 10, "sit"), (10, 18, "walk")),
        doing("b", (0, 13, "sit"), (13, 18, "walk")),
        doing("c", (0, 18, "sit")),
    ]
    found = [(mark.start_ms, mark.end_ms, mark.as_mark().answers) for mark in consensus(people, rule).agreed]
    assert found == [(0, 11_500, {"action": "sit"}), (11_500, 18_000, {"action": "walk"})]


def test_a_boundary_that_few_put_or_that_a_chunk_made_is_not():
    people = [doing("a", (0, 10, "sit"), (10, 18, "walk")), *(doing(n, (0, 18, "sit")) for n in "bc")]
    seam = [saw("a", (150, 180, {"q": "x"}), seen=FIRST), saw("a", (160, 200, {"q": "y"}), seen=SECOND)]
    assert len(consensus(people).agreed) == len(consensus(seam).agreed) == 1


@both_rules
@pytest.mark.parametrize("with_spammer", [False, True])
@pytest.mark.parametrize("crowd", CROWDS)
def test_people_are_left_out_all_at_once_as_they_would_be_one_by_one(crowd, with_spammer, rule, monkeypatch):
    viewings, _, durations = simulate(CROWDS[crowd], videos=1, seed=1, duration_ms=900_000)
    [video] = durations
    viewings += [saw("none", video=video), *([saw("all", (0, 900), video=video)] if with_spammer else [])]
    result = merge(viewings, durations, Rule(rule))[video][""]
    at_once = result.of_others
    monkeypatch.setattr(excerpts, "SEGMENTS_AT_ONCE", 1)
    assert result.without(result.votes.names, result.votes.given.tracks.seen).each == at_once.each


@both_rules
def test_the_others_consensus_leaves_a_person_out(rule):
    people = [saw("a", (10, 40), seen=(0, 50)), saw("b", (20, 30), (60, 70)), saw("c", (20, 30), (60, 70))]
    others = consensus(people, rule).of_others.each[0]
    assert (seconds(others.marked), seconds(others.seen)) == ([(20, 30)], [(0, 50)])
