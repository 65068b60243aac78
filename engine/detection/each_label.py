"""A detector of one label, trained and run for each label in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.detection.detector import Detector, LabelPrediction, Layout, Parameters, Sample
from engine.detection.footage import Footage
from engine.detection.label_set import LabelSet
from engine.detection.learner import Described, Learner, TrainingSet
from engine.detection.seconds import second_labels
from engine.intervals import NO_TIME
from engine.marks import Mark, Track
from engine.progress import Progress, part_of

TRIAL_TREES = 100
"""Forests that only serve to estimate a model's quality are this small. More trees barely change it."""
UNSEEN = Track(NO_TIME, NO_TIME)


class EachLabel(Learner):
    """The parameter `share` of the third label is called `2.share`."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._for_trials: Detector = getattr(detector, "for_trials", detector)

    @property
    def cues(self) -> tuple[str, ...]:
        return self._detector.cues

    def layout(self, labels: LabelSet) -> Layout:
        parts = self._detector.layout.items()
        return {f"{index}.{name}": shape for index in range(len(labels.names)) for name, shape in parts}

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        return self._detector.describe(footage, flow, cues)

    def fit(self, training_set: TrainingSet, progress: Progress) -> Parameters:
        parameters: Parameters = {}
        detector = self._for_trials if training_set.is_trial else self._detector
        count = len(training_set.labels.names)
        for index, label in enumerate(training_set.labels.names):
            samples = (sample_of(video, label) for video in training_set.videos)
            seen = [sample for sample in samples if second_labels(sample)[0].any()]
            if seen and not training_set.lack(label):
                step = part_of(progress, index / count, (index + 1) / count)
                learned = detector.fit(seen, training_set.trees, step)
                parameters |= {f"{index}.{name}": value for name, value in learned.items()}
        return parameters

    def without(self, parameters: Parameters, training_set: TrainingSet, fold: int) -> Parameters:
        return super().without(
            parameters, replace(training_set, trees=min(training_set.trees, TRIAL_TREES)), fold
        )

    def predict(
        self, parameters: Parameters, labels: LabelSet, video: Described
    ) -> dict[str, LabelPrediction]:
        found = {}
        for index, label in enumerate(labels.names):
            try:
                label_parameters = {name: parameters[f"{index}.{name}"] for name in self._for_trials.layout}
            except KeyError:  # a fold can lack a label
                found[label] = LabelPrediction.nothing(video.footage)
            else:
                found[label] = self._detector.predict(label_parameters, sample_of(video, label))
        for group in labels.groups:
            for label, marks in exclusive({label: found[label].marks for label in group}).items():
                found[label] = replace(found[label], marks=marks)
        return found


def sample_of(video: Described, label: str) -> Sample:
    return Sample(video.footage, video.features, video.truth.get(label, UNSEEN), video.moves)


def exclusive(by_label: Mapping[str, Sequence[Mark]]) -> dict[str, tuple[Mark, ...]]:
    """Where marks overlap, the one with the higher score keeps the time."""
    ranked = sorted(
        ((mark, label) for label in by_label for mark in by_label[label]), key=lambda pair: pair[0].score or 0
    )
    edges_ms = np.unique([edge_ms for mark, _ in ranked for edge_ms in mark.interval]).tolist()
    owners = np.full(len(edges_ms), -1)  # of the time from each edge to the next
    for rank, (mark, _) in enumerate(ranked):
        owners[slice(*np.searchsorted(edges_ms, mark.interval))] = rank
    kept: dict[str, list[Mark]] = {label: [] for label in by_label}
    changes = np.flatnonzero(np.diff(owners, prepend=-1))
    for first, stop in pairwise(changes):
        if owners[first] >= 0:
            mark, label = ranked[owners[first]]
            kept[label].append(Mark(edges_ms[first], edges_ms[stop], mark.score))
    return {label: tuple(marks) for label, marks in kept.items()}
