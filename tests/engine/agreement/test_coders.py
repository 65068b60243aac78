from itertools import combinations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from benchmarks.support.crowds import CROWDS, simulate
from engine.agreement import spells
from engine.agreement.alpha import AnswerTally
from engine.agreement.figures import coder_figures
from engine.agreement.icc import icc, icc_form
from engine.agreement.moments import disagreements
from engine.evidence import runs
from engine.intervals import Interval
from engine.labels.merging import merge
from engine.labels.rule import Rule
from engine.marks import Mark, Viewing
from engine.metrics import overlap
from tests.support.viewings import coded, saw

LABELS = ("run", "sit")
GROUPED = Rule(groups=(LABELS,))
FRAMES, FRAME_MS = 300, 1000


def measure(viewings, rule=GROUPED, durations=None):
    return coder_figures(merge(viewings, durations, rule).items(), rule)


def random_study(seed, videos):
    """By person, a state for each frame of all videos (2 is none, and -1 unseen); and its viewings."""
    random, viewings = np.random.default_rng(seed), []
    states = random.integers(3, size=(3, videos, FRAMES // 5)).repeat(5, axis=2)
    for person, video in np.ndindex(3, videos):
        of_person, start, end = (
            states[person, video],
            int(random.integers(100)),
            int(random.integers(150, FRAMES)),
        )
        of_person[:start] = of_person[end:] = -1
        seen = Interval(start * FRAME_MS, end * FRAME_MS)
        for state, label in enumerate(LABELS):
            marks = tuple(Mark(*times) for times in (runs(of_person == state) * FRAME_MS).tolist())
            viewings.append(Viewing(str(video), str(person), marks, seen, label=label))
    return states.reshape(3, -1), viewings


@pytest.mark.parametrize(("seed", "videos"), [(0, 1), (1, 3), (2, 12)])
def test_kappa_and_confusion_equal_scikit_learns_on_frames(seed, videos):
    states, viewings = random_study(seed, videos)
    pairs = [(a[(a >= 0) & (b >= 0)], b[(a >= 0) & (b >= 0)]) for a, b in combinations(states, 2)]
    figures = measure(viewings)

    for state, label in enumerate(LABELS):
        kappas = [cohen_kappa_score(a == state, b == state) for a, b in pairs]
        assert [pair["kappa"] for pair in figures["labels"][label]["pairs"]] == pytest.approx(kappas)
        assert figures["labels"][label]["kappa"] == pytest.approx(np.mean(kappas))
    [group] = figures["groups"]
    assert group["kappa"] == pytest.approx(np.mean([cohen_kappa_score(*pair) for pair in pairs]))
    assert group["confusion"] == sum(confusion_matrix(*pair) for pair in pairs).tolist()
    assert figures["double_coded_s"] == ((states >= 0).sum(axis=0) > 1).sum()


def test_alpha_equals_the_krippendorff_packages_with_partial_coverage():
    states, viewings = random_study(3, videos=2)
    expected = krippendorff.alpha(np.where(states < 0, np.nan, states == 0), level_of_measurement="nominal")
    assert measure(viewings)["labels"]["run"]["alpha"] == pytest.approx(expected, abs=0.002)


def test_alpha_of_answers_equals_the_krippendorff_packages():
    counts, tally = np.random.default_rng(0).integers(0, 3, (30, 3)), AnswerTally()
    for row in counts.tolist():
        tally.add(list(zip("xyz", row, strict=True)))
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    assert tally.figures()["alpha"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_event_f1_equals_matching_each_pair_by_itself(seed):
    random = np.random.default_rng(seed)
    viewings = [
        saw(name, seen=seen, points=sorted(set(random.integers(0, 400, 80) / 4)))
        for name, seen in (("a", (0, 100)), ("b", (10, 70)), ("c", (30, 90)))
    ]
    tracks = merge(viewings)["walk"][""].votes.given.tracks.each
    expected = [overlap(a, b).f1 for a, b in combinations(tracks, 2)]
    assert [pair["event_f1"] for pair in measure(viewings)["labels"][""]["pairs"]] == pytest.approx(expected)


def test_a_mark_under_way_when_a_chunk_opens_has_no_onset():
    people = [saw("a", (10, 60), (70, 80)), saw("b", (50, 60), (70, 80), seen=(50, 100))]
    assert measure(people)["labels"][""]["event_f1"] == 1


# Table 2 of Shrout and Fleiss (1979): six targets, rated by four judges.
JUDGED = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


def test_the_icc_of_counts_and_durations_is_that_of_shrout_and_fleiss():
    viewings = [
        saw(str(judge), *((3 * n, 3 * n + 2) for n in range(rating)), video=str(target), seen=(0, 60))
        for target, row in enumerate(JUDGED)
        for judge, rating in enumerate(row)
    ]
    figures = measure(viewings)["labels"][""]
    assert figures["icc_form"] == "ICC(2,1)"
    for key in ("icc_count", "icc_duration"):
        assert [round(figures[key + end], 2) for end in ("", "_low", "_high")] == [0.29, 0.02, 0.76]


def test_with_other_people_on_each_video_the_icc_is_one_way():
    ratings = [
        {f"{target}-{judge}": rating for judge, rating in enumerate(row)} for target, row in enumerate(JUDGED)
    ]
    assert (icc_form(ratings), np.round(icc(ratings), 2).tolist()) == ("ICC(1,1)", [0.17, -0.13, 0.72])


def test_a_figure_with_nothing_behind_it_is_absent():
    for viewings in ([saw("a"), saw("b")], [saw("a", (1, 2)), saw("b", (1, 2), video="shop")]):
        figures = measure(viewings, durations={"walk": 9000, "shop": 9000})["labels"][""]
        assert [figures[key] for key in ("kappa", "event_f1", "alpha", "icc_count")] == [None] * 4


def test_a_few_long_marks_give_no_confidence_interval():
    viewings = [
        saw(n, (100 * v, 500 + v + (n == "a")), video=str(v), seen=(0, 600)) for n in "ab" for v in range(4)
    ]
    figures = measure([*viewings, saw("a", (0, 5), video="alone")])["labels"][""]
    assert (figures["double_coded_videos"], figures["compared_marks"]) == (4, 8)
    assert figures["alpha"] > 0.99
    assert figures["alpha_low"] is figures["kappa_low"] is None


def test_the_confidence_interval_narrows_with_more_video():
    def width(videos):
        viewings, _, durations = simulate(CROWDS["loose"], videos, seed=0, people=3)
        figures = measure(viewings, durations=durations)["labels"][""]
        assert figures["alpha_low"] < figures["alpha"] < figures["alpha_high"]
        return figures["alpha_high"] - figures["alpha_low"]

    assert width(12) < width(1) / 2


@pytest.mark.parametrize(
    "second", [[(0, 10, {"q": "sit"}), (10, 18, {"q": "hold"})], [(0, 18, {"q": "sit"})]]
)
def test_agreement_sees_different_answers_within_marks_that_touch(second):
    people = [saw("a", (0, 10, {"q": "sit"}), (10, 18, {"q": "walk"})), saw("b", *second)]
    assert measure(people)["labels"][""]["questions"]["q"]["same"] == 0.5


def test_the_moments_of_a_cell_add_up_to_it():
    _, viewings = random_study(4, videos=1)
    votes = {label: result.votes for label, result in merge(viewings, rule=GROUPED)["0"].items()}
    moments = [moment for moment in disagreements("0", votes, LABELS) if moment.labels == ("sit", None)]
    assert (
        sum(moment.end_ms - moment.start_ms for moment in moments)
        == 1000 * measure(viewings)["groups"][0]["confusion"][1][2]
    )


def test_a_label_that_joined_its_group_later_costs_the_earlier_videos_nothing():
    early = [viewing for name in "ab" for viewing in coded(name, seen=(0, 10), video="early", sit=[(0, 4)])]
    late = [viewing for name in "ab" for viewing in coded(name, seen=(0, 10), sit=[], run=[(0, 1)])]
    assert measure(early + late)["groups"][0]["confusion"] == [[1, 0, 0], [0, 4, 0], [0, 0, 15]]


def test_time_that_one_person_gave_two_labels_in_two_looks_is_not_compared():
    twice = [saw("a", (0, 6), seen=(0, 10), label="sit"), saw("a", (4, 8), seen=(0, 12), label="run")]
    viewings = twice + coded("b", seen=(0, 10), sit=[(0, 5)], run=[(5, 8)])
    assert measure(viewings)["groups"][0]["confusion"] == [[2, 0, 0], [0, 4, 0], [0, 0, 2]]


def test_figures_are_the_same_when_people_are_compared_a_little_at_a_time(monkeypatch):
    _, viewings = random_study(5, videos=2)
    at_once = measure(viewings)
    monkeypatch.setattr(spells, "MEETINGS_AT_ONCE", 1)
    assert measure(viewings) == at_once
