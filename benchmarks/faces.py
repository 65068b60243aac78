"""Blurring faces: how many are covered, how often a kitchen is blurred, and the cost beside deface's.

The films are simulated from real photographs. LINGER_BENCH_DEFACE names a Python that has deface.
"""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.support.face_films import FPS, SIZE, Face, film_photographs, read_photographs
from benchmarks.support.films import looped
from benchmarks.support.harness import LINGER, Cost, Figure, command_cost, outside_data
from engine.faces.boxes import overlap
from engine.faces.cached import blur_for
from engine.faces.reel import Reel
from engine.faces.yunet import FaceDetector
from engine.intervals import frame_to_ms, ms_to_frame
from engine.video.cache import cache_folder
from engine.video.decode import duration_ms, read_frames

TUNED_ON = ("2007_007763.jpg", "2008_001009.jpg")
KITCHENS_TUNED_ON = ("S2_Cheese_C1", "S2_Coffee_C1", "S2_Pealate_C1", "S2_Tea_C1")
COVERED = 0.9  # of a face's box
SMALL_PX = 16
LONG_S, TINY = 240, ("--size", "160")

BoxesOf = Callable[[int], list[np.ndarray]]
"""What is blurred in a frame, in pixels."""


def blurring(film: Path, *options: str) -> tuple[object, ...]:
    return (*LINGER, "proxy", film, "-o", film.with_suffix(".blurred.mp4"), "--blur-faces", *options)


def our_boxes(film: Path) -> BoxesOf:
    blur = blur_for(Reel(film, FPS, 640))
    return lambda frame: [box * np.tile(SIZE, 2) for box in blur.boxes_at(frame_to_ms(frame, FPS))]


def covered_percent(faces: list[Face], boxes_of: BoxesOf) -> float:
    def is_covered(face: Face) -> bool:
        mask = np.zeros(SIZE[::-1], bool)
        for left, top, right, bottom in np.rint(boxes_of(face.frame)).astype(int).clip(0):
            mask[top:bottom, left:right] = True
        left, top, right, bottom = np.rint(face.box).astype(int)
        return mask[top:bottom, left:right].mean() >= COVERED

    return 100 * float(np.mean([is_covered(face) for face in faces]))


def mostly_in_view(faces: list[Face]) -> list[Face]:
    """The faces that are mostly in view. The others show only a forehead or a chin."""
    return [face for face in faces if face.share_in_view >= 0.5]


def coverage(name: str, film: Path, faces: list[Face]) -> Figure:
    boxes_of, counted = our_boxes(film), mostly_in_view(faces)
    small = [face for face in counted if face.width_px < SMALL_PX]
    beside = (
        f"of {len(counted)} faces in frames; {covered_percent(small, boxes_of):.2f}% of those "
        f"under {SMALL_PX} pixels; {covered_percent(faces, boxes_of):.2f}% if a quarter in view counts"
    )
    return Figure(f"Covered, {name}", covered_percent(counted, boxes_of), "%", at_least=99.5, beside=beside)


def still_found(film: Path, faces: list[Face]) -> Figure:
    """A check on the pixels, since all else here is measured on boxes."""
    detector, counts = FaceDetector(), []
    for path in (film, film.with_suffix(".blurred.mp4")):
        frames = enumerate(read_frames(path, pixel_format="bgr24"))
        seen = {number: detector.scan(picture) for number, picture in frames if number % 3 == 0}
        counts.append(
            sum(
                any(
                    each.score >= 0.7 and overlap(face.box, each.box) > 0.3
                    for each in seen.get(face.frame, [])
                )
                for face in faces
            )
        )
    return Figure(
        "Faces that the detector still sees", counts[1], beside=f"{counts[0]} before, in every third frame"
    )


def against_deface(film: Path, faces: list[Face], ours: Cost) -> Iterator[Figure]:
    title = "CPU as a share of deface's"
    if not (python := os.environ.get("LINGER_BENCH_DEFACE")):
        yield Figure.lacking(title, "LINGER_BENCH_DEFACE")
        return
    script, notes = Path(__file__).parent / "support/run_deface.py", film.with_suffix(".json")
    theirs = command_cost(python, "-P", script, film, film.with_suffix(".defaced.mp4"), notes)
    beside = f"{ours.cpu_s:.1f} against {theirs.cpu_s:.1f} s for {duration_ms(film) / 1000:.0f} s of film"
    yield Figure(title, ours.cpu_s / theirs.cpu_s, at_most=0.2, beside=beside)
    their_share = covered_percent(faces, json.loads(notes.read_text()).__getitem__)
    beside = f"deface misses {100 - their_share:.1f}%, with its ellipses counted as whole boxes"
    yield Figure(
        "Missed", 100 - covered_percent(faces, our_boxes(film)), "%", 100 - their_share, beside=beside
    )


def false_blurs(name: str, videos: list[Path]) -> Figure:
    blurred = frames = 0
    for video in videos:
        boxes_of, count = our_boxes(video), ms_to_frame(duration_ms(video), FPS)
        blurred, frames = blurred + sum(bool(boxes_of(frame)) for frame in range(count)), frames + count
    return Figure(f"GTEA frames with a blur, {name}", 100 * blurred / frames, "%", 2, beside=f"of {frames}")


def long_film(film: Path) -> Iterator[Figure]:
    """Memory on a long film. Its pictures are small to save time, as only the boxes could grow."""
    short = command_cost(*blurring(film, *TINY))
    long = looped(film, film.with_name("long.mp4"), LONG_S)
    whole = command_cost(*blurring(long, *TINY))
    beside = f"on {LONG_S} s; {short.peak_mb:.0f} MB on {duration_ms(film) / 1000:.0f} s"
    yield Figure("Peak memory", whole.peak_mb, "MB", at_most=1.1 * short.peak_mb, beside=beside)

    for piece in (pieces := list(cache_folder(long).rglob("*.json"))):
        piece.unlink()
    with subprocess.Popen(list(map(str, blurring(long, *TINY)))) as process:
        while process.poll() is None and sum(piece.exists() for piece in pieces) < 0.75 * len(pieces):
            time.sleep(0.05)
        process.kill()
    rest = command_cost(*blurring(long, *TINY))
    beside = "killed three quarters through the search; writing the film begins again"
    yield Figure("CPU after a kill, as a share of a whole run", rest.cpu_s / whole.cpu_s, beside=beside)


def run() -> Iterator[Figure]:
    if data := outside_data():
        photographs = read_photographs(data / "faces")
        with TemporaryDirectory() as folder:
            tuned, held = Path(folder, "tuned.mp4"), Path(folder, "held.mp4")
            faces = film_photographs(
                [each for name, each in photographs.items() if name not in TUNED_ON], held, 1
            )
            cost = command_cost(*blurring(held))
            yield coverage("photographs kept out of tuning", held, faces)
            yield still_found(held, faces)
            yield from against_deface(held, mostly_in_view(faces), cost)
            faces = film_photographs([photographs[name] for name in TUNED_ON], tuned)
            yield coverage("photographs tuned on", tuned, faces)
            yield from long_film(held)
    else:
        yield Figure.lacking("Faces covered", "LINGER_TEST_DATA")
    if root := os.environ.get("LINGER_REAL_VIDEO"):
        videos = sorted(Path(root, "gtea").glob("*.mp4"))
        yield false_blurs(
            "kept out of tuning", [each for each in videos if each.stem not in KITCHENS_TUNED_ON]
        )
        yield false_blurs("all", videos)
    else:
        yield Figure.lacking("Frames with a false blur", "LINGER_REAL_VIDEO")
