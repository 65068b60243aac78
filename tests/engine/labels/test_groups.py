from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.labels.rule import Rule, parse_groups
from engine.labels.truth import true_tracks
from tests.support.viewings import coded, saw, seconds

GROUP = ("hold", "run", "sit")
spans = st.tuples(st.integers(0, 40), st.integers(1, 15)).map(lambda pair: (pair[0], sum(pair)))
looks = st.tuples(
    st.sampled_from("abcde"),
    st.sampled_from([None, (0, 30), (20, 60)]),
    st.sampled_from(["crowd", "crowd", "crowd", "corrected", "reference"]),
    st.dictionaries(st.sampled_from(GROUP), st.lists(spans, max_size=3), min_size=1),
)


def decided(*people, rule="weighted"):
    viewings = [
        viewing
        for n, marks in enumerate(people)
        for viewing in coded(str(n), **dict.fromkeys(GROUP, ()) | marks)
    ]
    tracks = true_tracks(viewings, {"walk": 60_000}, Rule(rule, (GROUP,)))["walk"]
    return {label: seconds(track.marked) for label, track in tracks.items() if track.marked}


@pytest.mark.parametrize("rule", ["weighted", "majority"])
@settings(max_examples=150)
@given(st.lists(looks, min_size=1, max_size=6))
def test_a_groups_truth_never_overlaps(rule, people):
    viewings = [viewing for name, seen, role, marks in people for viewing in coded(name, seen, role, **marks)]
    tracks = true_tracks(viewings, {"walk": 60_000}, Rule(rule, (GROUP,)))["walk"]
    assert not any(a.marked & b.marked for a, b in combinations(tracks.values(), 2))


@pytest.mark.parametrize("role", ["corrected", "reference"])
def test_where_two_researchers_give_different_labels_the_later_mark_holds(role):
    viewings = coded("ann", role=role, hold=[(11, 25)]) + coded("ben", role=role, run=[(8, 19)])
    tracks = true_tracks(viewings, {"walk": 60_000}, Rule(groups=(GROUP,)))["walk"]
    assert (seconds(tracks["run"].marked), seconds(tracks["hold"].marked)) == ([(8, 11)], [(11, 25)])


def test_two_people_share_a_boundary_and_leave_no_gap():
    first, second = {"sit": [(0, 10)], "run": [(10, 20)]}, {"sit": [(0, 13)], "run": [(13, 20)]}
    assert decided(first, second) == {"sit": [(0, 11.5)], "run": [(11.5, 20)]}


def test_time_in_which_everyone_saw_something_goes_whole_to_one_label():
    result = decided({"sit": [(0, 10)], "run": [(10, 18)]}, {"sit": [(0, 10)], "hold": [(10, 18)]})
    assert sorted(result.values()) == [[(0, 10)], [(10, 18)]]


@pytest.mark.parametrize("other", [(10, 20), (9, 20), (10.5, 21), (9, 19.5)])
def test_one_event_with_two_names_stays_one_event(other):
    [[(start, end)]] = decided({"run": [(10, 20)]}, {"sit": [other]}).values()
    assert end - start >= 9


def test_ties_do_not_all_go_to_the_same_label():
    events = [(start, start + 4) for start in range(0, 60, 10)]
    assert [len(decided_marks) for decided_marks in decided({"run": events}, {"hold": events}).values()] == [
        3,
        3,
    ]


def test_the_label_with_most_votes_wins():
    assert decided(*[{"run": [(5, 9)]}] * 3, *[{"sit": [(5, 9)]}] * 2) == {"run": [(5, 9)]}


def test_a_persons_later_mark_interrupts_their_earlier_one():
    assert decided({"sit": [(0, 20)], "run": [(5, 8)]}) == {"sit": [(0, 5), (8, 20)], "run": [(5, 8)]}


LABELLED = [*coded("a", **{"sit": [], "run, fast": [], "hold": []}), saw("a", label="peck", points=[1])]


def test_groups_are_named_loosely_or_as_all_states():
    assert parse_groups(["Sit, run,fast"], LABELLED) == (("sit", "run, fast"),)
    assert parse_groups(["all"], LABELLED) == (("hold", "run, fast", "sit"),)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["sit,fly"], "no label 'fly'"),
        (["sit,peck"], "point"),
        (["sit"], "two labels"),
        (["all", "sit,hold"], "twice"),
    ],
)
def test_a_group_that_cannot_be_is_refused(texts, message):
    with pytest.raises(InputError, match=message):
        parse_groups(texts, LABELLED)
