from dataclasses import replace

import numpy as np
import pytest

from engine.detection.corpus import Corpus
from engine.detection.evaluation import evaluate
from engine.detection.figures import PEOPLE, label_table, long_rows, remarks, summary_table
from engine.detection.splits import MAX_FOLDS, folds_for
from engine.errors import InputError
from engine.intervals import Interval
from engine.labels.rule import Rule
from engine.marks import Mark, Viewing
from tests.support.flows import corpus_of, walk

GRID = [walk(f"{who}-{place}", recorder=who, scenario=place) for who in "ab" for place in ("mall", "museum")]


@pytest.mark.parametrize(
    ("split", "count", "trains_on"),
    [
        ("recorder", 2, {"b-mall", "b-museum"}),
        ("scenario", 2, {"a-museum", "b-museum"}),
        ("both", 4, {"b-museum"}),
        ("video", 4, {"a-museum", "b-mall", "b-museum"}),
    ],
)
def test_a_split_tests_each_video_once_and_keeps_its_group_out(split, count, trains_on):
    folds = folds_for(GRID, split)
    assert len(folds) == count
    assert sorted(name for fold in folds for name in fold.test) == [video.name for video in GRID]
    assert next(fold.train for fold in folds if "a-mall" in fold.test) == trains_on


def test_many_groups_are_left_out_several_at_a_time():
    folds = folds_for([walk(str(number)) for number in range(25)], "video")
    assert len(folds) == MAX_FOLDS
    assert sum(len(fold.test) for fold in folds) == 25


@pytest.mark.parametrize(
    ("videos", "split", "message"),
    [
        (GRID[:2], "recorder", "at least two recorders.*only one"),
        (GRID[::2], "both", "at least two scenarios.*only one"),
        (GRID[:1], "video", "at least two videos"),
        ([*GRID, walk("stray")], "scenario", "missing for 1 of 5"),
    ],
)
def test_too_few_groups_say_what_is_missing(videos, split, message):
    with pytest.raises(InputError, match=message):
        evaluate(corpus_of(*videos), split, ["always"])


def test_a_fold_with_nothing_to_learn_from_is_left_out_with_a_note():
    (note,) = evaluate(corpus_of(GRID[0], walk("dull", [])), "video", ["always"]).notes
    assert note.startswith("Fold 1 of 2 could not be tested")


@pytest.mark.parametrize("method", ["context", "paper-interval", "stillness", "random"])
def test_nothing_from_a_test_video_reaches_training(method):
    """Changing one test video's motion and labels must not change another test video's prediction."""

    def crowd(video, *offsets_ms):
        return [
            Viewing(
                video.name, f"p{n}", tuple(Mark(m.start_ms + by, m.end_ms + by) for m in video.viewing.marks)
            )
            for n, by in enumerate(offsets_ms)
        ]

    def prediction(changing, offsets_ms):
        trained_on, watched = GRID[2], GRID[0]
        viewings = [*crowd(trained_on, 0, 2000, 4000), *crowd(watched, 0), *crowd(changing, *offsets_ms)]
        corpus = Corpus([trained_on, watched, changing], viewings)
        return evaluate(corpus, "recorder", [method], trees=3).predictions[method][watched.name]

    before = prediction(GRID[1], (0, 0, 6000))
    after = prediction(replace(GRID[1], halts_s=[(1, 50)]), (9000, 0, 0))
    assert np.array_equal(before.scores, after.scores)
    assert before.marks == after.marks


def test_a_video_in_both_corpora_is_kept_out_of_training():
    evaluation = evaluate(corpus_of(*GRID[:2]), corpus_of(*GRID[1:]), ["always"])
    assert evaluation.folds[0].train == {"a-mall"}
    with pytest.raises(InputError, match="Every training video is also a test video"):
        evaluate(corpus_of(*GRID), corpus_of(*GRID), ["always"])


def test_figures_hold_the_table_the_spread_and_the_curves():
    half, quarter = walk("half", [(0, 30)]), walk("quarter", [(15, 30)])
    figures = evaluate(corpus_of(half, quarter), "video", ["always", "stillness"]).figures()
    always = figures["methods"]["always"]
    assert always["frame_f1"] == always["labels"][""]["trivial"] == pytest.approx(2 * 45 / (45 + 120))
    assert always["video_means"]["frame_f1"] == pytest.approx((2 / 3 + 2 / 5) / 2)
    assert always["spread"]["frame_f1"] == pytest.approx(np.std([2 / 3, 2 / 5], ddof=1))
    assert always["curves"]["frame"] == {"recall": [1], "precision": [0.375]}
    assert max(figures["methods"]["stillness"]["curves"]["frame"]["precision"]) == 1
    assert figures["annotators"] is None
    assert summary_table(figures)[1][0][:2] == ["always", "0.545 ±0.19"]
    assert long_rows(figures)[2][:4] == ["always", "pooled", "half", 0.6667]


def test_annotators_are_scored_against_each_other_as_a_method_is():
    viewings = [replace(video.viewing, annotator=who) for video in GRID for who in "xyz"]
    figures = evaluate(Corpus(GRID, viewings), "both", ["always"]).figures()
    assert summary_table(figures)[1][-1] == [PEOPLE, "1.000", "1.000", "1.000", "1.000"]


def test_the_oracle_finds_the_true_boundaries():
    assert evaluate(corpus_of(*GRID), "recorder", ["paper-oracle"], 10).scores("paper-oracle")["iou_f1"] > 0.9


def test_five_seconds_weigh_less_than_a_minute():
    glimpse = GRID[2].viewing.within(Interval(10_000, 15_000))
    corpus = Corpus(GRID[:3], [GRID[0].viewing, GRID[1].viewing, glimpse])
    always = evaluate(corpus, "video", ["always"]).scores("always")
    assert always["frame_precision"] == pytest.approx((2 * 23.6 + 5) / 125)
    assert always["video_means"]["frame_precision"] == pytest.approx((2 * 23.6 / 60 + 1) / 3)


def test_a_group_is_scored_beside_its_commonest_label():
    viewings = [
        Viewing(video.name, "script", (Mark(*span),), label=label)
        for video in GRID[:2]
        for label, span in {"sit": (0, 30_000), "walk": (30_000, 50_000)}.items()
    ]
    corpus = Corpus(GRID[:2], viewings, Rule(groups=(("sit", "walk"),)))
    evaluation = evaluate(corpus, "video", ["always", "random"])
    figures = evaluation.figures()
    always = figures["methods"]["always"]
    assert (always["accuracy"], always["groups"][0]["trivial"]) == (0.5, 0.5)
    assert (always["segment_f1"], always["errors_in_least_sure_third"]) == pytest.approx((2 / 3, 1 / 3))
    assert label_table(figures)[1][1][:3] == ["walk", "2", "0.000"]
    assert "commonest label has accuracy 0.500. These methods do no better: random." in remarks(figures)[0]
    for found in evaluation.predictions["random"].values():
        assert not found.labels["sit"].marked & found.labels["walk"].marked


def test_a_test_set_may_call_its_one_label_otherwise():
    other = Corpus(GRID[2:], [replace(video.viewing, label="halt") for video in GRID[2:]])
    assert evaluate(corpus_of(*GRID[:2]), other, ["stillness"]).scores("stillness")["frame_f1"] > 0.8
