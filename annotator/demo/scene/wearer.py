"""How the wearer's body and head carry out the script.

Each act sets aims for speed, place in the aisle and gaze. The body follows them with inertia, and
steps, sway and small head turns are laid on top. Being engaged has no signal of its own: a wait can
be stiller than a stare, and a stroll along a shelf as fast as a dawdle.
"""

from typing import NamedTuple

import cv2
import numpy as np

from annotator.demo.scene.aisle import Aisle
from annotator.demo.scene.decor import DECORS
from annotator.demo.script import SCENARIOS, Act, Doing, Walk

RATE_HZ = 60
THING_HEIGHT_M = 1.23
WALL_GAP_M = 0.36
DISPLAY_SPACING_M = 1.1
SHORTEST_LEG_M = 8


class Manner(NamedTuple):
    """What each act draws from: its share of the pace, the size of its head turns, and where it faces."""

    pace: tuple[float, float]
    looking_deg: tuple[float, float]
    hold_s: float
    aside_deg: tuple[float, float] = (0, 0)


MANNERS = {
    Doing.WALK: Manner((0.6, 1.1), (1, 8), 2.2),
    Doing.TURN: Manner((0.6, 1.0), (2, 8), 1.8),
    Doing.GLANCE: Manner((0.5, 1.0), (1, 5), 1.5, (25, 75)),
    Doing.DAWDLE: Manner((0.2, 0.5), (4, 22), 2.0, (0, 45)),
    Doing.WAIT: Manner((0, 0), (1, 18), 3.0, (0, 70)),
    Doing.STARE: Manner((0, 0), (1.5, 7), 1.6),
    Doing.CIRCLE: Manner((0, 0), (2, 6), 1.6),
    Doing.HANDLE: Manner((0, 0), (2, 7), 1.3),
    Doing.STROLL: Manner((0.12, 0.4), (2, 7), 1.5),
}


class Exhibit(NamedTuple):
    """A thing on a stand by the wall, and the act in which it is picked up, if any."""

    thing: str
    along_m: float
    side: int
    handled: Act | None = None


class Wearer:
    """The whole course of a walk, sampled at RATE_HZ, and the aisle and exhibits that it calls for."""

    def __init__(self, walk: Walk) -> None:
        self._walk, self._style = walk, walk.recorder
        self._chance = np.random.default_rng(walk.dice("wearer").getrandbits(64))
        self._count = walk.duration_ms * RATE_HZ // 1000 + RATE_HZ
        self._half_width_m = DECORS[walk.scenario].half_width_m
        self.exhibits: list[Exhibit] = []
        self.along_m, self.across_m = self._travel()
        self.aisle = Aisle(self.along_m[-1], self._half_width_m, self._corners())
        self._poses = self._carry_camera(*self._gaze())

    def pose(self, time_s: float) -> np.ndarray:
        """The camera's x, y and z in metres, and its heading, pitch (up) and roll in radians."""
        index, share = divmod(time_s * RATE_HZ, 1)
        before, after = self._poses[int(index) : int(index) + 2]
        return before + share * (after - before)

    def _span(self, act: Act) -> slice:
        last = act.end_ms == self._walk.duration_ms
        return slice(act.start_ms * RATE_HZ // 1000, self._count if last else act.end_ms * RATE_HZ // 1000)

    def _travel(self) -> tuple[np.ndarray, np.ndarray]:
        between = self._chance.uniform
        pace, across_m, roaming_m = np.zeros((3, self._count))
        lane_m = 0.0
        for act in self._walk.acts:
            span = self._span(act)
            pace[span] = between(*MANNERS[act.doing].pace)
            if act.thing:
                # Interest begins on the approach, before the feet stop.
                pace[span][: int(RATE_HZ * between(0, min(2.2, (act.end_ms - act.start_ms) / 2500)))] = 0.55
                reach_m = between(0.7, 0.9) if act.doing is Doing.HANDLE else between(0.75, 1.15)
                lane_m = act.side * (self._half_width_m - WALL_GAP_M - reach_m)
            elif act.doing in (Doing.WALK, Doing.TURN, Doing.DAWDLE):
                lane_m = between(-0.3, 0.3) * self._half_width_m
            across_m[span] = lane_m
            roaming_m[span] = 0.4 if act.doing is Doing.CIRCLE else between(0.01, 0.1)
        along_m = np.cumsum(_eased(pace, 0.45)) * self._style.pace_m_s / RATE_HZ
        along_m += _eased(roaming_m, 0.8) * np.tanh(self._wander(1.1)) * 1.5
        return along_m, _eased(across_m, 0.9) + 0.025 * self._wander(0.8)

    def _corners(self) -> list[tuple[float, int]]:
        """A corner wherever the script turns, if there is room for one."""
        busy_m = np.concatenate([[-np.inf], *(self.along_m[self._span(act)] for act in self._walk.engaged)])
        corners: list[tuple[float, int]] = []
        for act in self._walk.acts:
            along_m = float(self.along_m[self._span(act)].mean()) if act.doing is Doing.TURN else 0
            if along_m < (corners[-1][0] + SHORTEST_LEG_M if corners else 1):
                continue
            if np.abs(busy_m - along_m).min() > self._half_width_m + 1:
                corners.append((along_m, act.side))
        return corners

    def _gaze(self) -> tuple[np.ndarray, np.ndarray]:
        """The head's turn from the direction of travel, and its pitch."""
        aims = np.zeros((2, self._count))
        between = self._chance.uniform
        for act in self._walk.acts:
            span = self._span(act)
            if act.thing:
                aims[:, span] = self._attend(act)
            else:
                aims[0, span] = np.radians(act.side * between(*MANNERS[act.doing].aside_deg))
                aims[1, span] = np.radians(self._style.tilt_deg + self._chance.normal(-2, 4))
            aims[:, span] += self._look_about(MANNERS[act.doing], span.stop - span.start)
        turn, pitch = (_eased(aim, 0.24 / self._style.head_speed) for aim in aims)
        return turn, pitch

    def _attend(self, act: Act) -> np.ndarray:
        """Set out what the act is about, and return the turn and pitch that keep it in view."""
        along_m, across_m = self.along_m[self._span(act)], self.across_m[self._span(act)]
        places_m = np.arange(along_m[-1] + 0.3, along_m[0] + 0.2, -DISPLAY_SPACING_M)
        if act.doing is not Doing.STROLL or not places_m.size:
            places_m = np.array([np.median(along_m[len(along_m) // 2 :]) + self._chance.uniform(0.1, 0.5)])
        handled = act if act.doing is Doing.HANDLE else None
        things = SCENARIOS[self._walk.scenario].things
        for number, place_m in enumerate(places_m[::-1], things.index(act.thing)):
            self.exhibits.append(Exhibit(things[number % len(things)], place_m, act.side, handled))
        ahead_m = places_m[np.abs(places_m - along_m[:, None] - 0.45).argmin(axis=1)] - along_m
        aside_m = act.side * (self._half_width_m - WALL_GAP_M) - across_m
        dip = np.arctan2(THING_HEIGHT_M - self._style.eye_m, np.hypot(ahead_m, aside_m))
        # The eyes do part of the looking down.
        pitch = self._chance.uniform(0.5, 0.9) * dip + np.radians(self._style.tilt_deg) / 2
        return np.stack([np.arctan2(aside_m, ahead_m), pitch])

    def _look_about(self, manner: Manner, count: int) -> np.ndarray:
        """Offsets of turn and pitch, each held for a while."""
        size = np.radians(self._chance.uniform(*manner.looking_deg)) * self._style.restlessness
        holds = np.cumsum(self._chance.random(count) < 1 / (manner.hold_s * RATE_HZ))
        offsets = self._chance.normal(size=(2, holds.max(initial=0) + 1)).clip(-2, 2)
        return size * offsets[:, holds] * [[1], [0.45]]

    def _carry_camera(self, turn: np.ndarray, pitch: np.ndarray) -> np.ndarray:
        speed = np.hypot(np.gradient(self.along_m), np.gradient(self.across_m)) * RATE_HZ
        effort = np.minimum(speed / self._style.pace_m_s, 1.2)
        phase = np.cumsum(0.65 + 0.35 * effort + 0.04 * self._wander(1)) * self._style.step_hz / RATE_HZ
        bounce = self._style.bounce * effort * (1 + 0.2 * self._wander(0.6))
        step, stride = bounce * np.sin(2 * np.pi * phase), bounce * np.sin(np.pi * phase)
        drift = [np.radians(0.7 * self._wander(0.7) + 0.07 * self._wander(0.1)) for _ in range(3)]
        x, z = self.aisle.point(self.along_m, self.across_m + 0.015 * stride).T
        heading = _eased(self.aisle.heading(self.along_m + 0.5), 0.15) + turn
        return np.column_stack(
            [
                x,
                self._style.eye_m + 0.016 * step + 0.008 * self._wander(0.9),
                z,
                heading + np.radians(0.5) * stride + drift[0],
                np.clip(pitch + np.radians(0.4) * step + drift[1], -0.7, 0.4),
                np.radians(0.6) * stride + drift[2] + np.radians(1.2) * self._wander(3),
            ]
        )

    def _wander(self, smoothness_s: float) -> np.ndarray:
        """Smooth noise with a standard deviation of 1."""
        noise = _eased(self._chance.standard_normal(self._count), smoothness_s)
        return noise * np.sqrt(2 * np.sqrt(np.pi) * smoothness_s * RATE_HZ)


def _eased(signal: np.ndarray, sigma_s: float) -> np.ndarray:
    return cv2.GaussianBlur(signal[None], (0, 1), sigma_s * RATE_HZ)[0]
