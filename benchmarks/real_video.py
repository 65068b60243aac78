"""The default detector on real, labelled video that it did not train on.

LINGER_REAL_VIDEO names a folder with the sets `gtea` and `knot`, each with its videos, videos.csv and
labels.csv. The design and its constants were chosen with both in view.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.support.detecting import calibration_error, learning_curve, read_labelled
from benchmarks.support.harness import Figure, cpu_seconds
from engine.detection.corpus import Corpus
from engine.detection.evaluation import EvaluationResult, evaluate
from engine.detection.model import predict, train
from engine.labels.rule import Rule

SETS = {"gtea": ("video", 0.68, 0.62), "knot": ("recorder", 0.82, 0.80)}
"""What is left out in turn, and the targets for accuracy and segment F1."""
MINUTES = (1, 3, 6, 12)


def run() -> Iterator[Figure]:
    if not (root := os.environ.get("LINGER_REAL_VIDEO")):
        yield Figure.lacking("Accuracy on real video", "LINGER_REAL_VIDEO")
        return
    corpora = {name: exclusive_corpus(Path(root, name)) for name in SETS}
    for name, (split, *targets) in SETS.items():
        corpus = corpora[name]
        evaluation = evaluate(corpus, split, ["temporal"])
        yield from _accuracy(name, evaluation, *targets)
        yield Figure(f"{name}: calibration error", calibration_error(evaluation), beside="ten bins")
        yield _absent_labels(name, evaluation)
        yield from learning_curve(name, corpus, split, MINUTES)
    yield from _whole_set(corpora["knot"], corpora["gtea"])


def exclusive_corpus(folder: Path) -> Corpus:
    corpus = read_labelled(folder, "labels.csv")
    return replace(corpus, rule=Rule(groups=(corpus.labels.names,)))


def _accuracy(
    name: str, evaluation: EvaluationResult, accuracy: float, segment_f1: float
) -> Iterator[Figure]:
    scores = evaluation.scores("temporal")
    beside = f"the commonest label {scores['groups'][0]['trivial']:.3f}; pictures: {evaluation.pictures}"
    yield Figure(f"{name}: accuracy", scores["accuracy"], at_least=accuracy, beside=beside)
    yield Figure(f"{name}: segment F1", scores["segment_f1"], at_least=segment_f1)
    always = np.mean([label_scores["trivial"] for label_scores in scores["labels"].values()])
    yield Figure(f"{name}: frame F1, mean over labels", scores["frame_f1"], beside=f"`always` {always:.3f}")
    yield Figure(f"{name}: errors in the least sure third", scores["errors_in_least_sure_third"])
    yield Figure(f"{name}: held-out videos flagged as unfamiliar", scores["unfamiliar_videos"], at_most=0)


def _absent_labels(name: str, evaluation: EvaluationResult) -> Figure:
    pairs = [
        (prediction.marked & truth.seen, truth.seen)
        for video, found in evaluation.predictions["temporal"].items()
        for label, prediction in found.labels.items()
        if not (truth := evaluation.tested.truth[video][label]).marked
    ]
    share = sum(marked.total_ms for marked, _ in pairs) / sum(seen.total_ms for _, seen in pairs)
    return Figure(f"{name}: time given to a label that a video lacks", 100 * share, "%", at_most=5)


def _whole_set(corpus: Corpus, other: Corpus) -> Iterator[Figure]:
    models = []
    cpu_s = cpu_seconds(lambda: models.append(train(corpus.labelled, groups=corpus.rule.groups)))
    yield Figure("knot: training on all of it, with features stored", cpu_s, "CPU-s", at_most=20)
    flagged = sum(predict(models[0], video).unfamiliar for video in other.videos)
    yield Figure("gtea's videos that knot's model flags", flagged, at_least=len(other.videos))
