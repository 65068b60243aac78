from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.detection.each_label import exclusive
from engine.detection.label_set import LabelSet
from engine.detection.model import predict, stream, train
from engine.detection.model_file import load_model, save_model
from engine.detection.temporal.decoding import likeliest
from engine.detection.temporal.network import Network
from engine.detection.temporal.states import States, Targets
from engine.errors import InputError
from engine.evidence import runs
from engine.intervals import Intervals, frame_to_ms, ms_to_frame
from engine.marks import Mark, Track
from engine.metrics import compare
from engine.pictures import PICTURE_FPS, PICTURE_WIDTH
from tests.support.flows import Walk, corpus_of, walk

LOOKS = np.random.default_rng(0).standard_normal((4, PICTURE_WIDTH))


@dataclass(frozen=True)
class Bench(Walk):
    """A fixed camera. Something moves left or right, or flicks. A lamp shows only in the pictures."""

    events: int = 6
    place: int = 0

    def frame_rate(self):
        return 25

    @property
    def truth(self):
        random, whole = np.random.default_rng(crc32(self.name.encode())), Intervals([(0, self.duration_ms)])
        spans = {"left": [], "right": [], "flick": [], "lamp": []}
        for start_ms in range(0, 10_000 * self.events, 10_000):
            a, b, c = (start_ms + random.integers([500, 3000, 6000], [1500, 4000, 7000])).tolist()
            first, second = random.permutation(["left", "right"])
            spans[first].append((a, b))
            spans[second].append((b, c))
            for label, length_ms in (("flick", 500), ("lamp", 3000)):
                spans[label].append((at_ms := start_ms + int(random.integers(6000)), at_ms + length_ms))
        return {label: Track(Intervals(stretches), whole) for label, stretches in spans.items()}

    def during(self, label, count, per_second):
        return [self.truth_now[label].marked.holds((n + 0.5) * 1000 / per_second) for n in range(count)]

    def __post_init__(self):
        object.__setattr__(self, "truth_now", self.truth)

    def whole_motion(self, progress=None):
        flow = np.random.default_rng(crc32(self.name.encode())).normal(0, 3e-4, (899, 12, 16, 2))
        flow[self.during("left", 899, 15), 6:, :5] += 0.004
        flow[self.during("right", 899, 15), 6:, 11:] += 0.004
        flow[self.during("flick", 899, 15), :3, 6:10] -= 0.01
        return flow.astype(np.float32)

    def pictures(self, progress=None):
        rows = np.random.default_rng(crc32(self.name.encode())).normal(
            3 * LOOKS[self.place], 1, (180, PICTURE_WIDTH)
        )
        rows[self.during("lamp", 180, PICTURE_FPS)] += 0.5 * LOOKS[3]
        return rows.astype(np.float16)


def bench(name, **fields):
    return Bench(name, name, 60_000, **fields)


def f1(found, truth):
    return compare(found.track(truth.seen), truth).frame.f1


NEW = bench("new")


@pytest.fixture(scope="module")
def model():
    return train([(video, video.truth) for video in map(bench, "abc")], groups=[("left", "right")])


def test_it_learns_from_the_layout_of_motion_and_from_pictures(model):
    found = predict(model, NEW)
    assert {
        label: f1(found.labels[label], NEW.truth[label]) > 0.9 for label in ("left", "right", "lamp")
    } == {
        "left": True,
        "right": True,
        "lamp": True,
    }
    assert not found.labels["left"].marked & found.labels["right"].marked
    assert (found.unfamiliar, model.verdict.warning, model.pictures) == (False, "", True)


def test_events_of_half_a_second_are_found_on_the_videos_own_frames(model):
    edges_ms = np.ravel([mark.interval for mark in predict(model, NEW).labels["flick"].marks]).tolist()
    assert edges_ms == pytest.approx(np.ravel(list(NEW.truth["flick"].marked)), abs=200)
    assert edges_ms == [frame_to_ms(ms_to_frame(edge_ms, 25), 25) for edge_ms in edges_ms]


def test_video_with_none_of_the_labels_gets_no_marks(model):
    assert not any(prediction.marks for prediction in predict(model, bench("idle", events=0)).labels.values())


def test_video_that_looks_or_moves_otherwise_is_flagged(model):
    assert predict(model, bench("elsewhere", place=1)).unfamiliar
    assert predict(train(corpus_of(walk()).labelled, "always"), NEW).unfamiliar


def test_private_time_does_not_reach_its_neighbours(model):
    @dataclass(frozen=True)
    class Tampered(Bench):
        def whole_motion(self, progress=None):
            flow = super().whole_motion()
            flow[299:450] = 0.1
            return flow

        def pictures(self, progress=None):
            rows = super().pictures()
            rows[60:91] = 9
            return rows

    private = Intervals([(20_000, 30_000)])
    one, other = (predict(model, kind("new", "new", 60_000, private=private)) for kind in (Bench, Tampered))
    assert all(
        np.array_equal(prediction.scores, other.labels[label].scores)
        for label, prediction in one.labels.items()
    )


def test_a_saved_model_predicts_alike(model, tmp_path):
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (loaded.labels, loaded.verdict, loaded.summary) == (model.labels, model.verdict, model.summary)
    assert predict(loaded, NEW).labels["flick"].marks == predict(model, NEW).labels["flick"].marks
    with pytest.raises(InputError, match="one label"):
        stream(loaded, [])


def test_without_pictures_it_says_so_and_knows_that_it_cannot_see_the_lamp(caplog):
    videos = [replace(walk(name, [], seconds=60)) for name in "ab"]
    blind = train([(video, {"lamp": bench(video.name).truth["lamp"]}) for video in videos])
    assert "from motion alone" in blind.summary
    assert "Learning from motion alone" in caplog.text
    assert "does not beat the trivial answer" in blind.verdict.warning
    assert predict(blind, walk("new", [])).scores.max() < 0.7
    assert list(stream(blind, walk("new", []).motion()[:0])) == []


def test_the_gradient_is_that_of_the_loss():
    random, states = np.random.default_rng(0), States(LabelSet(("a", "b", "c"), (("a", "b"),)))
    network, gradient = Network(5, states.count), Network(5, states.count)
    network.randomise(random)
    rows = random.standard_normal((40, 2, 5), np.float32)
    shares = states.probabilities(random.standard_normal((80, states.count), np.float32))

    def loss(weights):
        believed = states.probabilities(Network(5, states.count, weights).forward(rows).astype(float))
        of_outcomes = states.by_outcome(shares) * np.log(states.by_outcome(believed))
        return -of_outcomes.sum() - (shares * np.log(believed)).sum() / 2

    steps = []
    logits = network.forward(rows, lambda shape: np.ones(shape, np.float32), steps)
    unsought = np.zeros((80, states.outcomes), bool)
    network.backward(states.gradient(logits, Targets(shares, unsought)), steps, 2, gradient)
    for _ in range(3):
        nudge = 1e-4 * random.standard_normal(len(network.weights))
        measured = (loss(network.weights + nudge) - loss(network.weights - nudge)) / 2
        assert gradient.weights @ nudge == pytest.approx(measured, rel=0.05, abs=2e-4)


def test_a_label_that_nobody_looked_for_is_not_taught_as_absent():
    states, whole = States(LabelSet(("old", "new"), (("old", "new"),))), Intervals([(0, 2000)])
    shares, unsought = states.targets({"old": Track(Intervals([(0, 1000)]), whole)}, 6)
    logits = np.tile(np.float32([0, -9, 2]), (6, 3))  # it believes in the new label throughout
    pushed = states.by_outcome(states.gradient(logits, Targets(shares.astype(np.float32), unsought)))
    assert (pushed[:3, 2] > 1).all()
    assert pushed[3:, 2] == pytest.approx(0, abs=0.01)


@given(st.integers(0, 1000), st.integers(1, 60))
def test_no_run_is_left_shorter_than_the_shortest(seed, frames):
    path = likeliest(np.random.default_rng(seed).random((3, frames)).repeat(2, axis=1), np.array([3, 3, 5]))
    lengths = [
        (stop - first, least) for at, least in enumerate([3, 3, 5]) for first, stop in runs(path == at)
    ]
    assert len(lengths) == 1 or all(length >= least for length, least in lengths)


@given(st.lists(st.lists(st.integers(0, 30), max_size=6, unique=True), min_size=2, max_size=3))
def test_a_groups_marks_are_parted_and_lose_no_time(edges):
    marks = {
        str(label): [
            Mark(a, b, (a * 7 + label) % 5 / 5) for a, b in zip(*[iter(sorted(times))] * 2, strict=False)
        ]
        for label, times in enumerate(edges)
    }
    kept = [mark for label_marks in exclusive(marks).values() for mark in label_marks]
    before = Intervals(mark.interval for label_marks in marks.values() for mark in label_marks)
    assert Intervals(mark.interval for mark in kept) == before
    assert sum(mark.interval.length_ms for mark in kept) == before.total_ms
