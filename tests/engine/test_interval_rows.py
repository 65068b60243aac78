from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.interval_rows import IntervalRows
from engine.intervals import Interval, Intervals

intervals = st.builds(lambda start, length: Interval(start, start + length), *[st.integers(1, 20)] * 2)
in_order = st.lists(intervals, max_size=5).map(sorted)


@given(st.lists(st.tuples(in_order, in_order), max_size=4))
def test_crossings_are_all_the_overlaps_within_each_owners_sets(pairs):
    ours, theirs = (IntervalRows.of([pair[side] for pair in pairs]) for side in (0, 1))
    expected = [
        (owner, [*a], [*b], [max(a[0], b[0]), min(a[1], b[1])])
        for owner, (first, second) in enumerate(pairs)
        for a in first
        for b in second
        if a.overlap_ms(b)
    ]
    our_rows, their_rows, shared = ours.crossings(theirs)
    columns = (
        shared.owner,
        *(np.transpose(rows[1:]) for rows in (ours.pick(our_rows), theirs.pick(their_rows), shared)),
    )
    assert list(zip(*(column.tolist() for column in columns), strict=True)) == expected


@given(st.lists(st.lists(st.tuples(*[st.integers(0, 30)] * 2), max_size=6), max_size=4))
def test_rows_unite_as_intervals_do(sets):
    united = IntervalRows.of(sets).united()
    assert list(zip(*united, strict=True)) == [
        (n, *item) for n, each in enumerate(sets) for item in Intervals(each)
    ]
    assert united.as_sets(len(sets)) == list(map(Intervals, sets))


@given(st.lists(st.tuples(in_order, in_order), max_size=4))
def test_rows_are_taken_away_as_intervals_are(pairs):
    whole = IntervalRows.of([Intervals(first) for first, _ in pairs])
    inside = IntervalRows.of([pair[1] for pair in pairs]).crossings(whole)[2]
    assert whole.less(inside).as_sets(len(pairs)) == [Intervals(a) - Intervals(b) for a, b in pairs]


@given(st.lists(in_order.map(Intervals), min_size=1, max_size=3))
def test_rows_hold_the_times_that_their_intervals_do(sets):
    owner, times_ms = np.divmod(np.arange(42 * len(sets)), 42)
    expected = [sets[n].holds(ms) for n, ms in zip(owner, times_ms, strict=True)]
    assert IntervalRows.of(sets).holds(owner, times_ms).tolist() == expected


@given(st.lists(in_order, max_size=3))
def test_overlaps_are_the_time_that_two_rows_share(sets):
    shared = [
        Intervals((b.start_ms, min(a.end_ms, b.end_ms)) for a, b in combinations(each, 2)) for each in sets
    ]
    assert IntervalRows.of(sets).overlaps().as_sets(len(sets)) == shared
