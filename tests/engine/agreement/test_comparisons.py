from statistics import fmean

import pytest

from benchmarks.support.crowds import CROWDS, simulate
from engine.agreement.figures import agreement_of
from engine.agreement.guessing import Guesser
from engine.intervals import Intervals
from engine.labels.merging import merge
from engine.marks import Track
from engine.track_rows import TrackRows
from tests.support.viewings import saw

DURATIONS = {"walk": 100_000, "shop": 100_000}


def test_people_are_judged_against_the_others_and_not_themselves():
    people = agreement_of([saw("a", (0, 20)), saw("b", (10, 40))], DURATIONS)["people"]
    assert people["a"]["frame_f1"] == pytest.approx(0.4)
    assert (people["a"]["bias"], people["b"]["bias"]) == (-0.1, 0.1)


def test_bias_is_against_the_others_mean_and_so_sums_to_nothing():
    viewings = [saw(name, (0, end)) for name, end in zip("abcd", (10, 20, 30, 60), strict=True)]
    biases = [person["bias"] for person in agreement_of(viewings, DURATIONS)["people"].values()]
    assert biases == pytest.approx([-0.8 / 3, -0.4 / 3, 0, 0.4])


def test_one_persons_lean_is_the_same_by_itself():
    viewings, _, durations = simulate(CROWDS["loose"], videos=1, seed=0, people=3)
    [result] = merge(viewings, durations)["walk0000"].values()
    for (name, given), lean in zip(result.votes.labellings.items(), result.leans, strict=True):
        assert result.lean(name, given.track) == pytest.approx(lean)


def test_videos_with_nothing_to_compare_raise_no_figure():
    alone, empty = [saw("a", (0, 20))], [saw(name, video="shop") for name in "ab"]
    figures = agreement_of(alone + empty, DURATIONS)
    assert figures["frame_f1"] is figures["people"]["a"]["frame_f1"] is figures["people"]["a"]["bias"] is None
    assert "consensus" not in figures
    assert agreement_of([*alone, saw("b", (50, 60)), *empty], DURATIONS)["frame_f1"] == 0


def test_figures_by_scenario_and_against_the_recorder():
    viewings = [
        viewing
        for name in "ab"
        for viewing in (saw(name, (0, 10), (20, 50)), saw(name, (0, 60), video="shop"))
    ]
    viewings.append(saw("wearer", (0, 30), video="shop", role="recorder"))
    figures = agreement_of(viewings, DURATIONS, scenarios={"walk": "park", "shop": "mall"})

    park = figures["scenarios"]["park"]
    assert list(park["statistics"].values()) == [1, 100, 2, 0, 0.4, 1.2, 20, 10]
    assert (park["kappa"], "recorder" in park) == (1, False)
    assert figures["statistics"]["share"] == 0.5
    assert figures["recorder"]["frame_f1"] == pytest.approx(2 / 3)
    assert list(figures["people"]) == ["a", "b"]


def test_a_random_guess_scores_about_the_share_marked_and_is_repeatable():
    viewings, _, durations = simulate(CROWDS["careful"], videos=3, seed=0, people=3)
    figures = agreement_of(viewings, durations)
    assert figures["random_consensus"]["frame_f1"] == pytest.approx(figures["statistics"]["share"], abs=0.04)
    assert agreement_of(viewings[::-1], durations) == figures


def test_guesses_mark_as_much_as_the_study_and_only_where_it_looked():
    seen = Intervals([(0, 500_000), (600_000, 900_000)])
    marked = Intervals((ms, ms + 2000 + ms % 3000) for ms in range(0, 900_000, 10_000)) & seen
    tracks = TrackRows.of([Track(marked, seen)] * 50)
    guesses = Guesser(tracks).guess(tracks).each
    assert not any(guess.marked - seen for guess in guesses)
    assert len({guess.marked for guess in guesses}) == 50
    assert fmean(guess.marked.total_ms for guess in guesses) == pytest.approx(marked.total_ms, rel=0.03)
