from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from annotator.demo.annotators import crowd_viewings, make_crowd, recorder_viewing, view
from annotator.demo.script import CLARITIES, make_recorder, plan_walk
from engine.chunks import plan_chunks
from engine.intervals import Interval
from engine.marks import Role

LONG_WALK = plan_walk("walk", "market", make_recorder("recorder"), 7200)


def frame_f1(viewing):
    shared_ms = (viewing.marked & LONG_WALK.truth).total_ms
    return 2 * shared_ms / (viewing.marked.total_ms + LONG_WALK.truth.total_ms)


@given(st.integers())
def test_marks_obey_the_rules_that_real_annotators_must(seed):
    walk = plan_walk("walk", "museum", make_recorder("recorder"), 400, seed)
    for viewing in crowd_viewings(walk, make_crowd(4, seed=seed)):
        assert all(one.end_ms <= other.start_ms for one, other in pairwise(viewing.marks))
        for mark in viewing.marks:
            assert mark.interval.overlap_ms(viewing.seen) == mark.interval.length_ms >= 1000
            assert mark.answers["touched"] in ("Yes", "No")
            assert mark.answers["clarity"] in CLARITIES
            assert mark.answers["description"]


def test_each_chunk_gets_as_many_different_people_as_asked():
    viewings = crowd_viewings(LONG_WALK, make_crowd(), per_chunk=3)
    for chunk in plan_chunks(LONG_WALK.duration_ms):
        assert len({viewing.annotator for viewing in viewings if viewing.seen == chunk}) == 3


def test_people_are_good_but_imperfect_and_the_spammer_is_not_good():
    whole = Interval(0, LONG_WALK.duration_ms)
    *honest, spammer = (frame_f1(view(LONG_WALK, person, whole)) for person in make_crowd())
    assert spammer < 0.5
    assert all(0.6 < f1 < 0.98 for f1 in honest)


def test_the_recorder_marks_their_whole_video_in_their_own_role():
    viewing = recorder_viewing(LONG_WALK)
    assert (viewing.annotator, viewing.role, viewing.seen) == ("recorder", Role.RECORDER, (0, 7_200_000))
    assert 0.5 < frame_f1(viewing) < 0.95
