"""Picture features: speed beside the same network in PyTorch, faithfulness to it, and memory."""

import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.support.films import looped, walk_film
from benchmarks.support.harness import Figure, command_cost, cpu_seconds, outside_data
from engine.pictures.dinov2 import WIDTH, load_network
from engine.pictures.features import sampled_pictures
from engine.pictures.graph import standardised

EXTRACT = """
import pathlib, sys, tempfile
from engine.pictures.features import cached_features
with tempfile.TemporaryDirectory() as folder:
    cached_features(pathlib.Path(sys.argv[1]), pathlib.Path(folder))
"""
SHORT_S, LONG_S = 24, 240


def against_pytorch(pictures: list[np.ndarray], folder: Path) -> Iterator[Figure]:
    title = "CPU as a share of PyTorch's"
    python = os.environ.get("LINGER_BENCH_TORCH")
    if not python:
        yield Figure.lacking(title, "LINGER_BENCH_TORCH")
        return
    np.save(folder / "pictures.npy", standardised(np.array(pictures)))
    peer = [python, "-P", Path(__file__).parent / "support/torch_dinov2.py", "pictures.npy", "tokens.npy"]
    theirs_s = float(subprocess.run(peer, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)
    network = load_network()
    ours_s = cpu_seconds(lambda: list(map(network, pictures)), 2)
    beside = f"{1000 * ours_s / len(pictures):.0f} against {1000 * theirs_s / len(pictures):.0f} ms a frame"
    yield Figure(
        title, ours_s / theirs_s, at_most=0.5, beside=f"{beside}, with the better of two batch sizes"
    )

    ours = np.array(
        [np.vstack([whole, patches.reshape(-1, WIDTH)]) for whole, patches in map(network, pictures)]
    )
    theirs = np.load(folder / "tokens.npy")
    cosines = (ours * theirs).sum(axis=2) / np.linalg.norm(ours, axis=2) / np.linalg.norm(theirs, axis=2)
    yield Figure("Mean cosine with PyTorch's tokens", float(cosines.mean()), at_least=0.98)


def whole_extraction(short_film: Path, folder: Path) -> Iterator[Figure]:
    films = (short_film, looped(short_film, folder / "long.mp4", LONG_S))
    short, long = (command_cost(sys.executable, "-c", EXTRACT, film) for film in films)
    beside = "in CPU time, with start-up and the decoding of simulated 640x480 video"
    yield Figure("Features", LONG_S / long.cpu_s, "x real time", at_least=15, beside=beside)
    beside = f"{short.peak_mb:.0f} MB on a tenth of the length"
    yield Figure("Peak memory", long.peak_mb, "MB", at_most=1.1 * short.peak_mb, beside=beside)


def run() -> Iterator[Figure]:
    with threadpool_limits(1), TemporaryDirectory() as folder:
        walk = walk_film(Path(folder, "short.mp4"), SHORT_S)
        film = data / "gaze/pupil_words.mp4" if (data := outside_data()) else walk
        yield from against_pytorch(list(islice(sampled_pictures(film), 48)), Path(folder))
        yield from whole_extraction(walk, Path(folder))
