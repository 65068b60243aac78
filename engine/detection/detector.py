"""What a detector of one label is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from engine.detection.trees import Trees
from engine.intervals import Intervals
from engine.marks import Mark, Point, Track
from engine.progress import Progress

if TYPE_CHECKING:  # it loads the decoders, which the web process does without
    from engine.detection.footage import Footage

Parameters = dict[str, Any]
"""What a detector has learned, by name: numbers, arrays of numbers and `Trees`."""

Layout = Mapping[str, tuple[int, ...] | type[Trees]]
"""Each parameter's shape, or `Trees`. A model file that differs from it is refused."""


@dataclass(frozen=True)
class Sample:
    """One video as one detector describes it. When predicting, only an oracle is shown `truth`."""

    footage: Footage
    features: np.ndarray
    truth: Track
    moves: bool = True
    """False if nothing in the picture ever does."""


@dataclass(frozen=True)
class LabelPrediction:
    """`scores[s]`, from 0 to 1, is for the second that starts at s. Every mark has a score too."""

    scores: np.ndarray
    marks: tuple[Mark, ...]
    points: tuple[Point, ...] = ()

    @classmethod
    def nothing(cls, footage: Footage) -> LabelPrediction:
        return cls(np.zeros(footage.seconds), ())

    @property
    def marked(self) -> Intervals:
        return Intervals(mark.interval for mark in self.marks)

    def track(self, seen: Intervals) -> Track:
        return Track(self.marked, seen, tuple(point.time_ms for point in self.points))


class Detector(Protocol):
    """A method for one label. All that it learns is in the parameters that `fit` returns.

    If `predict` needs only some of those, `for_trials` may hold a detector that learns no others. It
    then trains the models that are only scored, and never saved.
    """

    @property
    def layout(self) -> Layout: ...

    @property
    def cues(self) -> tuple[str, ...]:
        """The picture cues that `describe` needs. Those of all chosen methods come from one decoding."""

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        """A video's features. They depend on no label and no other video, so all folds share them."""

    def fit(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        """Learn from the seen time of the samples. `trees` is the size of any random forest."""

    def predict(self, parameters: Parameters, sample: Sample) -> LabelPrediction: ...
