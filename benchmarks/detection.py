"""The detectors' accuracy and cost, on simulated walks.

`temporal` learns from motion alone here, except where its cost is measured. Filming the corpus takes some
minutes; to keep it between runs, let
LINGER_TEST_CORPUS name the folder of `python -m annotator.demo.corpus FOLDER --minutes 90 --seed 2`.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from annotator.demo.annotators import make_crowd
from annotator.demo.corpus import write_corpus
from annotator.demo.film import film
from annotator.demo.script import SCENARIOS, make_recorder, plan_corpus, plan_walk
from benchmarks.support.detecting import calibration_error, learning_curve, read_labelled, write_long_corpus
from benchmarks.support.harness import LINGER, Figure, command_cost, cpu_seconds
from engine.detection.corpus import Corpus
from engine.detection.evaluation import EvaluationResult, evaluate
from engine.detection.footage import Footage
from engine.detection.model import predict, stream, train
from engine.detection.registry import DEFAULT_TREES
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import score_videos

SEED = 2
TREES = 100
FEW_TREES = 10
PAPERS = ("paper-frame", "paper-interval")


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        corpus = _corpus(Path(os.environ.get("LINGER_TEST_CORPUS") or scratch / "corpus"))
        methods = ["temporal", "context", *PAPERS, "paper-oracle", "stillness", "random", "always"]
        evaluation = evaluate(corpus, "recorder", methods, TREES, pictures=False)
        yield from _accuracy(evaluation)
        yield Figure(
            "`temporal` calibration error, held out", calibration_error(evaluation), beside="ten bins"
        )
        yield from learning_curve("Walks", corpus, "recorder", (3, 12), pictures=False)
        yield _streaming(evaluation)
        yield from _extremes(corpus, scratch)
        yield _training_ratio(corpus)
        yield from _fourteen_hours(corpus, scratch)


def _corpus(folder: Path) -> Corpus:
    if not folder.exists():
        write_corpus(folder, plan_corpus(90, SEED), make_crowd(seed=SEED))
    return read_labelled(folder, "truth.csv")


def _accuracy(evaluation: EvaluationResult) -> Iterator[Figure]:
    scores = {method: evaluation.scores(method) for method in evaluation.predictions}
    for metric, lead in (("frame", 0.08), ("boundary", 0.10)):
        f1 = {method: method_scores[f"{metric}_f1"] for method, method_scores in scores.items()}
        others = ", ".join(f"{method} {value:.3f}" for method, value in f1.items() if method != "temporal")
        yield Figure(
            f"`temporal` {metric} F1 across recorders, 90 simulated minutes",
            f1["temporal"],
            at_least=max(f1["context"] - 0.02, max(f1[method] for method in PAPERS) + lead),
            beside=f"{others}; forests of {TREES} trees",
        )
    yield Figure(
        "`stillness` frame F1", scores["stillness"]["video_means"]["frame_f1"], at_least=0.5, at_most=0.6
    )


def _streaming(evaluation: EvaluationResult) -> Figure:
    corpus, tracks = evaluation.tested, {}
    for fold in evaluation.folds:
        model = train(corpus.only(fold.train).labelled, "context")
        for video, truth in corpus.only(fold.test).labelled:
            times_ms = [event.time_ms for event in stream(model, video.motion())]
            tracks[video.name] = Track(
                Intervals(zip(times_ms[::2], times_ms[1::2], strict=True)), truth[""].seen
            )
    scores = score_videos(tracks, {video: truth[""] for video, truth in corpus.truth.items()})
    return Figure(
        "`--stream` frame F1, held out", scores.frame.f1, beside=f"boundary F1 {scores.boundary.f1:.3f}"
    )


def _extremes(corpus: Corpus, scratch: Path) -> Iterator[Figure]:
    def filmed(scenario: str, duration_s: int, engaged_s: list[float]) -> Footage:
        name = f"{scenario}-{duration_s}"
        walk = plan_walk(name, scenario, make_recorder(name, SEED), duration_s, SEED, engaged_s)
        film(walk, scratch / f"{name}.mp4", (160, 120))
        return Footage.of_file(scratch / f"{name}.mp4")

    model = train(corpus.labelled, pictures=False)
    dull = [filmed(scenario, 180, []) for scenario in SCENARIOS]
    by_model, untrained = (
        sum(predict(each, video).marked.total_ms for video in dull) / sum(video.duration_ms for video in dull)
        for each in (model, None)
    )
    yield Figure(
        "Time that `temporal` marks in 9 minutes without engagement, idle waits included",
        100 * by_model,
        "%",
        at_most=5,
        beside=f"with no model {untrained:.0%}; the paper's methods mark the training share",
    )
    found = predict(model, filmed("museum", 340, [300])).marked
    longest_s = max(interval.length_ms for interval in found) / 1000
    yield Figure("Longest piece found of a 300 s interval", longest_s, "s", at_least=285)


def _training_ratio(corpus: Corpus) -> Figure:
    """The cost of training beside the paper's method, with as many trees as its accuracy was scored with."""
    ours_s = cpu_seconds(lambda: train(corpus.labelled, "context"))
    theirs_s = cpu_seconds(lambda: train(corpus.labelled, "paper-interval", TREES))
    return Figure(
        "Training CPU time, `paper-interval` over `context`, 90 minutes",
        theirs_s / ours_s,
        "x",
        at_least=100,
        beside=f"{ours_s:.1f} s against {theirs_s:.1f} s at {TREES} trees",
    )


def _fourteen_hours(corpus: Corpus, scratch: Path) -> Iterator[Figure]:
    flows = [(video.motion(), truth[""].marked) for video, truth in corpus.labelled]
    os.environ["LINGER_CACHE"] = str(scratch / "cache")
    yield from _costs(write_long_corpus(flows, scratch, 27, 14 * 3600 / 27), scratch)


def _costs(videos: list[Path], folder: Path) -> Iterator[Figure]:
    model = folder / "model"
    training = (*LINGER, "train", "-o", model, folder / "videos.csv")
    for method, most_s in (("temporal", 180), ("context", None)):
        cost = command_cost(*training, folder / "labels.csv", "--method", method)
        yield Figure(
            f"`linger train`, `{method}`, 14 h of stored features", cost.cpu_s, "CPU-s", at_most=most_s
        )
        yield Figure("Its peak memory", cost.peak_mb, "MB", at_most=2048)
        cost = command_cost(*LINGER, "predict", *videos, "--model", model)
        yield Figure(
            f"`linger predict`, `{method}`, 14 h", cost.cpu_s, "CPU-s", beside=f"{cost.peak_mb:.0f} MB"
        )
    cost = command_cost(
        *training, folder / "unrelated.csv", "--method", "paper-interval", "--trees", FEW_TREES
    )
    forests_mb = model.stat().st_size / 2**20 * DEFAULT_TREES / FEW_TREES
    yield Figure(
        "`paper-interval` peak memory, 14 h of labels that cannot be learned",
        (cost.peak_mb + 2 * forests_mb) / 1024,
        "GB",
        at_most=8,
        beside=f"{cost.peak_mb:.0f} MB and {cost.cpu_s:.0f} CPU-s at {FEW_TREES} trees, "
        f"plus twice the {forests_mb:.0f} MB that the forests scale to",
    )
