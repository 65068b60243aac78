"""Every command from start to end, on a small simulated input and on a large one, with nothing cached."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory, mkdtemp

from annotator.cli import main
from annotator.demo.annotators import crowd_viewings, make_crowd
from annotator.demo.script import plan_corpus
from benchmarks.support.crowds import marked_walks
from benchmarks.support.films import looped, walk_film
from benchmarks.support.growth import Costs, growth
from benchmarks.support.harness import LINGER, Cost, Figure, command_cost
from benchmarks.support.running import inside, installation
from engine.formats import write_labels, write_videos

SHORT_S, LONG_S, SIZE = 12, 120, (320, 240)
ELSEWHERE = {"serve": "interfaces", "demo": "timeline", "report": "coders"}


def run() -> Iterator[Figure]:
    timed = {"worker", *ELSEWHERE}
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield from _start_up(folder)
        films = [walk_film(folder / f"{seed}.mp4", SHORT_S, SIZE, seed) for seed in range(3)]
        for what, small, large in (
            ("14 → 140 hours, ten people", _on_labels(folder, 14), _on_labels(folder, 140)),
            (
                f"{SHORT_S} → {LONG_S} s a video, 320x240",
                _on_videos(films, SHORT_S),
                _on_videos(films, LONG_S),
            ),
            ("a study of 14 → 140 hours, without its films", _on_study(14, 27), _on_study(140, 270)),
        ):
            for (command, less), (_, more) in zip(list(small), large, strict=True):
                timed.add(command)
                yield growth(f"`linger {command}`, growth, {what}", less, more)
    forgotten = sorted(set(main.commands) - timed)
    beside = ", ".join(
        [*forgotten, *(f"`{command}` is in `{other}`" for command, other in ELSEWHERE.items())]
    )
    yield Figure("Commands that no benchmark times", len(forgotten), at_most=0, beside=beside)


def _linger(command: str, *arguments: object) -> tuple[str, Cost]:
    with TemporaryDirectory() as cache:
        os.environ["LINGER_CACHE"] = cache
        return command, command_cost(*LINGER, command, *arguments)


def _start_up(folder: Path) -> Iterator[Figure]:
    labels = folder / "small.csv"
    write_labels(crowd_viewings(plan_corpus(minutes=9, recorders=1)[0], make_crowd()), labels)
    for name, most_s, arguments in (
        ("`linger --help`", 0.15, ["--help"]),
        ("`linger consensus`, three minutes, ten people", 0.6, ["consensus", labels]),
    ):
        costs = [_linger(*arguments)[1] for _ in range(5)]
        beside = f"{median(cost.cpu_s for cost in costs):.2f} CPU-s; medians of five"
        yield Figure(name, median(cost.wall_s for cost in costs), "s", at_most=most_s, beside=beside)
    began_s = time.perf_counter()
    with Popen([*LINGER, "worker", "--data", folder / "data"], stderr=PIPE) as worker:
        assert b"waiting for jobs" in worker.stderr.readline()
        yield Figure("`linger worker` until it is ready, in a new folder", time.perf_counter() - began_s, "s")
        worker.terminate()


def _on_labels(folder: Path, hours: int) -> Costs:
    labels, merged = folder / "labels.csv", folder / "consensus.csv"
    write_labels(marked_walks(hours).viewings, labels)
    yield _linger("consensus", labels, "-o", merged)
    yield _linger("agreement", labels)
    yield _linger("score", merged, labels)
    yield _linger("summary", labels)
    yield _linger("convert", labels, "-o", folder / "labels.json")


def _on_videos(films: list[Path], seconds: int) -> Costs:
    """`ingest`, `train` and `evaluate` get three videos. The labels need not fit them to cost the same."""
    folder = Path(mkdtemp(dir=films[0].parent))
    walks = plan_corpus(len(films) * seconds / 60, recorders=len(films), walks_each=1)
    videos = [
        looped(film, folder / f"{walk.name}.mp4", seconds) for film, walk in zip(films, walks, strict=True)
    ]
    table, labels, model, video = folder / "videos.csv", folder / "labels.csv", folder / "model", videos[0]
    write_videos([walk.info for walk in walks], table)
    rows = (f"{walk.name},{start},{start + 5}" for walk in walks for start in range(2, seconds - 5, SHORT_S))
    labels.write_text("\n".join(["video,start,end", *rows]))
    yield _linger("ingest", "Walks", *videos, "--data", folder / "data")
    yield _linger("proxy", video, "-o", folder / "proxy.mp4")
    yield _linger("motion", video, "-o", folder / "motion.npz")
    yield _linger("highlights", video, labels, "-o", folder / "highlights.mp4")
    yield _linger("gaze", video)
    yield _linger("train", table, labels, "-o", model)
    yield _linger("predict", video, "--model", model)
    yield _linger("evaluate", table, labels, "--split", "recorder", "--trees", 100)


def _on_study(hours: int, videos: int) -> Costs:
    with installation() as linger:
        data, backup = linger.folder / "data", linger.folder / "backup"
        linger.run("manage", "migrate")
        inside(linger, "study.fill", hours=hours, videos=videos, crowd=100)
        yield _linger("backup", backup, "--data", data)
        yield _linger("restore", backup, "--data", linger.folder / "restored")
        yield _linger("manage", "check", "--data", data)
