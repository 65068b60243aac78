from hypothesis import given
from hypothesis import strategies as st

from engine.interval_rows import IntervalRows
from engine.intervals import Interval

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
    columns = shared.owner, ours.times_ms[our_rows], theirs.times_ms[their_rows], shared.times_ms
    assert list(zip(*(column.tolist() for column in columns), strict=True)) == expected
