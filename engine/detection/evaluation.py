"""Comparing methods on videos that they did not train on."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import stdev
from typing import Any

import numpy as np

from engine.detection.corpus import Corpus
from engine.detection.detector import Prediction, Sample
from engine.detection.model import describe, fit, lack_of_labels
from engine.detection.registry import DEFAULT_COMPARISON, DEFAULT_TREES
from engine.detection.seconds import flagged_time
from engine.detection.splits import MAX_FOLDS, Fold, fold_between, folds_for
from engine.errors import InputError
from engine.intervals import Intervals
from engine.labels.agreement import agreement
from engine.marks import Track
from engine.metrics import ONSET_TOLERANCES_MS, compare, mean_scores, onset_curve
from engine.progress import Progress, part_of, silent

log = logging.getLogger(__name__)

CURVE_POINTS = 40


@dataclass(frozen=True)
class Evaluation:
    """`predictions[method][video]` come from the fold that tested the video."""

    split: str
    trees: int
    tested: Corpus
    folds: Sequence[Fold]
    predictions: Mapping[str, Mapping[str, Prediction]]
    notes: Sequence[str]

    def figures(self) -> dict[str, Any]:
        """All that tables and plots need, ready for JSON."""
        ceiling = agreement(self.tested.viewings, self.tested.durations, rule=self.tested.rule).overall.others
        return {
            "split": self.split,
            "trees": self.trees,
            "folds": [{"name": f.name, "train": sorted(f.train), "test": sorted(f.test)} for f in self.folds],
            "methods": {method: self.scores(method) | self._curves(method) for method in self.predictions},
            "annotators": ceiling.as_dict() if ceiling else None,
            "notes": list(self.notes),
        }

    def scores(self, method: str) -> dict[str, Any]:
        """Each figure's mean over the videos, its value in each fold, and the folds' deviation."""
        tracks = self._tracks(method)
        by_video = {video: compare(track, self.tested.truth[video]) for video, track in tracks.items()}
        by_fold = [mean_scores(by_video[video] for video in fold.test).as_dict() for fold in self.folds]
        overall = mean_scores(by_video.values()).as_dict()
        spread = {key: stdev(fold[key] for fold in by_fold) for key in overall} if len(by_fold) > 1 else None
        return {**overall, "spread": spread, "folds": by_fold}

    def _tracks(self, method: str) -> dict[str, Track]:
        return {
            video: Track(prediction.marked, self.tested.truth[video].seen)
            for video, prediction in self.predictions[method].items()
        }

    def _curves(self, method: str) -> dict[str, Any]:
        tracks = self._tracks(method)
        truth = {video: self.tested.truth[video] for video in tracks}
        onset = {
            "tolerance_s": [tolerance_ms / 1000 for tolerance_ms in ONSET_TOLERANCES_MS],
            "f1": [score.f1 for score in onset_curve(tracks, truth)],
        }
        return {"curves": {**precision_recall(self.predictions[method], truth), "onset": onset}}


def evaluate(
    corpus: Corpus,
    split: str | Corpus,
    methods: Sequence[str] = DEFAULT_COMPARISON,
    trees: int = DEFAULT_TREES,
    progress: Progress = silent,
    most_folds: int = MAX_FOLDS,
) -> Evaluation:
    """`split` is one of `registry.SPLITS`, or another corpus to test on."""
    videos = [video for video, _ in corpus.labelled]
    notes = []
    if isinstance(split, Corpus):
        if not (corpus.labelled and split.labelled):
            raise InputError("Both the training and the test videos need labels, and one side has none.")
        folds = [fold_between(videos, [video for video, _ in split.labelled])]
        if shared := len(videos) - len(folds[0].train):
            notes.append(f"Videos that are also among the test videos were kept out of training: {shared}.")
        training = describe(corpus.labelled, methods, part_of(progress, 0, 0.2))
        testing = describe(split.labelled, methods, part_of(progress, 0.2, 0.4))
        tested, split_name = split, "test"
    else:
        folds = folds_for(videos, split, most_folds)
        training = testing = describe(corpus.labelled, methods, part_of(progress, 0, 0.4))
        tested, split_name = corpus, split

    predictions: dict[str, dict[str, Prediction]] = {method: {} for method in training}
    done = []
    for index, fold in enumerate(folds):
        truth = corpus.only(fold.train).truth if fold.train else {}
        samples = {method: _relabelled(described, truth) for method, described in training.items()}
        if lack := lack_of_labels(samples[methods[0]]):
            notes.append(f"{fold.name} could not be tested, for in the videos left to train on {lack}")
            continue
        for step, method in enumerate(samples, index * len(samples)):
            span = (0.4 + 0.6 * at / (len(folds) * len(samples)) for at in (step, step + 1))
            model = fit(method, samples[method], trees, part_of(progress, *span))
            held_out = [sample for sample in testing[method] if sample.footage.name in fold.test]
            predictions[method] |= {sample.footage.name: model.predict(sample) for sample in held_out}
        done.append(fold)
    if not done:
        raise InputError(notes[-1])
    for note in notes:
        log.warning(note)
    return Evaluation(split_name, trees, tested, done, predictions, notes)


def _relabelled(samples: Sequence[Sample], truth: Mapping[str, Track]) -> list[Sample]:
    return [replace(each, truth=truth[each.footage.name]) for each in samples if each.footage.name in truth]


def precision_recall(
    predictions: Mapping[str, Prediction], truth: Mapping[str, Track]
) -> dict[str, dict[str, list[float]]]:
    """The frame and boundary curves, as one threshold on the seconds' scores rises through all videos.

    The videos are laid end to end with an unseen second between them, so that counts are pooled.
    """
    scores = np.concatenate([np.append(prediction.scores, [-1]) for prediction in predictions.values()])
    marked, seen, offset_ms = [], [], 0
    for video, prediction in predictions.items():
        marked += [(offset_ms + start_ms, offset_ms + end_ms) for start_ms, end_ms in truth[video].marked]
        seen += [(offset_ms + start_ms, offset_ms + end_ms) for start_ms, end_ms in truth[video].seen]
        offset_ms += 1000 * (len(prediction.scores) + 1)
    whole = Track(Intervals(marked), Intervals(seen))
    thresholds = np.unique(np.quantile(scores[scores >= 0], np.arange(CURVE_POINTS) / CURVE_POINTS))
    flagged = (flagged_time(scores >= threshold, offset_ms) & whole.seen for threshold in thresholds)
    points = [compare(Track(time, whole.seen), whole) for time in flagged if time]
    return {
        level: {part: [getattr(getattr(p, level), part) for p in points] for part in ("recall", "precision")}
        for level in ("frame", "boundary")
    }
