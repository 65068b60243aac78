"""Training, predicting and evaluating through commands, Python and the server, on 36 minutes and on 6 hours.

The videos are stand-ins whose stored motion is that of simulated walks, and `temporal` learns from motion
alone. Pages, API and `linger.Client` start the same jobs, so the jobs are timed once, through the client;
`interfaces` times the requests that start them. An evaluation compares methods that need no training.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from annotator.demo.film import film
from annotator.demo.script import plan_corpus
from benchmarks.support.detecting import LabelledFlow, write_long_corpus
from benchmarks.support.growth import TIMES, Costs, growths, python_client, python_cost, served_cost
from benchmarks.support.harness import LINGER, Figure, command_cost
from benchmarks.support.running import inside, installation
from engine.video.motion import cached_motion

VIDEOS, VIDEO_S = 6, 360
UNTRAINED = ("stillness", "always")


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        flows = _flows(Path(name))
        yield from growths(_costs(flows, VIDEOS), _costs(flows, TIMES * VIDEOS), "36 minutes → 6 hours")


def _flows(folder: Path) -> list[LabelledFlow]:
    flows = []
    for walk in plan_corpus(minutes=3, recorders=1):
        film(walk, path := folder / f"{walk.name}.mp4", (160, 120))
        flows.append((cached_motion(path), walk.reference.marked))
    return flows


def _costs(flows: list[LabelledFlow], count: int) -> Costs:
    with TemporaryDirectory() as name:
        os.environ["LINGER_CACHE"] = f"{name}/cache"
        videos = write_long_corpus(flows, Path(name), count, VIDEO_S, pictures=False)
        yield from _on_files(Path(name), videos)
        yield from _on_server(Path(name))


def _on_files(folder: Path, videos: list[Path]) -> Costs:
    table, labels, model = (str(folder / name) for name in ("videos.csv", "labels.csv", "model.linger"))
    yield "`linger train`", command_cost(*LINGER, "train", table, labels, "--no-pictures", "-o", model)
    yield "`linger.train`", python_cost(f"train({labels!r}, {table!r}, pictures=False, progress=False)")
    yield "`linger predict`", command_cost(*LINGER, "predict", *videos, "--model", model)
    yield "`linger.predict`", python_cost(f"predict({list(map(str, videos))}, {model!r}, progress=False)")
    options = ("--split", "recorder", *(f"--method={method}" for method in UNTRAINED))
    yield "`linger evaluate`", command_cost(*LINGER, "evaluate", table, labels, *options)


def _on_server(folder: Path) -> Costs:
    with installation() as linger:
        study = python_client(linger, linger.start().sign_up()).create_study("Walks")
        inside(linger, "lab.add_stored_motion", study_id=study.id, table=str(folder / "videos.csv"))
        study.import_labels(folder / "labels.csv")
        study.wait()
        for name, work in {
            "`Study.train`, which also predicts": partial(study.train, pictures=False, progress=False),
            "Predicting with an uploaded model": lambda: (
                study.post("models/upload/", file=folder / "model.linger"),
                study.wait(),
            ),
            "`Study.predictions`": partial(study.predictions, progress=False),
            "`Study.evaluate`": partial(study.evaluate, split="recorder", methods=UNTRAINED, progress=False),
        }.items():
            yield name, served_cost(linger, study, work)
