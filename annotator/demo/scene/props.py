"""Cut-out pictures of what stands, walks or is held in the aisle."""

from functools import cache
from math import cos, pi, sin

import cv2
import numpy as np

from annotator.demo.scene.canvas import Canvas, tinted

Cutout = tuple[np.ndarray, ...]
"""A picture, then the same at half the size, and so on."""

STRIDE_POSES = 8
SKINS = ("e8b894", "c68d62", "8d5a3b", "f0c8a8")
COATS = ("3d6b99", "b5483a", "4c7d5b", "d9a441", "6b5b8c", "44505c")
GOLD, DARK, CREAM, LEAF = "e0b040", "2b2b33", "f7f1e1", "3f8f45"

# Each thing fills a unit square. A stroke is a method of Canvas and its arguments.
THINGS: dict[str, list[tuple]] = {
    "apple": [
        ("oval", "d8322b", 0.38, 0.37, 0.29, 0.35),
        ("oval", "d8322b", 0.62, 0.37, 0.29, 0.35),
        ("oval", "f2846b", 0.3, 0.5, 0.06, 0.1),
        ("line", "5b3a1e", 0.035, 0.5, 0.66, 0.53, 0.87),
        ("polygon", LEAF, 0.53, 0.78, 0.63, 0.92, 0.82, 0.92, 0.71, 0.78),
    ],
    "pineapple": [
        *(("polygon", LEAF, 0.42, 0.55, 0.5 + i / 9, 0.98 - i * i / 28, 0.58, 0.55) for i in range(-2, 3)),
        ("oval", "e6a52c", 0.5, 0.33, 0.24, 0.32),
        *(
            ("oval", "9c6418", 0.5 + x * 0.062, 0.33 + y * 0.075, 0.025)
            for x in range(-3, 4)
            for y in range(-3, 4)
            if (x + y) % 2 and x * x + y * y < 14
        ),
    ],
    "bottle": [
        ("box", "1f6b45", 0.36, 0.02, 0.28, 0.53),
        ("oval", "1f6b45", 0.5, 0.55, 0.14),
        ("box", "1f6b45", 0.45, 0.6, 0.1, 0.3),
        ("box", "a3202c", 0.445, 0.83, 0.11, 0.14),
        ("box", CREAM, 0.36, 0.15, 0.28, 0.3),
        ("text", "a3202c", "OIL", 0.5, 0.26, 0.1),
    ],
    "cheese": [
        ("polygon", "f2bd35", 0.05, 0.02, 0.95, 0.02, 0.95, 0.48, 0.05, 0.38),
        ("polygon", "fbdc72", 0.05, 0.38, 0.95, 0.48, 0.82, 0.64, 0.62, 0.72),
        *(("oval", "c98f1c", 0.2 + i * 0.15, 0.14 + i % 2 * 0.15, 0.04 + i % 3 / 70) for i in range(5)),
    ],
    "melon": [
        ("oval", ("24692f", "8cc45a")[i % 2], 0.5, 0.38, 0.47 - i / 300, 0.36 - i * 0.055) for i in range(7)
    ],
    "handbag": [
        ("line", "6b3a22", 0.04, 0.32, 0.55, 0.35, 0.8, 0.43, 0.89, 0.57, 0.89, 0.65, 0.8, 0.68, 0.55),
        ("polygon", "c8323f", 0.08, 0.02, 0.92, 0.02, 0.82, 0.6, 0.18, 0.6),
        ("polygon", "9c2230", 0.18, 0.6, 0.82, 0.6, 0.85, 0.4, 0.5, 0.28, 0.15, 0.4),
        ("oval", GOLD, 0.5, 0.33, 0.05),
    ],
    "shirt": [
        ("polygon", "2f7fd1", 0.03, 0.68, 0.3, 0.92, 0.7, 0.92, 0.97, 0.68, 0.85, 0.54, 0.5, 0.8, 0.15, 0.54),
        ("box", "2f7fd1", 0.26, 0.02, 0.48, 0.82),
        ("polygon", CREAM, 0.38, 0.92, 0.62, 0.92, 0.5, 0.76),
        *(("box", CREAM, 0.26, 0.14 + i * 0.14, 0.48, 0.05) for i in range(4)),
    ],
    "clock": [
        ("line", DARK, 0.05, 0.25, 0.04, 0.5, 0.45, 0.75, 0.04),
        *(("oval", GOLD, x, 0.8, 0.13) for x in (0.26, 0.74)),
        ("oval", "17a398", 0.5, 0.47, 0.39),
        ("oval", CREAM, 0.5, 0.47, 0.32),
        *(
            ("oval", DARK, 0.5 + sin(i * pi / 6) / 3.7, 0.47 + cos(i * pi / 6) / 3.7, 0.016)
            for i in range(12)
        ),
        ("line", DARK, 0.025, 0.37, 0.55, 0.5, 0.47, 0.67, 0.62),
    ],
    "boot": [
        ("polygon", "e8a51e", 0.15, 0.92, 0.55, 0.92, 0.55, 0.42, 0.9, 0.27, 0.95, 0.08, 0.15, 0.08),
        ("box", DARK, 0.13, 0.02, 0.83, 0.08),
        ("box", "6b3a22", 0.13, 0.83, 0.44, 0.1),
        *(("line", CREAM, 0.02, 0.42, 0.42 + i / 10, 0.55, 0.44 + i / 10) for i in range(4)),
    ],
    "lamp": [
        ("box", GOLD, 0.47, 0.3, 0.06, 0.3),
        ("oval", "237a8c", 0.5, 0.21, 0.17, 0.2),
        ("polygon", "f58f4c", 0.15, 0.5, 0.85, 0.5, 0.68, 0.95, 0.32, 0.95),
        *(("line", "ffd9a0", 0.015, 0.5 + i * 0.13, 0.51, 0.5 + i * 0.065, 0.94) for i in range(-2, 3)),
    ],
    "vase": [
        ("polygon", "2453a6", 0.34, 0.02, 0.66, 0.02, 0.58, 0.8, 0.68, 0.96, 0.32, 0.96, 0.42, 0.8),
        ("oval", "2453a6", 0.5, 0.43, 0.31, 0.33),
        ("box", CREAM, 0.2, 0.35, 0.6, 0.17),
        ("line", "2453a6", 0.02, *(v for i in range(9) for v in (0.22 + i * 0.07, 0.38 + i % 2 * 0.11))),
        ("box", GOLD, 0.41, 0.77, 0.18, 0.04),
    ],
    "globe": [
        ("polygon", "8a5a2b", 0.28, 0.02, 0.72, 0.02, 0.5, 0.25),
        ("oval", GOLD, 0.5, 0.57, 0.4),
        ("oval", "2f8fd1", 0.5, 0.57, 0.36),
        (
            "polygon",
            "7cba55",
            0.22,
            0.72,
            0.42,
            0.86,
            0.46,
            0.7,
            0.35,
            0.6,
            0.46,
            0.48,
            0.37,
            0.29,
            0.3,
            0.55,
        ),
        ("polygon", "d9c36a", 0.56, 0.84, 0.78, 0.73, 0.82, 0.58, 0.7, 0.56, 0.66, 0.34, 0.54, 0.58),
    ],
    "mask": [
        ("polygon", "1f3f8f", 0.08, 0.2, 0.35, 0.02, 0.65, 0.02, 0.92, 0.2, 0.75, 0.95, 0.25, 0.95),
        *(("box", GOLD, 0.1 + i * 0.027, 0.24 + i * 0.12, 0.8 - i * 0.054, 0.05) for i in range(6)),
        ("oval", "f2c655", 0.5, 0.5, 0.23, 0.33),
        *(("oval", DARK, x, 0.58, 0.06, 0.025) for x in (0.4, 0.6)),
        ("line", "a87a1c", 0.02, 0.5, 0.56, 0.47, 0.42, 0.53, 0.42),
        ("oval", "a3402c", 0.5, 0.32, 0.07, 0.02),
    ],
    "painting": [
        ("box", GOLD, 0.03, 0.02, 0.94, 0.8),
        ("box", "f5a66b", 0.11, 0.1, 0.78, 0.64),
        ("oval", "fff0b8", 0.7, 0.56, 0.09),
        ("box", "27638f", 0.11, 0.1, 0.78, 0.24),
        ("polygon", CREAM, 0.26, 0.3, 0.52, 0.3, 0.42, 0.66),
        ("polygon", DARK, 0.22, 0.28, 0.56, 0.28, 0.5, 0.21, 0.28, 0.21),
    ],
    "crystal": [
        ("polygon", "7a3fb0", 0.35, 0.1, 0.1, 0.5, 0.12, 0.68, 0.3, 0.6, 0.55, 0.1),
        ("polygon", "b57fe0", 0.45, 0.1, 0.7, 0.62, 0.9, 0.72, 0.9, 0.5, 0.68, 0.1),
        ("polygon", "9657cf", 0.4, 0.1, 0.35, 0.78, 0.5, 0.97, 0.65, 0.78, 0.6, 0.1),
        ("polygon", "d4b0f2", 0.4, 0.1, 0.35, 0.78, 0.5, 0.97, 0.49, 0.1),
        ("oval", "6b6670", 0.5, 0.1, 0.32, 0.09),
    ],
}


@cache
def thing(name: str) -> Cutout:
    canvas = Canvas(1, 1, 256)
    for stroke, *arguments in THINGS[name]:
        getattr(canvas, stroke)(*arguments)
    return _cut_out(canvas)


@cache
def stand(colour: str) -> Cutout:
    """A round plinth with a label, 0.6 m wide and 1.1 m high."""
    canvas = Canvas(0.6, 1.1, 256)
    canvas.oval(colour, 0.3, 0.08, 0.26, 0.07)
    canvas.box(colour, 0.04, 0.08, 0.52, 0.92)
    canvas.oval(tinted(colour, 0.7), 0.3, 0.98, 0.285, 0.085)
    canvas.oval(tinted(colour, 1.2), 0.3, 1.005, 0.285, 0.085)
    canvas.box(CREAM, 0.2, 0.72, 0.2, 0.12)
    for row in range(3):
        canvas.line(DARK, 0.006, 0.225, 0.81 - row * 0.03, 0.375 - row * 0.03, 0.81 - row * 0.03)
    return _cut_out(canvas)


@cache
def passer(look: int, pose: int) -> Cutout:
    """Someone in mid-stride, 0.7 m wide and 1.8 m high."""
    canvas = Canvas(0.7, 1.8, 100)
    coat, skin = COATS[look % len(COATS)], SKINS[look % len(SKINS)]
    for side in (-1, 1):
        lift = 0.06 * (1 + side * sin(2 * pi * pose / STRIDE_POSES))
        canvas.line("39414f", 0.14, 0.35 + side * 0.09, 0.9, 0.35 + side * 0.08, 0.12 + lift)
        canvas.oval(DARK, 0.35 + side * 0.085, 0.06 + lift, 0.075, 0.05)
        canvas.oval(skin, 0.35 + side * 0.27, 0.88 - lift, 0.04, 0.06)
        canvas.line(tinted(coat, 0.9), 0.1, 0.35 + side * 0.2, 1.39, 0.35 + side * 0.27, 0.97 - lift)
    canvas.box(skin, 0.31, 1.42, 0.08, 0.12)
    canvas.polygon(coat, 0.17, 0.84, 0.53, 0.84, 0.56, 1.43, 0.35, 1.48, 0.14, 1.43)
    canvas.oval(("3a2a20", "a8763e", "20202a")[look % 3], 0.35, 1.65, 0.115, 0.125)
    canvas.oval(skin, 0.35, 1.6, 0.09, 0.105)
    return _cut_out(canvas)


@cache
def hands(look: int) -> Cutout:
    """Two forearms that reach up to hold something that is a quarter from the top."""
    canvas = Canvas(1.4, 1.4, 220)
    skin = SKINS[look % len(SKINS)]
    for side in (-1, 1):
        x = 0.7 + side * np.array([0.6, 0.3, 0.225, 0.2, 0.15])
        canvas.line(skin, 0.095, x[1], 0.85, x[2], 1.0)
        canvas.oval(skin, x[2], 1.04, 0.062, 0.09)
        for finger in range(4):
            y = 1.0 + finger * 0.036
            canvas.line(tinted(skin, 0.8), 0.036, x[3], y, x[4], y + 0.04)
            canvas.line(skin, 0.027, x[2], y - 0.01, x[4], y + 0.04)
        canvas.line(COATS[look % len(COATS)], 0.15, x[0], 0.08, x[1], 0.84)
    return _cut_out(canvas)


def _cut_out(canvas: Canvas) -> Cutout:
    canvas.round_off()
    canvas.roughen(0.02)
    sizes = [canvas.pixels]
    while min(sizes[-1].shape[:2]) > 8:
        sizes.append(cv2.resize(sizes[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return tuple(sizes)
