"""Training and predicting, alike for every method.

model = train(Corpus(videos, viewings).labelled)
marks = predict(model, other_footage).labels["walking"].marks
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from engine.detection import context, stillness, streaming
from engine.detection.describing import Labelled, describe, describe_as_far_as_possible, motion_of
from engine.detection.detector import LabelPrediction, Parameters
from engine.detection.familiarity import Experience
from engine.detection.footage import Footage
from engine.detection.holding_out import training_folds
from engine.detection.label_set import MAX_LABELS, LabelSet, points_in
from engine.detection.learner import Described, TrainingSet
from engine.detection.registry import DEFAULT_METHOD, DEFAULT_TREES, METHODS, learner_named
from engine.detection.rest import once_moved
from engine.detection.scoring import TestedVideo, pooled_scores
from engine.detection.seconds import inside, middles_ms
from engine.detection.verdict import Verdict, results_in
from engine.errors import InputError
from engine.intervals import Intervals, frame_to_ms, ms_to_frame
from engine.labels.labelling import Labelling
from engine.marks import Group, Mark, Point
from engine.progress import Progress, part_of, silent


@dataclass(frozen=True)
class VideoPrediction:
    """What a model finds in one video. `marks`, `marked` and `scores` are those of its only label."""

    labels: Mapping[str, LabelPrediction]
    unfamiliar: bool = False
    """Whether the video is unlike all that the model trained on."""

    @property
    def marks(self) -> tuple[Mark, ...]:
        return self._only.marks

    @property
    def marked(self) -> Intervals:
        return self._only.marked

    @property
    def scores(self) -> np.ndarray:
        return self._only.scores

    @property
    def _only(self) -> LabelPrediction:
        if len(self.labels) > 1:
            raise InputError(
                f"The model knows several labels. Take one from `labels`: {', '.join(self.labels)}."
            )
        return next(iter(self.labels.values()))


@dataclass(frozen=True)
class Model:
    """A method and what it learned. It knows its training videos only by their fingerprints.

    Models from Linger 0.1.0 have no verdict and no experience.
    """

    method: str
    parameters: Parameters
    fingerprints: tuple[str, ...]
    labelled_ms: int
    labels: LabelSet = field(default_factory=LabelSet)
    pictures: bool = False
    verdict: Verdict | None = None
    experience: Experience | None = None

    @property
    def summary(self) -> str:
        videos = f"{len(self.fingerprints)} video{'s' * (len(self.fingerprints) != 1)}"
        reads = " from motion and pictures" if self.pictures else " from motion alone"
        method = self.method + reads * METHODS[self.method].reads_pictures
        return f"{method}, trained on {self.labelled_ms / 60_000:.1f} labelled minutes of {videos}"

    def renamed(self, new: Mapping[str, str]) -> Model:
        verdict = self.verdict.renamed(new) if self.verdict else None
        return replace(self, labels=self.labels.renamed(new), verdict=verdict)

    def predict(self, video: Described) -> VideoPrediction:
        shown = replace(
            video, truth=self.labels.as_states(video.truth) if METHODS[self.method].oracle else {}
        )
        found = learner_named(self.method).predict(self.parameters, self.labels, shown)
        fps = video.footage.frame_rate()
        return VideoPrediction(
            {
                name: _finished(found[name], name in self.labels.points, video.footage, fps)
                for name in self.labels.names
            },
            bool(self.experience and self.experience.is_unfamiliar(video.impressions)),
        )


@dataclass(frozen=True)
class Training:
    """The result of training.

    `held_out` has each video's predictions by a model that did not see its labels.
    """

    model: Model
    held_out: Mapping[str, VideoPrediction]
    left_out: tuple[str, ...]
    """The labels that could not be learned, as they mark no time or all of it."""


def train(
    corpus: Sequence[Labelled],
    method: str = DEFAULT_METHOD,
    trees: int = DEFAULT_TREES,
    progress: Progress = silent,
    *,
    groups: Iterable[Group] = (),
    pictures: bool = True,
) -> Model:
    return train_and_try(corpus, method, trees, progress, groups, pictures).model


def train_and_try(
    corpus: Sequence[Labelled],
    method: str,
    trees: int,
    progress: Progress,
    groups: Iterable[Group],
    pictures: bool,
) -> Training:
    videos = describe_as_far_as_possible(corpus, [method], pictures, part_of(progress, 0, 0.6))[method]
    labels = LabelSet.of([video.truth for video in videos], groups)
    split, training_set = training_set_of(videos, labels, trees)
    model, learner = fit(method, training_set, part_of(progress, 0.6, 0.9)), learner_named(method)
    tested, held_out = [], {}
    for index, fold in enumerate(training_set.folds):
        blind = replace(model, parameters=learner.without(model.parameters, training_set, index))
        for video in videos:
            if time := fold.get(video.footage.name):
                found = blind.predict(video)
                tested.append(TestedVideo(found.labels, video.within(time).truth))
                if time == video.seen:
                    held_out[video.footage.name] = _completed(found, model, video)
        progress(0.9 + 0.1 * (index + 1) / len(training_set.folds))
    model = replace(model, verdict=Verdict(split, results_in(pooled_scores(tested, model.labels))))
    return Training(model, held_out, tuple(name for name in labels.names if name not in model.labels.names))


def _completed(blind: VideoPrediction, model: Model, video: Described) -> VideoPrediction:
    """Use the full model's predictions where nobody marked. They are better there, and just as unbiased."""
    unseen = Intervals([(0, video.footage.duration_ms)]) - video.footage.private - video.seen
    if not unseen.at_least(1000):
        return blind
    whole, labels = model.predict(video), {}
    is_seen = inside(video.seen, middles_ms(video.footage.duration_ms))
    for name, prediction in blind.labels.items():
        rest = whole.labels[name]
        both = Labelling(unseen, rest.marks, rest.points).under(
            Labelling(unseen | video.seen, prediction.marks, prediction.points).within(video.seen)
        )
        labels[name] = LabelPrediction(
            np.where(is_seen, prediction.scores, rest.scores), both.marks, both.points
        )
    return replace(blind, labels=labels)


def training_set_of(videos: Sequence[Described], labels: LabelSet, trees: int) -> tuple[str, TrainingSet]:
    """The kind of split that the folds use, and the training data for the labels that can be learned."""
    videos = [replace(video, truth=labels.as_states(video.truth)) for video in videos if video.seen]
    training_set = TrainingSet(videos, labels, trees)
    learnable = [name for name in labels.names if not training_set.lack(name)]
    if not learnable:
        raise InputError(f"There is nothing to learn from: {training_set.lack(next(iter(labels.names), ''))}")
    if len(learnable) > MAX_LABELS:
        raise InputError(
            f"A model can learn up to {MAX_LABELS} labels, and these are {len(learnable)}. Pick some."
        )
    split, folds = training_folds(videos)
    return split, TrainingSet(videos, labels.only(learnable), trees, folds)


def fit(method: str, training_set: TrainingSet, progress: Progress = silent) -> Model:
    return Model(
        method,
        learner_named(method).fit(training_set, progress),
        tuple(video.footage.fingerprint() for video in training_set.videos),
        sum(video.seen.total_ms for video in training_set.videos),
        training_set.labels,
        pictures=METHODS[method].reads_pictures and len(training_set.videos[0].impressions.pictures) > 0,
        experience=Experience.of([video.impressions for video in training_set.videos]),
    )


def predict(model: Model | None, footage: Footage, progress: Progress = silent) -> VideoPrediction:
    """Predict a video's labels. With no model, mark where the camera is still."""
    if model is None:
        return VideoPrediction({"": stillness.predict_untrained(footage, motion_of(footage, progress))})
    (video,) = describe([(footage, {})], [model.method], model.pictures, progress)[model.method]
    return model.predict(video)


def stream(model: Model | None, grids: Iterable[np.ndarray]) -> Iterator[streaming.StreamEvent]:
    """Onsets and ends, each as soon as the flow grids that decide it have arrived."""
    if model is None:
        return streaming.events(once_moved(stillness.stream_untrained, grids))
    if len(model.labels.names) > 1:
        raise InputError("Only a model of one label can stream. Train one with --label.")
    if streaming.TREES not in model.parameters:
        raise InputError(
            f"A {model.method} model ranks the seconds of a whole video, so it cannot stream. "
            "Train one with the default method, or with --method context."
        )
    return streaming.events(
        once_moved(partial(context.stream_scores, model.parameters[streaming.TREES]), grids)
    )


def _finished(found: LabelPrediction, as_points: bool, footage: Footage, fps: float) -> LabelPrediction:
    """Move every boundary onto one of the video's frames."""

    def on_frame(time_ms: int) -> int:
        nearest_ms = frame_to_ms(ms_to_frame(time_ms, fps), fps)
        return min(nearest_ms, footage.duration_ms) if time_ms < footage.duration_ms else time_ms

    if as_points:
        times = ((on_frame(ms), mark.score) for mark in found.marks for ms in points_in(mark.interval))
        return LabelPrediction(
            found.scores, (), tuple(Point(*each) for each in times if each[0] < footage.duration_ms)
        )
    marks = (Mark(on_frame(mark.start_ms), on_frame(mark.end_ms), mark.score) for mark in found.marks)
    return LabelPrediction(found.scores, tuple(mark for mark in marks if mark.interval.length_ms))
