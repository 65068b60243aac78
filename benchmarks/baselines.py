"""The eight baselines: the speed of each on simulated video, and a check that the whole table runs."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
from threadpoolctl import threadpool_limits

from annotator.demo.film import film
from annotator.demo.script import plan_corpus
from benchmarks.support.harness import Figure, cpu_seconds
from engine.detection.baselines.cues import CUES, cached_cues
from engine.detection.corpus import Corpus
from engine.detection.evaluation import evaluate
from engine.detection.footage import Footage
from engine.detection.registry import METHODS, learner_named


def speed(folder: Path) -> Iterator[Figure]:
    walk = plan_corpus(minutes=3, seed=3, recorders=1)[0]
    path, seconds = folder / "large.mp4", walk.duration_ms / 1000
    film(walk, path, (640, 480))
    names = list(CUES)

    def times_real_time(chosen: list[str], cache: str) -> float:
        for name in chosen:
            learner_named(name)  # imports and weights are loaded once, not for each video
        (folder / cache).mkdir(exist_ok=True)
        return seconds / cpu_seconds(lambda: cached_cues(path, chosen, folder / cache))

    beside = "on one core, with decoding of 640x480"
    for name in names:
        yield Figure(name, times_real_time([name], name), "x real time", at_least=10, beside=beside)
    yield Figure(f"All {len(names)} in one pass", times_real_time(names, "all"), "x real time", beside=beside)
    yield Figure("The same again, from the cache", times_real_time(names, "all"), "x real time")


def whole_table(folder: Path) -> Iterator[Figure]:
    """Simulated pictures say nothing of how these methods rank on real ones, so no score is shown."""
    walks = plan_corpus(minutes=9, seed=3, recorders=3)
    footage = [
        Footage(walk.name, folder / f"{walk.name}.mp4", walk.duration_ms, walk.info.recorder)
        for walk in walks
    ]
    for walk, each in zip(walks, footage, strict=True):
        film(walk, each.path, (160, 120))
    methods = list(METHODS)
    with patch.dict(os.environ, LINGER_CACHE=str(folder / "table")):
        figures = evaluate(
            Corpus(footage, [walk.reference for walk in walks]), "recorder", methods, 20
        ).figures()
    failed = [name for name, scores in figures["methods"].items() if not scores["frame_f1"] > 0]
    name, beside = "Methods that find any true time in a simulated corpus", ", ".join(failed)
    yield Figure(name, len(methods) - len(failed), at_least=len(methods), beside=beside and f"not {beside}")


def run() -> Iterator[Figure]:
    cv2.setNumThreads(1)
    with threadpool_limits(1), TemporaryDirectory() as folder:
        yield from speed(Path(folder))
        yield from whole_table(Path(folder))
