import krippendorff
import numpy as np
import pytest

from benchmarks.support.crowds import CROWDS, simulate
from engine.intervals import Interval
from engine.labels.agreement import agreement
from engine.labels.alpha import alpha_of_answers, alpha_over_time
from engine.labels.reliability import Reliability
from engine.labels.stopping import doubts, people_wanted
from engine.labels.votes import collect_votes
from engine.marks import Mark, Viewing
from tests.support.viewings import saw

DURATIONS = {"walk": 100_000, "shop": 100_000}


@pytest.mark.parametrize("seed", range(5))
def test_alpha_equals_the_krippendorff_packages_with_partial_coverage(seed):
    random = np.random.default_rng(seed)
    table, viewings = np.full((4, 300), np.nan), []
    for person, row in enumerate(table):
        times = np.sort(random.choice(300, 8, replace=False)).tolist()
        marks = tuple(map(Mark, times[1:-1:2], times[2:-1:2]))
        row[times[0] : times[-1]] = 0
        for mark in marks:
            row[mark.start_ms : mark.end_ms] = 1
        viewings.append(Viewing("walk", str(person), marks, Interval(times[0], times[-1])))
    alpha = alpha_over_time(collect_votes(viewings, {"walk": 300}).values())
    assert alpha.value == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))


def test_alpha_of_answers_equals_the_krippendorff_packages():
    counts = np.random.default_rng(0).integers(0, 3, (30, 3))
    tallies = [list(zip("xyz", row, strict=True)) for row in counts.tolist()]
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    assert alpha_of_answers(tallies).alpha == pytest.approx(expected)


def test_alpha_is_undefined_when_nobody_marks_anything():
    assert agreement([saw("a"), saw("b")], DURATIONS).overall.alpha.value is None


def test_the_confidence_interval_narrows_with_more_video():
    def width(videos):
        viewings, _, durations = simulate(CROWDS["loose"], videos, seed=0, people=3)
        alpha = alpha_over_time(collect_votes(viewings, durations).values())
        assert alpha.low < alpha.value < alpha.high
        return alpha.high - alpha.low

    assert width(12) < width(1) / 2


def test_people_are_judged_against_the_others_and_not_themselves():
    measured = agreement([saw("a", (0, 20)), saw("b", (10, 40))], DURATIONS)
    assert measured.people["a"].others.frame == (0.5, pytest.approx(1 / 3), pytest.approx(0.4))
    assert (measured.people["a"].bias, measured.people["b"].bias) == (-0.1, 0.1)


def test_figures_by_scenario_and_against_the_recorder():
    viewings = [saw(name, (0, 10), (20, 50)) for name in "ab"] + [
        saw(name, (0, 60), video="shop") for name in "ab"
    ]
    viewings.append(saw("wearer", (0, 30), video="shop", role="recorder"))
    measured = agreement(viewings, DURATIONS, scenarios={"walk": "park", "shop": "mall"})

    assert measured.scenarios["park"].statistics == (1, 100, 2, 0.4, 1.2, 20, 10)
    assert measured.scenarios["park"].recorder is None
    assert measured.overall.statistics.share == 0.5
    assert measured.overall.recorder.frame[:2] == (0.5, 1)
    assert list(measured.people) == ["a", "b"]


def test_a_random_guess_scores_about_the_share_marked_and_is_repeatable():
    viewings, _, durations = simulate(CROWDS["careful"], videos=3, seed=0, people=3)
    overall = agreement(viewings, durations).overall
    assert overall.random_consensus.frame.f1 == pytest.approx(overall.statistics.share, abs=0.04)
    assert agreement(viewings[::-1], durations).overall == overall


@pytest.mark.parametrize(
    ("people", "wanted"),
    [
        ([[(10, 50)]] * 3, 3),
        ([[(10, 50)], [(30, 70)], [(60, 90)]], 4),
        ([[(10, 50)]], 3),
        ([[(0, 99)], []] * 5, 10),
    ],
)
def test_another_person_is_asked_only_while_in_doubt(people, wanted):
    votes = collect_votes([saw(str(n), *own) for n, own in enumerate(people)], DURATIONS)["walk"]
    [doubt] = doubts(votes, [Interval(0, 100_000)], Reliability())
    assert people_wanted(len(people), doubt, 3, 10) == wanted
