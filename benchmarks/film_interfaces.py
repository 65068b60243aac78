"""Ingest, sound, blurring, private time, chapters and gaze, through commands and the server, at two lengths.

The video is a simulated walk at 320x240 with noise for sound, and shows no faces. Pages, API and
`linger.Client` start the same jobs, so the jobs are timed once, through the client; `interfaces` times the
requests that start them. Nothing is cached.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np

from benchmarks.support.films import looped, walk_film
from benchmarks.support.growth import TIMES, Costs, growths, python_client, served_cost
from benchmarks.support.harness import LINGER, Cost, Figure, command_cost
from benchmarks.support.running import installation
from engine.pictures.weights import DINOV2, YUNET, NoWeightsError
from tests.support.sound import Track, add_sound

SECONDS, SIZE = 8, (320, 240)


def run() -> Iterator[Figure]:
    try:
        for weights in (DINOV2, YUNET):
            weights.fetch()
    except NoWeightsError:
        yield Figure.lacking("Films and gaze through every interface", "the weights of DINOv2 and YuNet")
        return
    with TemporaryDirectory() as name:
        walks = [walk_film(Path(name, f"{seed}.mp4"), SECONDS // 2, SIZE, seed) for seed in range(2)]
        sizes = f"{SECONDS} → {TIMES * SECONDS} s"
        yield from growths(_costs(walks, SECONDS), _costs(walks, TIMES * SECONDS), sizes)


def _costs(walks: list[Path], seconds: int) -> Costs:
    folder, noise = Path(mkdtemp(dir=walks[0].parent)), np.random.default_rng(0)

    def sounding(walk: Path, name: str, length_s: int) -> Path:
        track = Track(lambda times_s: noise.normal(0, 0.1, len(times_s)))
        return add_sound(looped(walk, folder / "silent.mp4", length_s), folder / name, track)

    video = sounding(walks[0], "walk.mp4", seconds)
    chapters = [sounding(walk, f"part-{walk.name}", seconds // 2) for walk in walks]
    yield from _on_files(video, chapters)
    yield from _on_server(video, chapters)


def _on_files(video: Path, chapters: list[Path]) -> Costs:
    def cost(*arguments: object) -> Cost:
        os.environ["LINGER_CACHE"] = mkdtemp(dir=video.parent)
        return command_cost(*LINGER, *arguments)

    data, proxy = ("--data", video.parent / "data"), ("proxy", video, "-o", video.parent / "proxy.mp4")
    cost("manage", "migrate", *data)
    yield "`linger ingest`", cost("ingest", "Walks", video, *data)
    yield "`linger ingest --join`", cost("ingest", "Chapters", *chapters, "--join", *data)
    yield "`linger proxy`", cost(*proxy)
    yield "`linger proxy --sound`", cost(*proxy, "--sound")
    yield "`linger proxy --blur-faces`", cost(*proxy, "--blur-faces")
    yield "`linger gaze`", cost("gaze", video)


def _on_server(video: Path, chapters: list[Path]) -> Costs:
    with installation() as linger:
        client = python_client(linger, linger.start().sign_up())
        study, parts = client.create_study("Walks"), client.create_study("Chapters")
        yield "`Study.upload`", served_cost(linger, study, partial(study.upload, video, progress=False))
        route = f"videos/{study.videos().id[0]}/"
        for name, ask in {
            "Turning sound on": partial(study.settings, sound="everyone"),
            "Making two seconds private": partial(study.post, f"{route}private/", add=[[2000, 4000]]),
            "Turning blurring on": partial(study.settings, blur_faces=True),
            "Predicting gaze on the server": partial(study.post, f"{route}gaze/"),
        }.items():
            yield name, served_cost(linger, study, lambda ask=ask: (ask(), study.wait()))
        ids = parts.upload(chapters, progress=False).id.tolist()
        parts.wait()
        yield "`Study.join`", served_cost(linger, parts, partial(parts.join, ids, progress=False))
