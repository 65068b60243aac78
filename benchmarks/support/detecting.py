"""What the benchmarks of detectors on real and on simulated video share."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.support.harness import Figure
from engine.detection.corpus import Corpus
from engine.detection.describing import Labelled, describe
from engine.detection.evaluation import EvaluationResult
from engine.detection.footage import Footage
from engine.detection.model import train
from engine.detection.scoring import TestedVideo, pooled_scores
from engine.detection.seconds import inside, middles_ms
from engine.detection.splits import folds_for
from engine.detection.verdict import results_in
from engine.formats import load_labels, read_videos
from engine.intervals import Intervals

CURVE_FOLDS = 3


def read_labelled(folder: Path, labels: str) -> Corpus:
    read = load_labels([folder / labels], videos=read_videos(folder / "videos.csv"))
    videos = read.videos.values()
    return Corpus(
        [Footage(v.name, v.path, v.duration_ms, v.recorder, v.scenario) for v in videos], read.viewings
    )


def calibration_error(evaluation: EvaluationResult) -> float:
    """How far the scores lie from the share of such seconds that have the label, in ten bins."""
    scores, truths = [], []
    for video, truth in evaluation.tested.labelled:
        times_ms = middles_ms(video.duration_ms)
        for label, prediction in evaluation.predictions["temporal"][video.name].labels.items():
            seen = inside(truth[label].seen, times_ms)
            scores += prediction.scores[seen].tolist()
            truths += inside(truth[label].marked, times_ms)[seen].tolist()
    tenths = (10 * np.array(scores)).astype(int).clip(0, 9)
    return np.abs(np.bincount(tenths, np.subtract(scores, truths))).sum() / len(scores)


def learning_curve(
    name: str, corpus: Corpus, split: str, minutes: Sequence[int], pictures: bool = True
) -> Iterator[Figure]:
    """Each fold trains on so many minutes of its videos, taken in a seeded order."""
    videos = describe(corpus.labelled, ["temporal"], pictures)["temporal"]
    for labelled_min in minutes:
        tested = []
        for seed, fold in enumerate(folds_for(corpus.videos, split, CURVE_FOLDS)):
            taught = _first_minutes(corpus.only(fold.train).labelled, labelled_min, seed)
            if taught is None:
                return
            model = train(taught, groups=corpus.rule.groups, pictures=pictures)
            tested += [
                TestedVideo(model.predict(v).labels, v.truth) for v in videos if v.footage.name in fold.test
            ]
        (result,) = results_in(pooled_scores(tested, corpus.labels))
        title = f"{name}: {result.measure_name} from {labelled_min} labelled minutes"
        least = result.trivial if labelled_min >= 3 else None
        yield Figure(title, result.score, at_least=least, beside=f"trivial {result.trivial:.3f}")


def _first_minutes(labelled: Sequence[Labelled], minutes: int, seed: int) -> list[Labelled] | None:
    """The first minutes of these videos, or None if they are too short."""
    taken, left_ms = [], 60_000 * minutes
    for index in np.random.default_rng(seed).permutation(len(labelled)):
        video, truth = labelled[index]
        start_ms, end_ms = next(iter(truth.values())).seen[0]
        time = Intervals([(start_ms, min(end_ms, start_ms + left_ms))])
        taken.append((video, {label: track.within(time) for label, track in truth.items()}))
        if not (left_ms := left_ms - time.total_ms):
            return taken
    return None
