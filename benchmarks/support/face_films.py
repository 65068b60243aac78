"""Simulated head-camera films of photographs whose faces are known."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from engine.faces.boxes import around, centre, extent
from engine.video.encode import VideoWriter

FPS = 15
SIZE = np.array([640, 360])
SHOT_FRAMES = 24
FACE_WIDTHS_PX = (12, 18, 32, 80)
EXPOSURE = np.linspace(-0.25, 0.25, 9)
"""The shutter is open for half of each frame, which smears whatever moves."""
LEAST_IN_VIEW = 0.25

Photograph = tuple[np.ndarray, np.ndarray]
"""An RGB picture and the boxes of its faces."""


@dataclass(frozen=True)
class Face:
    frame: int
    box: np.ndarray
    """The part that is in view, in pixels."""
    width_px: float
    share_in_view: float


def read_photographs(folder: Path) -> dict[str, Photograph]:
    boxes = defaultdict(list)
    with (folder / "boxes.csv").open() as file:
        for row in csv.DictReader(file):
            x, y, width, height = (float(row[key]) for key in "xywh")
            boxes[row["image"]].append([x, y, x + width, y + height])
    return {
        name: (cv2.imread(folder / name, cv2.IMREAD_COLOR_RGB), np.array(boxes[name]))
        for name in sorted(boxes)
    }


def _walk(time: float, reach: np.ndarray) -> tuple[np.ndarray, float]:
    """Swaying, nodding and tilting, at up to 15 pixels a frame."""
    return np.array([45 * np.sin(6 * time), 12 * np.sin(20 * time)]), 8 * np.sin(5 * time)


def _pan(time: float, reach: np.ndarray) -> tuple[np.ndarray, float]:
    """In from the side, slowing to a halt in the middle, and out again."""
    return np.array([reach[0] * (2 * time - 1) * abs(2 * time - 1) / 2, 10 * time]), 0


def _glance(time: float, reach: np.ndarray) -> tuple[np.ndarray, float]:
    """Still, a jerk of the head over a third of the picture, and still again."""
    return np.array([110, 30]) * np.tanh(10 * (time - 0.5)), 0


MOVES = {"walk": _walk, "pan": _pan, "glance": _glance}


def film_photographs(photographs: list[Photograph], path: Path, seed: int = 0) -> list[Face]:
    """A shot for each photograph, size and move, with hard cuts between them."""
    random, faces = np.random.default_rng(seed), []
    with VideoWriter(path, FPS, crf=20) as writer:
        for move, width_px, (picture, boxes) in product(MOVES, FACE_WIDTHS_PX, photographs):
            scale = width_px / extent(boxes)[:, 0].min()
            for frame, shown in _shot(picture, boxes, scale, move, random):
                in_view = shown.clip(0, np.tile(SIZE, 2))
                for box, whole in zip(in_view, shown, strict=True):
                    if (share := extent(box).prod() / extent(whole).prod()) >= LEAST_IN_VIEW:
                        faces.append(Face(writer.frames, box, extent(whole)[0], share))
                writer.write(frame)
    return faces


def _shot(
    picture: np.ndarray, boxes: np.ndarray, scale: float, move: str, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height, width = small.shape[:2]
    wall = cv2.resize(
        random.integers(70, 150, (24, 48, 3), np.uint8), (2400, 1600), interpolation=cv2.INTER_CUBIC
    )
    left, top = (2400 - width) // 2, (1600 - height) // 2
    wall[top : top + height, left : left + width] = small
    boxes = boxes * scale + [left, top, left, top]
    middle, direction = centre(boxes).mean(axis=0), random.choice([-1, 1], 2)

    def view(frame: float) -> np.ndarray:
        offset, tilt = MOVES[move](frame / (SHOT_FRAMES - 1), SIZE + np.array([width, height]) / 2)
        matrix = cv2.getRotationMatrix2D(middle.tolist(), tilt, 1)
        matrix[:, 2] += SIZE / 2 - middle + offset * direction
        return matrix

    for frame in range(SHOT_FRAMES):
        light = sum(
            cv2.warpAffine(wall, view(frame + at), SIZE.tolist()).astype(np.float32) for at in EXPOSURE
        )
        noisy = light / len(EXPOSURE) + 2 * random.standard_normal((*SIZE[::-1], 1), np.float32)
        matrix = view(frame)
        yield (
            noisy.clip(0, 255).astype(np.uint8),
            around(centre(boxes) @ matrix[:, :2].T + matrix[:, 2], extent(boxes)),
        )
