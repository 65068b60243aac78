"""Where the exhibits, the passers-by and the wearer's hands are at each moment."""

from collections.abc import Iterator
from math import cos, hypot, sin
from typing import NamedTuple

import numpy as np

from annotator.demo.scene import props
from annotator.demo.scene.aisle import DEAD_END_M
from annotator.demo.scene.decor import DECORS
from annotator.demo.scene.wearer import RATE_HZ, THING_HEIGHT_M, WALL_GAP_M, Exhibit, Wearer
from annotator.demo.script import SCENARIOS, Act, Walk

SIGHT_M = 18
THING_M = 0.46
LIFT_S = 0.9


class Card(NamedTuple):
    """A cut-out that faces the camera. `key` is the same from frame to frame; `spin` is in radians."""

    key: tuple[str, int]
    cutout: props.Cutout
    centre: tuple[float, float, float]
    width_m: float
    height_m: float
    spin: float = 0


class Stage:
    def __init__(self, walk: Walk, wearer: Wearer) -> None:
        self._wearer = wearer
        self._stand = props.stand(DECORS[walk.scenario].stand)
        self._hands = props.hands(sum(walk.recorder.name.encode()))
        self._exhibits = wearer.exhibits + list(_ignored_exhibits(walk, wearer))
        self._along_m = np.array([exhibit.along_m for exhibit in self._exhibits])
        sides = np.array([exhibit.side for exhibit in self._exhibits])
        self._places = wearer.aisle.point(self._along_m, sides * (wearer.aisle.half_width_m - WALL_GAP_M))
        self._passers = _passers(walk, wearer)

    def cards(self, time_s: float) -> Iterator[Card]:
        here_m = self._wearer.along_m[int(time_s * RATE_HZ)]
        for index in np.flatnonzero(np.abs(self._along_m - here_m - SIGHT_M / 2 + 3) < SIGHT_M / 2 + 3):
            yield from self._exhibit(int(index), time_s)
        met_s, met_m, speed, across_m = self._passers.T
        along_m = met_m + speed * (time_s - met_s)
        near = np.flatnonzero((np.abs(along_m - here_m) < SIGHT_M) & (np.abs(time_s - met_s) < 40))
        for index, (x, z) in zip(near, self._wearer.aisle.point(along_m[near], across_m[near]), strict=True):
            pose = int(along_m[index] / 1.3 * props.STRIDE_POSES) % props.STRIDE_POSES
            yield Card(
                ("passer", int(index)), props.passer(index % len(props.COATS), pose), (x, 0.88, z), 0.68, 1.76
            )

    def _exhibit(self, index: int, time_s: float) -> Iterator[Card]:
        exhibit, (x, z) = self._exhibits[index], self._places[index]
        yield Card(("stand", index), self._stand, (x, 0.55, z), 0.6, 1.1)
        thing = Card(("thing", index), props.thing(exhibit.thing), (x, THING_HEIGHT_M, z), THING_M, THING_M)
        lifted = _lifted(exhibit.handled, time_s) if exhibit.handled else 0
        if not lifted:
            yield thing
            return
        held = self._held(thing, time_s, lifted)
        yield held
        x, y, z = held.centre
        yield held._replace(
            key=("hands", index),
            cutout=self._hands,
            centre=(x, y - 0.27 - 0.5 * (1 - lifted), z),
            width_m=0.9,
            height_m=0.9,
            spin=held.spin / 3,
        )

    def _held(self, thing: Card, time_s: float, lifted: float) -> Card:
        """The thing drawn towards the wearer, and turned this way and that."""
        eye_x, eye_y, eye_z = self._wearer.pose(time_s)[:3]
        x, y, z = thing.centre
        fumble = [sin(rate * time_s + 2 * sin(0.37 * rate * time_s)) for rate in (1.1, 1.4, 0.9, 1.7)]
        pull = lifted * (1 - (0.55 + 0.04 * fumble[0]) / hypot(x - eye_x, z - eye_z))
        centre = (
            x + pull * (eye_x - x),
            y + lifted * (eye_y - 0.21 - y + 0.02 * fumble[1]),
            z + pull * (eye_z - z) + 0.025 * lifted * fumble[2],
        )
        size_m = THING_M * (1 - 0.36 * lifted)
        width_m = size_m * cos(0.5 * lifted * fumble[2])
        return thing._replace(centre=centre, width_m=width_m, height_m=size_m, spin=0.3 * lifted * fumble[3])


def _lifted(act: Act, time_s: float) -> float:
    """From 0, on its stand, to 1, in the hands. People look before they reach."""
    start_s, end_s = act.start_ms / 1000, act.end_ms / 1000
    reach_s = start_s + min(4, 0.3 * (end_s - start_s))
    share = min(max(min(time_s - reach_s, end_s - 0.3 - time_s) / LIFT_S, 0), 1)
    return share * share * (3 - 2 * share)


def _ignored_exhibits(walk: Walk, wearer: Wearer) -> Iterator[Exhibit]:
    """More of the same things, so that the mere sight of one says nothing."""
    dice = walk.dice("exhibits")
    for along_m in np.arange(-6, wearer.along_m[-1] + DEAD_END_M / 2, 3.0):
        side = dice.choice((-1, 1))
        taken = any(other.side == side and abs(other.along_m - along_m) < 1.8 for other in wearer.exhibits)
        if not taken and not wearer.aisle.has_corner_near(along_m):
            yield Exhibit(dice.choice(SCENARIOS[walk.scenario].things), along_m, side)


def _passers(walk: Walk, wearer: Wearer) -> np.ndarray:
    """A row for each: when and where they pass the wearer, their speed, and their place across the aisle."""
    dice = walk.dice("passers")
    rows = []
    for _ in range(1 + walk.duration_ms // 16_000):
        met = dice.randrange(len(wearer.along_m))
        across_m = wearer.across_m[met] - np.copysign(dice.uniform(0.9, 1.2), wearer.across_m[met])
        speed = dice.choice((-1, -1, 1.5)) * dice.uniform(0.9, 1.3)
        rows.append((met / RATE_HZ, wearer.along_m[met], speed, across_m))
    return np.array(rows)
