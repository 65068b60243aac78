import numpy as np
import pytest

from engine.detection.model import stream, train
from engine.detection.streaming import DELAY_MS
from engine.errors import InputError
from tests.support.flows import corpus_of, walk

FLOW = walk("live", [(6, 14), (22, 30)], seconds=30).motion()


@pytest.fixture(params=["context", "no model"])
def model(request, context_model):
    return context_model if request.param == "context" else None


def heard(model, flow):
    """Each event, with how many milliseconds of video had been read when it came."""
    read = []
    grids = (read.append(grid) or grid for grid in flow)
    return [(event, 1000 * (len(read) + 1) / 15) for event in stream(model, grids)]


def test_onsets_and_ends_come_in_turn_within_the_stated_delay(model):
    events = heard(model, FLOW)
    assert [event.kind for event, _ in events] == ["onset", "end", "onset", "end"]
    assert [event.time_ms for event, _ in events] == pytest.approx([6000, 14_000, 22_000, 30_000], abs=700)
    assert events[-1][0].time_ms == 30_000
    assert all(read_ms - event.time_ms <= DELAY_MS for event, read_ms in events)


@pytest.mark.parametrize("cut_s", [8.6, 16.6])
def test_later_frames_cannot_change_earlier_output(model, cut_s):
    altered = FLOW.copy()
    later = altered[int(15 * cut_s) :]
    later[:] = np.random.default_rng(0).normal(0, 0.05, later.shape)
    before, after = (
        [event for event in stream(model, flow) if event.time_ms <= 1000 * cut_s - DELAY_MS]
        for flow in (FLOW, altered)
    )
    assert before
    assert before == after


def test_a_camera_at_rest_gives_no_onset(model):
    assert list(stream(model, walk("shelf", [(0, 10)], seconds=10).motion())) == []


def test_a_stream_shorter_than_the_delay_is_still_judged():
    drift = np.full((14, 12, 16, 2), [0.002, 0])
    assert [(event.kind, event.time_ms) for event in stream(None, drift)] == [
        ("onset", 0),
        ("end", 1000),
    ]
    assert list(stream(None, [])) == []


def test_a_method_that_needs_the_whole_video_says_so():
    with pytest.raises(InputError, match="--method context"):
        stream(train(corpus_of(walk()).labelled, "stillness"), FLOW)
