"""The interface of a method that learns all labels at once. It treats every label as a state."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.detection.detector import LabelPrediction, Layout, Parameters
from engine.detection.familiarity import Impressions
from engine.detection.footage import Footage
from engine.detection.label_set import LabelSet, Truths
from engine.intervals import NO_TIME, Intervals
from engine.progress import Progress, silent

PICTURES = "pictures"
"""Among the cues, the pretrained picture features, for a method that reads them."""

HeldOut = Mapping[str, Intervals]
"""Time that is kept out of training, by video."""


@dataclass(frozen=True)
class Described:
    """One video as one method describes it. When predicting, only an oracle is shown `truth`."""

    footage: Footage
    features: Any
    truth: Truths
    impressions: Impressions
    moves: bool
    """False if nothing in the picture ever does."""

    @property
    def seen(self) -> Intervals:
        return Intervals(part for track in self.truth.values() for part in track.seen)

    def within(self, time: Intervals) -> Described:
        return replace(self, truth={label: track.within(time) for label, track in self.truth.items()})


@dataclass(frozen=True)
class TrainingSet:
    """The training data for one fit. `trees` is the size of any random forest."""

    videos: Sequence[Described]
    labels: LabelSet
    trees: int
    folds: Sequence[HeldOut] = ()
    is_trial: bool = False
    """Whether the model will only be scored. It then need not learn what only a stream uses."""

    def without(self, fold: int) -> TrainingSet:
        held_out = self.folds[fold]
        rest = (video.within(video.seen - held_out.get(video.footage.name, NO_TIME)) for video in self.videos)
        return TrainingSet([video for video in rest if video.seen], self.labels, self.trees, is_trial=True)

    def lack(self, label: str) -> str | None:
        """Why this label cannot be learned, if it cannot."""
        tracks = [video.truth[label] for video in self.videos if label in video.truth]
        if not any(track.seen for track in tracks):
            return "nobody has marked a video yet. Mark some first."
        if not any(track.marked for track in tracks):
            return "no time is marked. Add a video in which something is marked."
        if not any(track.seen - track.marked for track in tracks):
            return "all the time that was seen is marked. Add some in which nothing is marked."
        return None


class Learner(ABC):
    """A method for all labels at once. All that it learns is in the parameters that `fit` returns."""

    @property
    def cues(self) -> tuple[str, ...]:
        """The picture cues that `describe` needs. Those of all chosen methods come from one decoding."""
        return ()

    @abstractmethod
    def layout(self, labels: LabelSet) -> Layout: ...

    @abstractmethod
    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> Any:
        """A video's features. They depend on no label and no other video, so all folds share them."""

    @abstractmethod
    def fit(self, training_set: TrainingSet, progress: Progress) -> Parameters: ...

    @abstractmethod
    def predict(
        self, parameters: Parameters, labels: LabelSet, video: Described
    ) -> dict[str, LabelPrediction]:
        """Predict each label. The marks of a group never overlap."""

    def without(self, parameters: Parameters, training_set: TrainingSet, fold: int) -> Parameters:
        """Parameters like those that `fit` made, but learned without one fold's labels."""
        return self.fit(training_set.without(fold), silent)
