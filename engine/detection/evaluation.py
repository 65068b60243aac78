"""Comparing methods on videos that they did not train on."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import stdev
from typing import Any

import numpy as np

from engine.detection.corpus import Corpus
from engine.detection.describing import describe_as_far_as_possible
from engine.detection.detector import LabelPrediction
from engine.detection.label_set import LabelSet, Truths
from engine.detection.learner import Described
from engine.detection.model import VideoPrediction, fit, training_set_of
from engine.detection.registry import DEFAULT_COMPARISON, DEFAULT_TREES
from engine.detection.scoring import SCORE_KEYS, TestedVideo, end_to_end, mean_figures, pooled_scores
from engine.detection.seconds import flagged_time
from engine.detection.splits import MAX_FOLDS, Fold, fold_between, folds_for
from engine.errors import InputError
from engine.labels.merging import merge
from engine.marks import Mark, Point, Track
from engine.metrics import ONSET_TOLERANCES_MS, Scores, compare, compare_each, onset_curve
from engine.progress import Progress, part_of, silent

log = logging.getLogger(__name__)

CURVE_POINTS = 40


@dataclass(frozen=True)
class EvaluationResult:
    """`predictions[method][video]` come from the fold that tested the video."""

    split: str
    trees: int
    pictures: bool
    tested: Corpus
    folds: Sequence[Fold]
    predictions: Mapping[str, Mapping[str, VideoPrediction]]
    notes: Sequence[str]

    def figures(self) -> dict[str, Any]:
        """All that tables and plots need, ready for JSON."""
        return {
            "split": self.split,
            "trees": self.trees,
            "pictures": self.pictures,
            "folds": [{"name": f.name, "train": sorted(f.train), "test": sorted(f.test)} for f in self.folds],
            "methods": {method: self.scores(method) | self._curves(method) for method in self.predictions},
            "annotators": _annotators(self.tested),
            "notes": list(self.notes),
        }

    def scores(self, method: str) -> dict[str, Any]:
        """The pooled figures; those of each fold, and their deviation; and the paper's means over videos."""
        labels, tested = self.tested.labels, self._tested(method)
        overall = pooled_scores(list(tested.values()), labels)
        keys = [key for key in overall if key not in ("labels", "groups")]
        folds = [pooled_scores([tested[video] for video in sorted(fold.test)], labels) for fold in self.folds]
        by_video = map(
            Scores.as_dict, compare_each(each.pair(label) for each, label in _states(tested.values(), labels))
        )
        return overall | {
            "spread": {key: _deviation([fold[key] for fold in folds]) for key in keys}
            if len(folds) > 1
            else None,
            "folds": [{key: fold[key] for key in keys} for fold in folds],
            "video_means": mean_figures(by_video, SCORE_KEYS),
            "unfamiliar_videos": sum(found.unfamiliar for found in self.predictions[method].values()),
        }

    def _tested(self, method: str) -> dict[str, TestedVideo]:
        found = self.predictions[method]
        return {video: TestedVideo(found[video].labels, self.tested.truth[video]) for video in found}

    def _curves(self, method: str) -> dict[str, Any]:
        """Pooled over all videos and all labels that are states."""
        states = _states(self._tested(method).values(), self.tested.labels)
        found, truth = end_to_end([each.pair(label) for each, label in states])
        onset = {
            "tolerance_s": [tolerance_ms / 1000 for tolerance_ms in ONSET_TOLERANCES_MS] if states else [],
            "f1": [score.f1 for score in onset_curve({"": found}, {"": truth})] if states else [],
        }
        scored = [
            (each.predictions[label].scores, each.truth[label])
            for each, label in states
            if label in each.predictions
        ]
        return {"curves": {**precision_recall(scored), "onset": onset}}


def evaluate(
    corpus: Corpus,
    split: str | Corpus,
    methods: Sequence[str] = DEFAULT_COMPARISON,
    trees: int = DEFAULT_TREES,
    progress: Progress = silent,
    most_folds: int = MAX_FOLDS,
    pictures: bool = True,
) -> EvaluationResult:
    """`split` is one of `registry.SPLITS`, or another corpus to test on."""
    videos = [video for video, _ in corpus.labelled]
    notes = []
    if isinstance(split, Corpus):
        if not (corpus.labelled and split.labelled):
            raise InputError("Both the training and the test videos need labels, and one side has none.")
        tested, split_name = _with_same_labels(split, corpus), "test"
        folds = [fold_between(videos, [video for video, _ in tested.labelled])]
        if shared := len(videos) - len(folds[0].train):
            notes.append(f"Videos that are also among the test videos were kept out of training: {shared}.")
        labelled = corpus.labelled + tested.labelled
    else:
        tested, split_name, labelled = corpus, split, corpus.labelled
        folds = folds_for(videos, split, most_folds)
    described = describe_as_far_as_possible(labelled, methods, pictures, part_of(progress, 0, 0.4))

    predictions: dict[str, dict[str, VideoPrediction]] = {method: {} for method in described}
    done, used_pictures = [], False
    for index, fold in enumerate(folds):
        truth = corpus.only(fold.train).truth if fold.train else {}
        try:
            courses = {
                method: training_set_of(
                    _relabelled(descriptions[: len(videos)], truth), corpus.labels, trees
                )[1]
                for method, descriptions in described.items()
            }
        except InputError as error:
            notes.append(f"Fold {index + 1} of {len(folds)} could not be tested. {error}")
            continue
        for step, (method, training_set) in enumerate(courses.items(), index * len(courses)):
            span = (0.4 + 0.6 * at / (len(folds) * len(courses)) for at in (step, step + 1))
            model = fit(method, replace(training_set, is_trial=True), part_of(progress, *span))
            testing = [v for v in described[method][-len(tested.labelled) :] if v.footage.name in fold.test]
            predictions[method] |= {video.footage.name: model.predict(video) for video in testing}
            used_pictures |= model.pictures
        done.append(fold)
    if not done:
        raise InputError(notes[-1])
    for note in notes:
        log.warning(note)
    return EvaluationResult(split_name, trees, used_pictures, tested, done, predictions, notes)


def _with_same_labels(testing: Corpus, training: Corpus) -> Corpus:
    """Where each side has one label, that is the same label, whatever they call it."""
    ours, theirs = training.labels.names, testing.labels.names
    known = {theirs[0]: ours[0]} if len(ours) == len(theirs) == 1 else {name: name for name in ours}
    viewings = [replace(each, label=known[each.label]) for each in testing.viewings if each.label in known]
    if not viewings:
        raise InputError("The test videos have none of the training videos' labels. Name the labels alike.")
    return replace(testing, viewings=viewings, rule=replace(testing.rule, groups=training.rule.groups))


def _relabelled(videos: Sequence[Described], truth: Mapping[str, Truths]) -> list[Described]:
    return [replace(v, truth=truth[v.footage.name]).within(v.seen) for v in videos if v.footage.name in truth]


def _states(tested: Iterable[TestedVideo], labels: LabelSet) -> list[tuple[TestedVideo, str]]:
    return [
        (each, label)
        for each in tested
        for label, track in each.truth.items()
        if track.seen and label not in labels.points
    ]


def _deviation(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return stdev(known) if len(known) > 1 else None


def _annotators(corpus: Corpus) -> dict[str, Any] | None:
    """Each person against the consensus of the others, scored as a method is."""
    tested = []
    for by_label in merge(corpus.viewings, corpus.durations, corpus.rule).values():
        people: dict[str, tuple[dict[str, LabelPrediction], dict[str, Track]]] = {}
        for label, consensus in by_label.items():
            given_tracks, others_tracks = consensus.votes.given.tracks.each, consensus.of_others.each
            for name, given, others in zip(consensus.votes.names, given_tracks, others_tracks, strict=True):
                if others.seen:
                    theirs, truth = people.setdefault(name, ({}, {}))
                    marks = tuple(Mark(*interval) for interval in given.marked)
                    theirs[label] = LabelPrediction(np.zeros(1), marks, tuple(map(Point, given.points_ms)))
                    truth[label] = others
        tested += [TestedVideo(*each) for each in people.values()]
    return pooled_scores(tested, corpus.labels) if tested else None


def precision_recall(scored: Sequence[tuple[np.ndarray, Track]]) -> dict[str, dict[str, list[float]]]:
    """The frame and boundary curves, as one threshold on the seconds' scores rises through all videos."""
    points = []
    if scored:
        everything = np.concatenate([scores for scores, _ in scored])
        for threshold in np.unique(np.quantile(everything, np.arange(CURVE_POINTS) / CURVE_POINTS)):
            found, truth = end_to_end(
                [
                    (Track(flagged_time(scores >= threshold, 1000 * len(scores)), truth.seen), truth)
                    for scores, truth in scored
                ]
            )
            points += [compare(found, truth)] if found.marked else []
    return {
        level: {part: [getattr(getattr(p, level), part) for p in points] for part in ("recall", "precision")}
        for level in ("frame", "boundary")
    }
