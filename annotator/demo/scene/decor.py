"""The walls, floor and ceiling of each scenario, packed into one texture."""

from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from annotator.demo.scene.canvas import Canvas, tinted
from annotator.demo.scene.props import CREAM, DARK, GOLD, LEAF

PIXELS_PER_M = 160
HEIGHT_M = 3.2
BAY_M = 3.2
BAYS = 8
WALL_M = BAYS * BAY_M
TILE_M = HEIGHT_M
TILE_PX = round(TILE_M * PIXELS_PER_M)
WALL_PX = BAYS * TILE_PX
BRIGHTS = ("d94f45", "f0a030", "f2d050", "5aa860", "3a9ca8", "3f74c0", "8a62b0", "e888a0", "f2ede0")


def _market_bay(wall: Canvas, x: float, number: int, dice: Random) -> None:
    sign = ("FRUIT", "CEREAL", "DRINKS", "PASTA", "VEGETABLES", "TEA", "JUICE", "SNACKS")[number]
    wall.box("efe9da", x, 0, BAY_M, HEIGHT_M)
    wall.box("3f8f5a", x, 2.4, BAY_M, 0.45)
    wall.text(CREAM, sign, x + BAY_M / 2, 2.52, 0.24)
    wall.box("55504c", x + 0.05, 0, BAY_M - 0.1, 2.25)
    goods = (_produce, _packets, _bottles, _packets)[number % 4]
    for y in np.arange(0.18, 2, 0.41):
        for left in x + 0.1 + 0.75 * np.arange(4):
            goods(wall, left, y, dice)
        wall.box("d8d8d4", x + 0.05, y - 0.055, BAY_M - 0.1, 0.055)
        for left in x + 0.4 + 0.75 * np.arange(4):
            wall.box("f7d842", left, y - 0.048, 0.1, 0.04)


def _produce(wall: Canvas, left: float, y: float, dice: Random) -> None:
    colour = dice.choice(("d8402f", "f09425", "efd040", "7cb342", "7b3f8c"))
    for index in range(21):
        x, height = left + 0.07 + index % 7 * 0.096 + dice.gauss(0, 0.008), y + 0.25 - index // 7 * 0.065
        wall.oval(tinted(colour, dice.uniform(0.7, 1)), x, height, 0.05)
        wall.oval(tinted(colour, 1.2), x - 0.015, height + 0.017, 0.015)
    wall.box("c09560", left, y, 0.72, 0.11)


def _packets(wall: Canvas, left: float, y: float, dice: Random) -> None:
    (colour, emblem), count, height = dice.sample(BRIGHTS, 2), dice.randint(3, 5), dice.uniform(0.22, 0.32)
    width = 0.73 / count
    for x in left + width * np.arange(count):
        wall.box(tinted(colour, dice.uniform(0.85, 1)), x, y, width - 0.02, height)
        wall.box(CREAM, x + 0.02, y + 0.72 * height, width - 0.06, 0.04)
        wall.oval(emblem, x + width / 2 - 0.01, y + 0.35 * height, 0.045)


def _bottles(wall: Canvas, left: float, y: float, dice: Random) -> None:
    colour, label = dice.sample(BRIGHTS, 2)
    for x in left + 0.12 * np.arange(6):
        wall.box(colour, x + 0.01, y, 0.09, 0.19)
        wall.polygon(colour, x + 0.01, y + 0.19, x + 0.1, y + 0.19, x + 0.068, y + 0.3, x + 0.042, y + 0.3)
        wall.box(label, x + 0.01, y + 0.06, 0.09, 0.08)


def _mall_bay(wall: Canvas, x: float, number: int, dice: Random) -> None:
    sign = ("FASHION", "BOOKS", "OUTLET", "GIFTS", "SPORTS", "TOYS", "STYLE", "GAMES")[number]
    colour = BRIGHTS[3 * number % 8]
    wall.box("e9e2d8", x, 0, BAY_M, HEIGHT_M)
    wall.box(tinted(colour, 0.7), x + 0.2, 0, 2.8, 2.95)
    wall.text("ffffff", sign, x + BAY_M / 2, 2.53, 0.3)
    wall.box("fbf0d8", x + 0.3, 0.25, 2.6, 2.1)
    if number % 2:
        for y in np.arange(0.35, 2, 0.48):
            wall.box("a87c50", x + 0.3, y - 0.04, 2.6, 0.04)
            for left in x + 0.42 + 0.8 * np.arange(3):
                _packets(wall, left, y, dice)
        return
    for y in (1.25, 2.2):
        wall.line("77777f", 0.02, x + 0.3, y, x + 2.9, y)
        for middle in x + 0.62 + 0.49 * np.arange(5):
            cloth, hem = dice.choice(BRIGHTS[:8]), y - dice.uniform(0.6, 0.85)
            wall.line(
                tinted(cloth, 0.85), 0.09, middle - 0.18, y - 0.3, middle, y - 0.08, middle + 0.18, y - 0.3
            )
            wall.polygon(
                cloth, middle - 0.11, y - 0.1, middle + 0.11, y - 0.1, middle + 0.17, hem, middle - 0.17, hem
            )
            wall.box(CREAM, middle - 0.12, y - 0.42, 0.24, 0.035)


def _museum_bay(wall: Canvas, x: float, number: int, dice: Random) -> None:
    colour = ("8c3b3b", "35606b")[number // 4]
    wall.box(colour, x, 0, BAY_M, HEIGHT_M)
    for stripe in x + np.arange(0, BAY_M, 0.16):
        wall.box(tinted(colour, 1.1), stripe, 0, 0.07, HEIGHT_M)
    for bottom, height in ((0, 0.75), (2.9, 0.3)):
        wall.box("e6dcc8", x, bottom, BAY_M, height)
    for panel in x + 0.3 + 0.95 * np.arange(3):
        wall.box("c9bca2", panel, 0.18, 0.8, 0.42)
    wall.box("f0e8d6", x, 0, 0.22, HEIGHT_M)
    width, height = dice.uniform(1.2, 1.9), dice.uniform(0.9, 1.25)
    left, bottom = x + 1.7 - width / 2, 1.85 - height / 2
    for frame, margin in ((DARK, 0.115), (GOLD, 0.1), ("8f6a20", 0.03)):
        wall.box(frame, left - margin, bottom - margin, width + 2 * margin, height + 2 * margin)
    wall.box(dice.choice(("a8d0e8", "f5c08a", "c8b8e0")), left, bottom, width, height)
    wall.oval("fff4c8", left + width * dice.uniform(0.2, 0.8), bottom + 0.8 * height, 0.1)
    land = dice.choice((LEAF, "3f6f9f", "b0703a"))
    for ridge in range(4):
        xs = np.linspace(left, left + width, 9)
        skyline = [v for at in xs for v in (at, bottom + height * (dice.uniform(0.55, 0.72) - 0.15 * ridge))]
        wall.polygon(tinted(land, 1.45 - 0.27 * ridge), left, bottom, *skyline, left + width, bottom)
    wall.box(CREAM, left + width + 0.18, 1.3, 0.18, 0.12)


class Decor(NamedTuple):
    half_width_m: float
    paint_bay: Callable[[Canvas, float, int, Random], None]
    floor: tuple[str, str]
    boards: tuple[int, int]
    stand: str


DECORS = {
    "mall": Decor(2.5, _mall_bay, ("e0d6c6", "bfb09c"), (4, 4), "7f95a8"),
    "market": Decor(1.9, _market_bay, ("d9d6cc", "c4c8c0"), (8, 8), "b08552"),
    "museum": Decor(2.4, _museum_bay, ("b5824e", "a3703f"), (16, 3), "d5d0c8"),
}


@lru_cache(maxsize=1)
def atlas(scenario: str) -> np.ndarray:
    """Wall, floor and ceiling side by side, each in all its sizes: see `_ripmap`."""
    decor, dice = DECORS[scenario], Random(scenario)
    wall = Canvas(WALL_M, HEIGHT_M, PIXELS_PER_M)
    for number in range(BAYS):
        decor.paint_bay(wall, number * BAY_M, number, dice)
    wall.light(np.outer((0.85, 1.02, 1.04, 1, 0.92, 0.78), np.tile((0.9, 1.03, 1.03, 0.9), BAYS)))
    surfaces = (wall, _floor(decor, dice), _ceiling())
    for surface in surfaces:
        surface.roughen(0.018)
    return np.hstack([_ripmap(surface.pixels) for surface in surfaces])


def _floor(decor: Decor, dice: Random) -> Canvas:
    floor = Canvas(TILE_M, TILE_M, PIXELS_PER_M)
    floor.box(tinted(decor.floor[1], 0.75), 0, 0, TILE_M, TILE_M)
    width, length = TILE_M / np.array(decor.boards)
    for column, row in np.ndindex(decor.boards):
        colour = tinted(decor.floor[(column + row) % 2], dice.uniform(0.95, 1.05))
        floor.box(colour, column * width + 0.008, row * length + 0.008, width - 0.022, length - 0.022)
    return floor


def _ceiling() -> Canvas:
    ceiling = Canvas(TILE_M, TILE_M, PIXELS_PER_M)
    ceiling.box("b8b6b2", 0, 0, TILE_M, TILE_M)
    for column, row in np.ndindex(4, 4):
        colour = "ffffff" if (column % 2, row) == (1, 1) else "d9d7d2"
        ceiling.box(colour, 0.8 * column + 0.015, 0.8 * row + 0.015, 0.77, 0.77)
    return ceiling


def _ripmap(picture: np.ndarray) -> np.ndarray:
    """The picture at every halving of its width and, apart from that, of its height.

    Surfaces seen from far or at a slant would shimmer if read at full size. Along either axis, the
    point at share u of the copy with scale s lies at (2 + s (u - 2)) times the picture's size.
    """
    for axis in (0, 1):
        copies = [picture]
        while copies[-1].shape[axis] > 1:
            fx, fy = (0.5, 1.0) if axis else (1.0, 0.5)
            copies.append(cv2.resize(copies[-1], None, fx=fx, fy=fy, interpolation=cv2.INTER_AREA))
        picture = np.concatenate([*copies, copies[-1]], axis)
    return picture
