import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.intervals import Intervals
from engine.labels.labelling import Labelling
from engine.labels.merging import merge
from engine.labels.rule import Rule
from engine.labels.truth import find_truth, labelling_of, true_tracks
from engine.marks import Mark
from tests.support.viewings import coded, saw, seconds

DURATIONS = {"walk": 100_000}


def truth(viewings):
    return find_truth(viewings, DURATIONS)["walk"][""]


def test_a_correction_overrules_the_crowd_only_where_it_looked():
    people = [saw(name, (10, 20), (25, 60), points=[5, 70]) for name in "ab"]
    found = truth([*people, saw("me", (12, 18), (28, 30), seen=(0, 30), role="corrected", points=[6])])
    assert (seconds(found.marks), found.track.points_ms) == ([(12, 18), (28, 60)], (6000, 70_000))


def test_a_reference_counts_only_where_nobody_else_looked():
    found = truth([saw("a", (1, 2), seen=(0, 10)), saw("me", (5, 6), (15, 16), role="reference")])
    assert seconds(found.marks) == [(1, 2), (15, 16)]


@pytest.mark.parametrize("role", ["crowd", "reference", "recorder"])
def test_one_annotator_is_the_truth_as_is(role):
    marks = [(1, 1.6, {"action": "sit"}), (1.6, 2.4, {"action": "walk"}), (10, 20, {"action": "sit"})]
    found = truth([saw("a", *marks, role=role)])
    assert [
        (*times, mark.answers) for times, mark in zip(seconds(found.marks), found.marks, strict=True)
    ] == marks


def test_rejected_work_is_never_the_truth():
    with pytest.raises(InputError, match="rejected"):
        find_truth([saw("a", (1, 5), role="rejected")])


def test_a_stored_consensus_gives_the_same_truth_as_the_marks_behind_it():
    people = [
        saw(name, (10, 15, {"q": "x"}), (15, end, {"q": "y"}), seen=(0, 50), points=[end])
        for name, end in zip("abc", (20, 20.5, 30), strict=True)
    ]
    result = merge(people, DURATIONS)["walk"][""]
    stored = labelling_of(result.agreed, result.track.seen).viewings("walk", "", "consensus", 100_000)
    assert truth(stored) == truth(people)


def test_a_label_that_someone_did_not_look_for_gets_no_vote_from_them():
    people = [*coded("a", sit=[(1, 2)]), *coded("b", sit=[(1, 2)]), *coded("c", sit=[], run=[(5, 9)])]
    assert seconds(true_tracks(people, DURATIONS)["walk"]["run"].marked) == [(5, 9)]


def test_correcting_one_label_of_a_group_displaces_the_others():
    viewings = [*coded("a", sit=[(0, 20)], run=[]), *coded("me", role="corrected", run=[(5, 10)])]
    found = true_tracks(viewings, DURATIONS, Rule(groups=(("sit", "run"),)))["walk"]
    assert (seconds(found["sit"].marked), seconds(found["run"].marked)) == ([(0, 5), (10, 20)], [(5, 10)])


spans = st.lists(
    st.builds(lambda start, length: (start, start + length), *[st.integers(1, 15)] * 2), max_size=5
)


@given(spans, spans.map(Intervals))
def test_taking_time_out_of_a_labelling_cuts_each_mark(times_ms, time):
    marks = tuple(Mark(*pair, score) for score, pair in enumerate(sorted(times_ms)))
    pieces = [Mark(*piece, mark.score) for mark in marks for piece in Intervals([mark.interval]) - time]
    assert list(Labelling(Intervals([(0, 30)]), marks).outside(time).marks) == pieces
