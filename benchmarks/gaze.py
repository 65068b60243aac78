"""Gaze: accuracy on other people's data, speed beside a plain implementation, and memory."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.support.films import looped, walk_film
from benchmarks.support.harness import LINGER, Figure, command_cost, cpu_seconds, outside_data
from engine.formats.gaze import Gaze, read_gaze
from engine.gaze.adaptation import MAX_FRAMES, adapt, examples_of
from engine.gaze.analysis import analyse
from engine.gaze.film import GazeFilm
from engine.gaze.scoring import GazeScores
from engine.pictures.weights import DINOV2
from engine.saliency.dictionary import SMOOTHING, background_errors
from engine.saliency.fused import Fused, head_prior
from engine.saliency.gpsc import pursuit
from engine.saliency.learned import Learned
from engine.saliency.maps import blurred, resized
from engine.saliency.methods import DEFAULT_SPARSITY, METHODS, make_method
from engine.saliency.scene import SCENE_SIZE, Scene

LEAD_GAINS = (0, 0.5, 1, 1.5)


class Unsquashed(GazeFilm):
    """The GTEA frames were squashed from 4:3 to a square, which would distort angles."""

    def pictures(self, *options):
        return ((time_s, resized(picture, SCENE_SIZE)) for time_s, picture in super().pictures(*options))


def errors_alone(scene: Scene, shuffle: np.random.Generator | None = None) -> np.ndarray:
    errors = background_errors(scene.superpixels, pursuit(scene.superpixels, DEFAULT_SPARSITY))
    return blurred(scene.superpixels.painted(shuffle.permutation(errors) if shuffle else errors), SMOOTHING)


def truth_of(film: GazeFilm) -> Gaze:
    return read_gaze(film.path.with_suffix(".gaze.csv"))


def scored(film: GazeFilm, extra: dict) -> dict[str, GazeScores]:
    methods = {name: make_method(name) for name in METHODS} | extra
    return analyse(film, methods, truth_of(film)).scores


def pooled(actions: list[dict[str, GazeScores]], name: object) -> GazeScores:
    return GazeScores.pooled(action[name] for action in actions)


def gtea(folder: Path) -> Iterator[Figure]:
    shuffle = np.random.default_rng(0)
    extra = {"errors": errors_alone, "shuffled": lambda scene: errors_alone(scene, shuffle)}
    for gain in LEAD_GAINS:
        extra[gain] = lambda scene, gain=gain: (
            Fused().standing_out(scene) * head_prior(gain * scene.coming_turn)
        )
    films = [Unsquashed(path) for path in sorted(folder.iterdir()) if path.is_dir()]
    actions = [scored(film, extra) for film in films]
    centre = pooled(actions, "centre").auc
    for name in METHODS:
        scores = pooled(actions, name)
        target = {"learned": 0.9, "gpsc": centre - 0.01, "fused": centre + 0.04}.get(name)
        yield Figure(
            f"GTEA, AUC of {name}", scores.auc, at_least=target, beside=f"AAE {scores.aae_degrees:.1f}°"
        )
    beside = f"shuffled among superpixels {pooled(actions, 'shuffled').auc:.3f}"
    yield Figure("GTEA, AUC of gpsc's errors, with no prior", pooled(actions, "errors").auc, beside=beside)

    held_out = []
    for action in actions:
        others = [other for other in actions if other is not action]
        held_out.append(action[max(LEAD_GAINS, key=lambda gain: pooled(others, gain).auc)])
    name = "GTEA, AUC of fused, its lead chosen without the scored action"
    yield Figure(name, GazeScores.pooled(held_out).auc, at_least=centre + 0.04, beside=f"centre {centre:.3f}")
    margins = [scores.auc - action["centre"].auc for scores, action in zip(held_out, actions, strict=True)]
    beside = "by " + ", ".join(f"{margin:+.3f}" for margin in margins)
    yield Figure(
        "GTEA, actions on which that beats centre", sum(m > 0 for m in margins), at_least=4, beside=beside
    )
    yield from adapted(films, pooled(actions, "learned").auc)


def adapted(films: list[GazeFilm], shipped_auc: float) -> Iterator[Figure]:
    most = MAX_FRAMES // len(films)
    adaptation = adapt({film.name: examples_of(film, film.fps, truth_of(film), most) for film in films})
    runs = [
        analyse(film, {"": Learned(adaptation.held_out[film.name])}, truth_of(film)).scores for film in films
    ]
    verdict = "kept" if adaptation.is_better else "not kept"
    beside = (
        f"as shipped {shipped_auc:.3f}. The app's own check, on {adaptation.frames} frames: "
        f"{adaptation.shipped_auc:.3f} to {adaptation.auc:.3f}, {verdict}"
    )
    yield Figure("GTEA, AUC of learned, adapted to the other actions", pooled(runs, "").auc, beside=beside)


def other_data(folder: Path) -> Iterator[Figure]:
    osie = scored(GazeFilm(folder / "osie"), {})
    targets = {"learned": 0.87, "gpsc": osie["centre"].auc, "itti": 0.7, "gbvs": 0.7, "wscf": 0.7}
    for name, scores in osie.items():
        yield Figure(f"OSIE, AUC of {name}", scores.auc, at_least=targets.get(name))
    for clip in ("neon_window", "museum_painting"):
        scores = scored(GazeFilm(folder / f"{clip}.mp4"), {})
        beside = ", ".join(f"{name} {each.auc:.3f}" for name, each in scores.items() if name != "learned")
        learned, centre = scores["learned"], scores["centre"]
        yield Figure(
            f"{clip}, AUC of learned on {len(learned)} points",
            learned.auc,
            at_least=centre.auc,
            beside=beside,
        )


def speed(folder: Path) -> Iterator[Figure]:
    short_film = walk_film(folder / "short.mp4", 12)
    long_film = looped(short_film, folder / "long.mp4", 120)
    for name in ("learned", "gpsc", "fused"):
        short, long = (
            command_cost(*LINGER, "gaze", path, "--method", name) for path in (short_film, long_film)
        )
        beside = "the whole command, on simulated 640x480 video"
        yield Figure(f"{name}, frames a CPU-second", 120 * 15 / long.cpu_s, at_least=30, beside=beside)
        beside = f"{short.peak_mb:.0f} MB on a tenth of the length"
        yield Figure(f"{name}, peak memory", long.peak_mb, "MB", at_most=1.1 * short.peak_mb, beside=beside)
    yield against_plain(short_film)


def against_plain(video: Path) -> Figure:
    title = "gpsc against scikit-image and scikit-learn"
    if not find_spec("skimage"):
        return Figure.lacking(title, "scikit-image")
    from benchmarks.support.plain_gpsc import plain_gpsc

    pictures = [picture for _, picture in islice(GazeFilm(video).pictures(), 0, None, 18)]
    ours = cpu_seconds(lambda: [make_method("gpsc")(Scene(picture)) for picture in pictures], 3) / len(
        pictures
    )
    plain = cpu_seconds(lambda: [plain_gpsc(Scene(picture).rgb) for picture in pictures], 2) / len(pictures)
    beside = f"{1000 * ours:.1f} against {1000 * plain:.0f} CPU-ms a frame, at the same working size"
    return Figure(title, plain / ours, "x", at_least=10, beside=beside)


def run() -> Iterator[Figure]:
    cv2.setNumThreads(1)
    DINOV2.fetch()  # or the command would let fused stand in
    with threadpool_limits(1), TemporaryDirectory() as folder:
        if data := outside_data():
            yield from gtea(data / "gaze/gtea")
            yield from other_data(data / "gaze")
        else:
            yield Figure.lacking("Accuracy on GTEA, OSIE and two more clips", "LINGER_TEST_DATA")
        yield from speed(Path(folder))
