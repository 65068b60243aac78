"""Checking on real, labelled video. The true labels stand in for the person, who is thus never wrong.

LINGER_REAL_VIDEO names the sets, as for `real_video`.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.real_video import SETS, exclusive_corpus
from benchmarks.support.harness import Figure
from engine.checking import planning
from engine.checking.coverage import Coverage
from engine.checking.estimate import BlindStretch, estimate, fair_sample, wrong_time
from engine.detection.corpus import Corpus
from engine.detection.describing import describe
from engine.detection.evaluation import EvaluationResult, evaluate
from engine.detection.label_set import LabelSet
from engine.detection.learner import Described
from engine.detection.model import VideoPrediction, fit, training_set_of
from engine.detection.registry import DEFAULT_METHOD, DEFAULT_TREES
from engine.intervals import NO_TIME, Interval, Intervals
from engine.marks import Role, Track

DRAWS = 200
SAMPLE_SIZES = (10, 30)


def run() -> Iterator[Figure]:
    if not (root := os.environ.get("LINGER_REAL_VIDEO")):
        yield Figure.lacking("Checking on real video", "LINGER_REAL_VIDEO")
        return
    for name, (split, *_) in SETS.items():
        corpus = exclusive_corpus(Path(root, name))
        yield least_sure_third(name, evaluate(corpus, split, [DEFAULT_METHOD]))
        yield from from_no_labels(name, corpus, 0.9 if name == "knot" else None)


def wrong(found: VideoPrediction, truth: Mapping[str, Track], time: Intervals) -> Intervals:
    nothing = Track(NO_TIME, time)
    tracks = {label: prediction.track(time) for label, prediction in found.labels.items()}
    return Intervals(
        part for label, true in truth.items() for part in wrong_time(tracks.get(label, nothing), true, time)
    )


def seen(truth: Mapping[str, Track]) -> Intervals:
    return Intervals(part for track in truth.values() for part in track.seen)


def doubt_of(found: VideoPrediction, labels: LabelSet) -> np.ndarray:
    return planning.doubts(
        {label: prediction.scores for label, prediction in found.labels.items()}, labels.choices
    )


def least_sure_third(name: str, evaluation: EvaluationResult) -> Figure:
    """In the order of the Check page's queue, with each video predicted by a model that never saw it."""
    corpus, found = evaluation.tested, evaluation.predictions[DEFAULT_METHOD]
    videos = [(found[video.name], truth) for video, truth in corpus.labelled]
    errors = [wrong(found, truth, seen(truth)) for found, truth in videos]
    candidates = [(n, doubt_of(found, corpus.labels), seen(truth)) for n, (found, truth) in enumerate(videos)]
    queue = planning.most_doubtful(candidates, count=100_000)
    shown_ms = np.cumsum([time.total_ms for _, time in queue])
    caught_ms = np.cumsum([(time & errors[n]).total_ms for n, time in queue])
    third_ms = sum(time.total_ms for _, _, time in candidates) / 3
    share = np.interp(third_ms, shown_ms, caught_ms) / sum(error.total_ms for error in errors)
    return Figure(f"{name}: errors in the first third of the queue", share, at_least=0.65)


class Session:
    """One person at the Check page, who waits for each new model."""

    def __init__(self, videos: Sequence[Described], labels: LabelSet, at_random: bool) -> None:
        self.videos, self.labels, self.at_random = videos, labels, at_random
        self.covered = [Coverage(number, video.seen) for number, video in enumerate(videos)]
        self.total_ms = sum(video.seen.total_ms for video in videos)
        self.found: list[VideoPrediction] = []
        self.shown = dict.fromkeys((Role.STARTER, Role.CHECKED, Role.BLIND), 0)
        self.watched_ms = self.trained_ms = 0

    def check(self, share: float) -> None:
        """Check stretches until this much has been watched. Context counts each time that it plays."""
        while True:
            for pick in self._queue():
                video = self.videos[pick.video]
                around = Interval(
                    pick.stretch[0] - planning.CONTEXT_MS, pick.stretch[1] + planning.CONTEXT_MS
                )
                watched_ms = around.overlap_ms(Interval(0, video.footage.duration_ms)) if pick.role else 0
                if self.watched_ms + watched_ms > share * self.total_ms:
                    return
                self.watched_ms += watched_ms
                self._answer(pick)
                if planning.is_time_to_train(self._labelled_ms, self.trained_ms):
                    self._train()
                    break

    @property
    def _labelled_ms(self) -> int:
        return self.total_ms - sum(coverage.unlabelled.total_ms for coverage in self.covered)

    def _queue(self) -> list[planning.Pick]:
        if not self.found:
            return planning.starters(self.covered, {}, 100)
        doubts = [doubt_of(found, self.labels) for found in self.found]
        if self.at_random:  # the queue's own rule then cuts stretches of much the same lengths
            random = np.random.default_rng(self.watched_ms)
            doubts = [random.random(len(doubt)).repeat(6)[: len(doubt)] for doubt in doubts]
        return planning.plan(self.covered, enumerate(doubts), {}, self.shown, 100)

    def _answer(self, pick: planning.Pick) -> None:
        coverage, time = self.covered[pick.video], Intervals([pick.stretch])
        if pick.role is None:
            self.covered[pick.video] = replace(coverage, passed=coverage.passed | time)
            return
        self.shown[pick.role] += 1
        if pick.role == Role.BLIND:
            self.covered[pick.video] = replace(coverage, blind=coverage.blind | time)
        else:
            self.covered[pick.video] = replace(coverage, unlabelled=coverage.unlabelled - time)

    def _train(self) -> None:
        pairs = zip(self.videos, self.covered, strict=True)
        taught = [video.within(video.seen - coverage.unlabelled) for video, coverage in pairs]
        model = fit(DEFAULT_METHOD, training_set_of(taught, self.labels, DEFAULT_TREES)[1])
        self.found, self.trained_ms = list(map(model.predict, self.videos)), self._labelled_ms

    def wrong_ms(self, times: Sequence[Intervals]) -> int:
        return sum(
            wrong(found, video.truth, time).total_ms
            for found, video, time in zip(self.found, self.videos, times, strict=True)
        )

    @property
    def final_accuracy(self) -> float:
        return 1 - self.wrong_ms([coverage.remainder for coverage in self.covered]) / self.total_ms

    def interval_and_truth(self, covered: Sequence[Coverage]) -> tuple[float, float, float]:
        tracks = [
            {label: prediction.track(NO_TIME) for label, prediction in found.labels.items()}
            for found in self.found
        ]
        place = {coverage.number: index for index, coverage in enumerate(covered)}
        sample = [
            BlindStretch(time, self.videos[place[number]].truth, tracks[place[number]])
            for number, time in fair_sample(covered)
        ]
        remainder = [coverage.remainder for coverage in covered]
        remainder_ms = sum(time.total_ms for time in remainder)
        true = 1 - self.wrong_ms(remainder) / remainder_ms
        found = estimate(sample, self.labels.names, remainder_ms)
        return (found.overall.low, found.overall.high, true) if found else (0, 1, true)

    def redrawn(self, draw: int, stretches: int) -> list[Coverage]:
        """The same unchecked time and model, with other lots, and so with other blind stretches."""
        fresh = [
            Coverage(1000 * (draw + 1) + coverage.number, coverage.unlabelled - coverage.passed)
            for coverage in self.covered
        ]
        lots = sorted(
            (lot, coverage.number, time)
            for coverage in fresh
            for lot, time in coverage.by_lot(coverage.unlabelled)
        )
        drawn = [(number, part) for _, number, time in lots[:stretches] for part in time]
        return [
            replace(coverage, blind=Intervals(part for number, part in drawn if number == coverage.number))
            for coverage in fresh
        ]


def from_no_labels(name: str, corpus: Corpus, target: float | None) -> Iterator[Figure]:
    videos = describe(corpus.labelled, [DEFAULT_METHOD], pictures=True)[DEFAULT_METHOD]
    ours, random = (Session(videos, corpus.labels, at_random) for at_random in (False, True))
    for share in (0.25, 0.5):
        ours.check(share)
        random.check(share)
        title, beside = f"{name}: with {share:.0%} watched", f"random stretches {random.final_accuracy:.3f}"
        least = max(target, random.final_accuracy) if target and share == 0.5 else None
        yield Figure(
            f"{title}, accuracy of the final layer", ours.final_accuracy, at_least=least, beside=beside
        )
        low, high, true = ours.interval_and_truth(ours.covered)
        yield Figure(f"{title}, accuracy of the remainder", true, beside=f"estimated {low:.3f} to {high:.3f}")
    for stretches in SAMPLE_SIZES:
        low, high, true = np.array(
            [ours.interval_and_truth(ours.redrawn(n, stretches)) for n in range(DRAWS)]
        ).T
        yield Figure(
            f"{name}: intervals from {stretches} blind stretches that hold the truth",
            np.mean((low <= true) & (true <= high)),
            at_least=0.9,
            beside=f"{DRAWS} draws, {np.mean(high - low):.3f} wide",
        )
