from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.checking import planning
from engine.checking.coverage import BLIND_MS, Coverage
from engine.checking.estimate import BlindStretch, estimate, fair_sample
from engine.checking.final import join
from engine.detection.corpus import Corpus
from engine.intervals import NO_TIME, Intervals
from engine.labels.labelling import Labelling
from engine.labels.truth import true_tracks
from engine.marks import Mark, Point, Role, Track
from tests.support.flows import walk
from tests.support.viewings import saw, seconds

MINUTE = Intervals([(0, 60_000)])
times = st.lists(st.tuples(st.integers(0, 60_000), st.integers(0, 60_000)), max_size=4).map(Intervals)


def time(*pairs):
    return Intervals((round(1000 * start), round(1000 * end)) for start, end in pairs)


def test_doubt_is_summed_over_groups_and_lone_labels():
    scores = {"a": np.array([0.5, 0.0]), "b": np.array([0.3, 0.1]), "c": np.array([0.9, 0.5])}
    assert planning.doubts(scores, [("a", "b"), ("c",), ("absent",)]) == pytest.approx([0.6, 0.6])


def test_the_least_sure_stretch_of_any_video_comes_first_and_is_as_long_as_the_doubt():
    first, second = np.zeros((2, 60))
    first[10:13], second[40:48] = 0.3, 0.5
    queue = planning.most_doubtful([(1, first, MINUTE), (2, second, MINUTE)], count=2)
    assert [(number, seconds(stretch)) for number, stretch in queue] == [(2, [(40, 48)]), (1, [(10, 13)])]


@given(times, times, times, st.integers(0, 9))
def test_a_plan_hands_out_all_free_time_once_and_nothing_else(labelled, blind, taken, seed):
    video = Coverage(seed, MINUTE - labelled, blind)
    doubt = np.random.default_rng(seed).random(60)
    picks = planning.plan([video], [(seed, doubt)], {seed: taken}, {}, count=100)
    shown = [pick.stretch for pick in picks if pick.role]
    free = video.remainder - taken
    assert sum(stretch.length_ms for stretch in shown) == Intervals(shown).total_ms
    assert not Intervals(shown) - free
    assert not (free - Intervals(shown)).at_least(2000)
    drawn = Intervals(pick.stretch for pick in picks if pick.role == Role.BLIND)
    assert not Intervals(pick.stretch for pick in picks if not pick.role) - blind - drawn


def test_a_fifth_is_blind_however_often_the_plan_is_made_again():
    video, shown = Coverage(1, time((0, 3600))), dict.fromkeys((Role.CHECKED, Role.BLIND), 0)
    doubt, taken = np.random.default_rng(0).random(3600), NO_TIME
    for _ in range(50):
        pick = planning.plan([video], [(1, doubt)], {1: taken}, shown, count=2)[0]
        taken |= Intervals([pick.stretch])
        shown[pick.role] += 1
    assert shown == {Role.CHECKED: 40, Role.BLIND: 10}


def with_blind(video, count):
    lots = list(video.by_lot(video.unlabelled))[:count]
    return replace(video, blind=Intervals(part for _, stretch in lots for part in stretch))


def test_the_sample_loses_what_was_passed_and_waits_for_a_new_video_to_catch_up():
    old, new = with_blind(Coverage(1, time((0, 600))), 20), Coverage(2, time((0, 600)))
    sample = list(fair_sample([old]))
    assert len(sample) == 20
    assert list(fair_sample([replace(old, passed=sample[0][1])])) == sample[1:]
    assert len(list(fair_sample([old, new]))) < 5
    assert {number for number, _ in fair_sample([old, with_blind(new, 20)])} == {1, 2}


def test_the_interval_holds_the_truth_of_the_remainder_although_its_worst_parts_were_checked():
    """The model is wrong in a second as often as it doubts, and a third of the time is then checked."""
    held, errors = 0, []
    for seed in range(20):
        random = np.random.default_rng(seed)
        doubt = random.beta(0.5, 1.5, 200).repeat(6)
        wrong = time(*((s, s + 1) for s in np.flatnonzero(random.random(1200) < doubt).tolist()))
        video = Coverage(seed, time((0, 1200)))
        picks = planning.plan([video], [(seed, doubt)], {}, {}, count=70)
        checked, blind, passed = (
            Intervals(pick.stretch for pick in picks if pick.role == role)
            for role in (Role.CHECKED, Role.BLIND, None)
        )
        video = Coverage(seed, video.unlabelled - checked, blind, passed)
        sides = {"a": Track(NO_TIME, time((0, 1200)))}, {"a": Track(wrong, NO_TIME)}
        sample = [BlindStretch(stretch, *sides) for _, stretch in fair_sample([video])]
        found = estimate(sample, ["a"], video.remainder.total_ms).overall
        true = 1 - (wrong & video.remainder).total_ms / video.remainder.total_ms
        held += found.low <= true <= found.high
        errors.append(found.value - true)
    assert held >= 19
    assert abs(np.mean(errors)) < 0.03


def test_a_faultless_sample_has_the_exact_binomial_interval_unless_little_remains():
    sample = [BlindStretch(time((0, BLIND_MS / 1000)), {"a": Track(NO_TIME, MINUTE)}, {})] * 10
    assert estimate(sample, ["a"], 10**9).overall[:3] == pytest.approx((1, 0.025 ** (1 / 10), 1), abs=0.02)
    assert estimate(sample, ["a"], BLIND_MS).overall.low < 0.1
    assert estimate([], ["a"], 10**9) is None


def test_labels_are_judged_apart_and_together_and_points_within_a_second():
    truth = {"a": Track(time((0, 3)), MINUTE), "tap": Track(NO_TIME, MINUTE, (3900, 11_000))}
    predicted = {"a": Track(time((0, 2)), MINUTE), "tap": Track(NO_TIME, MINUTE, (4500,))}
    sample = [BlindStretch(time(stretch), truth, predicted) for stretch in ((0, 4), (10, 14))]
    found = estimate(sample, ["a", "tap", "added later"], 10**9)
    assert {label: (scores.accuracy.value, scores.trivial) for label, scores in found.labels.items()} == {
        "a": (7 / 8, 5 / 8),
        "tap": (1 / 2, 1),
    }
    assert found.overall.value == 3 / 8


def test_final_marks_stay_whole_and_say_who_made_them():
    marks = (Mark(1000, 2000), Mark(11_000, 12_000), Mark(18_000, 20_000, 1, {"what": "cup"}))
    people = {"a": Labelling(time((0, 20)), marks), "tap": Labelling(time((0, 20)), (), (Point(15_000),))}
    predicted = {
        "a": Labelling(MINUTE, (Mark(0, 26_000, 0.7), Mark(40_000, 41_000, 0.6))),
        "tap": Labelling(MINUTE, (), (Point(5000), Point(30_000))),
    }
    finals = join(people, dict.fromkeys(people, time((10, 20))), predicted, [])
    assert [(*mark.interval, *mark.answers.values()) for mark in finals["a"].attributed().marks] == [
        (1000, 2000, "person", "1.00"),
        (11_000, 12_000, "checked", "1.00"),
        (18_000, 26_000, "cup", "model", "0.25"),
        (40_000, 41_000, "model", "0.00"),
    ]
    points = finals["tap"].attributed().points
    assert [(point.time_ms, point.answers["made_by"]) for point in points] == [
        (15_000, "checked"),
        (30_000, "model"),
    ]


@given(times, times, times)
def test_a_final_group_never_overlaps_even_where_people_looked_for_one_label_only(seen, ours, theirs):
    def truth(marked, within):
        return Labelling(within, tuple(Mark(*stretch) for stretch in marked & within))

    predicted = {"a": truth(theirs, MINUTE), "b": truth(MINUTE - theirs, MINUTE)}
    finals = join({"a": truth(ours, seen)}, {}, predicted, [("a", "b")])
    a, b = (finals[label].truth.track.marked for label in "ab")
    assert (a & seen, a - seen, a & b) == (ours & seen, theirs - seen, NO_TIME)


def test_checks_are_truth_under_the_consensus_and_blind_ones_are_never_taught():
    viewings = [
        saw("checked", (1, 9), seen=(0, 10), role="checked"),
        saw("blind", (21, 22), seen=(20, 24), role="blind"),
        saw("ann", seen=(5, 15)),
    ]
    assert seconds(true_tracks(viewings)["walk"][""].marked) == [(1, 5), (21, 22)]
    [(_, taught)] = Corpus([walk()], viewings).labelled
    assert seconds(taught[""].seen) == [(0, 15)]
