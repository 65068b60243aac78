import numpy as np
import pytest

from engine.detection.context import WINDOWS
from engine.detection.ego_motion import Surroundings, ego_signals
from engine.detection.model import predict, train
from engine.detection.paper_interval import level_sets, pyramids
from engine.errors import InputError
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import compare
from tests.support.flows import corpus_of, walk

UNSEEN = walk("unseen", [(5.5, 14.5), (26.3, 41.7)], seconds=60.4)


def scores_of(prediction, video):
    whole = Intervals([(0, video.duration_ms)])
    return compare(Track(prediction.marked, whole), Track(video.viewing.marked, whole))


@pytest.mark.parametrize("method", ["paper-frame", "paper-interval", "stillness"])
def test_a_method_finds_the_halts_of_an_unseen_walk(method):
    prediction = predict(train(corpus_of(walk()).labelled, method, trees=10), UNSEEN)
    assert scores_of(prediction, UNSEEN).frame.f1 > 0.8
    assert prediction.scores.shape == (61,)
    assert all(0 <= mark.score <= 1 for mark in prediction.marks)


def test_context_places_boundaries_within_the_second(context_model):
    marks = predict(context_model, UNSEEN).marks
    assert np.ravel([mark.interval for mark in marks]) == pytest.approx([5500, 14500, 26300, 41700], abs=300)
    assert all(mark.score > 0.7 for mark in marks)


@pytest.mark.parametrize("trained", [True, False])
def test_nothing_is_found_where_nothing_happens(context_model, trained):
    assert predict(context_model if trained else None, walk("dull", [], seconds=120)).marks == ()


def test_with_no_model_stillness_finds_halts():
    assert scores_of(predict(None, UNSEEN), UNSEEN).iou.f1 == 1


def test_context_keeps_five_minutes_whole(context_model):
    (mark,) = predict(context_model, walk("long", [(20, 320)], seconds=340)).marks
    assert mark.interval == pytest.approx((20_000, 320_000), abs=500)


def test_context_reaches_both_ends_of_a_video(context_model):
    first, last = predict(context_model, walk("rapt", [(0, 8), (16, 24.4)], seconds=24.4)).marks
    assert (first.start_ms, last.end_ms) == (0, 24_400)


@pytest.mark.parametrize("trained", [True, False])
def test_a_camera_at_rest_is_not_engaged(context_model, trained):
    assert predict(context_model if trained else None, walk("shelf", [(0, 30)], seconds=30)).marks == ()


@pytest.mark.parametrize("method", ["temporal", "context", "paper-interval"])
def test_unseen_time_is_not_learned_as_disengaged(method):
    mostly_unseen = walk("partial", [(10, 22), (35, 47), (70, 230)], seconds=240)
    truth = Track(Intervals([(10_000, 22_000), (35_000, 47_000)]), Intervals([(0, 60_000)]))
    model = train([(mostly_unseen, {"": truth})], method, trees=10)
    assert model.labelled_ms == 60_000
    assert scores_of(predict(model, UNSEEN), UNSEEN).frame.f1 > 0.8


@pytest.mark.parametrize(("halts_s", "cause"), [([], "no time is"), ([(0, 60)], "all the time")])
def test_labels_of_one_kind_are_refused(halts_s, cause):
    with pytest.raises(InputError, match=cause):
        train(corpus_of(walk(halts_s=halts_s)).labelled)


def test_random_guesses_the_labelled_share_and_repeats_itself():
    model = train(corpus_of(walk()).labelled, "random")
    guess = predict(model, walk("long", seconds=600))
    assert guess.marked.total_ms / 600_000 == pytest.approx(23.6 / 60, abs=0.05)
    assert guess.marks == predict(model, walk("long", seconds=600)).marks


def test_context_sees_no_difference_between_left_and_right():
    flow = np.random.default_rng(0).normal(0, 0.01, (90, 12, 16, 2)).astype(np.float32)
    mirrored = flow[:, :, ::-1] * np.float32([-1, 1])
    a, b = (Surroundings(ego_signals(each)).at(np.arange(90), WINDOWS) for each in (flow, mirrored))
    assert a == pytest.approx(b, abs=1e-4)


def test_proposals_are_the_runs_above_each_decile_and_avoid_unseen_time():
    proposals = level_sets(np.array([0, 0.5, 1, 0.5, 0, np.nan, 1]))
    assert proposals.tolist() == [[0, 5], [1, 4], [2, 3], [6, 7]]


def test_a_pyramid_holds_the_mean_and_variance_of_a_proposal_and_its_neighbours():
    (batch,) = pyramids(np.arange(12.0)[:, None], np.array([[4, 8]]))
    means, variances = batch.reshape(2, 3, 7)
    assert means[1].tolist() == [5.5, 4.5, 6.5, 4, 5, 6, 7]
    assert means[:, 0].tolist() == [1.5, 5.5, 9.5]
    assert variances[1].tolist() == [1.25, 0.25, 0.25, 0, 0, 0, 0]
