from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from engine.chunks import plan_chunks
from engine.intervals import Interval, Intervals, frame_to_ms, ms_to_frame
from engine.marks import Mark, Viewing

pairs = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60)), max_size=8)


def instants(intervals):
    return {t for start, end in intervals for t in range(start, end)}


def test_touching_and_overlapping_intervals_are_united():
    assert list(Intervals([(5, 9), (0, 2), (2, 3), (6, 7), (20, 20)])) == [(0, 3), (5, 9)]


@given(pairs, pairs)
def test_operations_agree_with_sets_of_instants(a, b):
    left, right = Intervals(a), Intervals(b)
    assert instants(left | right) == instants(a) | instants(b)
    assert instants(left & right) == instants(a) & instants(b)
    assert instants(left - right) == instants(a) - instants(b)
    assert left.total_ms == len(instants(a))
    assert all(first.end_ms < second.start_ms for first, second in pairwise(left - right))


@given(st.integers(0, 10**7), st.sampled_from([1, 15, 16, 25, 29.97, 30, 60]))
def test_a_frame_number_survives_milliseconds(frame, fps):
    assert ms_to_frame(frame_to_ms(frame, fps), fps) == frame


def test_a_viewing_within_a_stretch_has_its_marks_cut_to_it():
    viewing = Viewing("walk", "ann", (Mark(0, 5, answers={"touched": "Yes"}), Mark(8, 9)))
    cut = viewing.within(Interval(3, 8))
    assert (cut.marks, cut.seen) == ((Mark(3, 5, answers={"touched": "Yes"}),), (3, 8))


def test_a_video_just_over_one_chunk_is_halved():
    assert plan_chunks(180_000) == [(0, 180_000)]
    assert plan_chunks(199_500) == [(0, 110_000), (90_000, 199_500)]


@given(st.integers(1, 20_000_000), st.integers(30, 600), st.integers(0, 29))
def test_chunks_cover_the_video_evenly_and_overlap_exactly(duration_ms, chunk_s, overlap_s):
    chunks = plan_chunks(duration_ms, chunk_s, overlap_s)
    lengths = [chunk.length_ms for chunk in chunks]
    assert Intervals(chunks) == Intervals([(0, duration_ms)])
    assert max(lengths) <= 1000 * chunk_s
    assert max(lengths) - min(lengths) < 2000
    assert all(chunk.start_ms % 1000 == 0 for chunk in chunks)
    assert all(a.end_ms - b.start_ms == 1000 * overlap_s for a, b in pairwise(chunks))
