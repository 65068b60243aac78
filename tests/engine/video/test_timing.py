from itertools import accumulate, pairwise
from math import inf

import av
from hypothesis import given
from hypothesis import strategies as st

from engine.video.timing import Picture, is_needed, on_one_clock

steps_ms = st.lists(st.integers(1, 300), min_size=3, max_size=30)
rates = st.sampled_from([1, 10, 15, 30])


def frames_by_time(times_s, fps):
    edges = [-inf, *times_s]
    return {edges[n]: Picture(None, *edges[n - 1 : n + 2]).frames(fps) for n in range(1, len(times_s))}


def times_of(steps):
    return [time_ms / 1000 for time_ms in accumulate(steps, initial=0)]


@given(steps_ms, rates)
def test_every_frame_shows_exactly_one_picture_and_none_from_far_ahead(steps, fps):
    frames = frames_by_time(times_of(steps), fps)
    numbers = [number for each in frames.values() for number in each]
    assert numbers == list(range(len(numbers)))
    assert all(time_s - each[0] / fps <= 0.25 / fps for time_s, each in frames.items() if each)


@given(steps_ms, rates)
def test_leaving_out_a_picture_that_is_not_needed_changes_no_frame(steps, fps):
    times_s = times_of(steps)
    spare = next((time_s for time_s in times_s[1:-1] if not is_needed(time_s, times_s[::2], [fps])), None)
    before, after = (frames_by_time(each, fps) for each in (times_s, [t for t in times_s if t != spare]))
    assert {t: r for t, r in before.items() if r} == {t: r for t, r in after.items() if r}


def steps_after_repair(stamps):
    packets = [av.Packet(1) for _ in stamps]
    for packet, stamp in zip(packets, stamps, strict=True):
        packet.pts = packet.dts = stamp
    return [b.pts - a.pts for (a, _), (b, _) in pairwise(on_one_clock(iter(packets), 0.001, 40, 60))]


def test_one_stray_timestamp_shifts_nothing_after_it():
    assert sum(steps_after_repair([5000, 5040, 35_000, 5120, 5160])) == 160
    assert sum(steps_after_repair([5000, 5040, 7, 5120, 5160])) == 160


def test_a_stall_is_kept_but_a_new_clock_is_joined_on():
    assert steps_after_repair([0, 40, 20_040, 20_080, 900_000, 900_040, 0, 40]) == [40, 20_000, *[40] * 5]
