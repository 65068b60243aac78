from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.marks import Mark
from engine.ranking import count_matches, mean_average_precision

spans = st.tuples(st.integers(0, 8), st.integers(1, 12)).map(lambda pair: (pair[0], sum(pair)))
by_video = st.fixed_dictionaries({video: st.lists(spans, max_size=5) for video in "ab"})


def iou(a, b):
    a, b = set(range(a.start_ms, a.end_ms)), set(range(b.start_ms, b.end_ms))
    return Fraction(len(a & b), len(a | b))


def by_definition(predicted, truth, threshold):
    """Exact fractions, every pair compared, and the area added up step by step of recall."""
    free = {video: sorted(marks, key=lambda mark: mark.start_ms) for video, marks in truth.items()}
    ranked = sorted(((m.score, video, m) for video, marks in predicted.items() for m in marks), reverse=True)
    count, found, curve = sum(map(len, truth.values())), 0, []
    for rank, (_, video, mark) in enumerate(ranked, 1):
        best = max(free[video], key=lambda true_mark: iou(mark, true_mark), default=None)
        if best and iou(mark, best) >= threshold:
            free[video].remove(best)
            found += 1
        curve.append((found, Fraction(found, rank)))
    levels = range(1, count + 1)
    return (
        sum(max((precision for n, precision in curve if n >= level), default=0) for level in levels) / count
    )


@given(by_video, by_video.filter(lambda videos: any(videos.values())), st.permutations(range(10)))
def test_map_is_that_of_the_published_definition(predicted, truth, scores):
    scores = iter(scores)
    predicted = {video: [Mark(*span, next(scores)) for span in spans] for video, spans in predicted.items()}
    truth = {video: [Mark(*span) for span in spans] for video, spans in truth.items()}
    expected = sum(by_definition(predicted, truth, Fraction(n, 100)) for n in range(50, 100, 5)) / 10
    assert mean_average_precision(predicted, truth) == pytest.approx(float(expected))


def test_a_miss_above_a_hit_halves_its_precision():
    predicted = {"a": [Mark(50, 60, 0.9), Mark(0, 10, 0.5)], "not in the truth": [Mark(0, 10, 1.0)]}
    assert mean_average_precision(predicted, {"a": [Mark(0, 10)]}) == 0.5


def test_there_is_no_map_without_scores_or_without_truth():
    assert mean_average_precision({"a": [Mark(0, 10)]}, {"a": [Mark(0, 10)]}) is None
    assert mean_average_precision({"a": [Mark(0, 10, 1.0)]}, {"a": []}) is None


@given(st.lists(spans, max_size=4), st.lists(spans, min_size=4, max_size=4))
def test_instances_are_matched_as_well_as_any_pairing_would(predicted, truth):
    predicted, truth = ([Mark(*span) for span in side] for side in (predicted, truth))
    pairings = (zip(predicted, order, strict=False) for order in permutations(truth))
    assert count_matches(predicted, truth) == max(
        sum(2 * iou(*pair) >= 1 for pair in pairing) for pairing in pairings
    )
