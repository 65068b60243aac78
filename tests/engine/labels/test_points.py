import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from engine.intervals import Interval
from engine.labels.merging import merge
from engine.labels.rule import Rule
from engine.labels.stopping import MAX_DOUBT, doubts_of
from engine.metrics import match_times
from tests.support.viewings import saw

times = st.lists(st.integers(0, 100), max_size=10).map(sorted)


def consensus(*people, **options):
    viewings = [saw(str(n), points=points) for n, points in enumerate(people)]
    return merge(viewings, {"walk": 100_000}, Rule(**options))["walk"][""]


@given(times, times, st.integers(0, 20))
def test_matching_finds_the_most_pairs_and_of_those_the_closest(ours, theirs, tolerance):
    distances = np.abs(np.subtract.outer(ours, theirs))
    best = distances[linear_sum_assignment(np.where(distances <= tolerance, distances, 10**6))]
    found = [distances[pair] for pair in match_times(ours, theirs, tolerance)]
    assert (len(found), sum(found)) == ((best <= tolerance).sum(), best[best <= tolerance].sum())


def test_a_point_that_most_marked_stands_at_their_median():
    result = consensus([10, 30, 50], [10.4, 30.6], [10.9, 70])
    assert [mark[:4] for mark in result.agreed] == [(10_400, 10_400, 1, 3), (30_300, 30_300, 0.667, 2)]
    assert not result.track.marked


def test_the_tolerance_decides_what_is_one_event():
    assert consensus([10], [12], []).track.points_ms == ()
    assert consensus([10], [12], [], tolerance_ms=2000).track.points_ms == (11_000,)


def test_a_quick_series_with_a_lag_keeps_its_count():
    assert len(consensus([1, 1.5, 2, 2.5], [1.4, 1.9, 2.4, 2.9], name="majority").agreed) == 4


def test_two_peoples_count_is_near_their_mean():
    assert len(consensus([10, 20, 30], [10, 40, 50]).agreed) == 3


def test_a_point_that_is_seen_in_two_chunks_counts_once():
    viewings = [saw("a", seen=(0, 60), points=[45]), saw("a", seen=(40, 100), points=[45.2])]
    assert merge(viewings)["walk"][""].track.points_ms == (45_000,)


def test_a_chunk_is_in_doubt_where_people_differ_on_points():
    result = consensus([10, 60], [10, 70], [10])
    settled, disputed = doubts_of([result], [Interval(0, 50_000), Interval(50_000, 100_000)])
    assert settled < MAX_DOUBT < disputed
