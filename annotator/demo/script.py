"""What a simulated wearer does, second by second. The truth follows from it; no picture is needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from math import exp, log, sqrt
from random import Random
from statistics import NormalDist
from typing import NamedTuple

from engine.intervals import Interval, Intervals
from engine.marks import Mark, Role, VideoInfo, Viewing

SHORTEST_S = 1.2
LONGEST_S = 330
SHORTEST_GAP_S = 2.0
CLARITIES = ("Obvious", "Fairly clear", "Subtle")


class Doing(StrEnum):
    WALK = "walk"
    TURN = "turn"
    GLANCE = "glance"
    DAWDLE = "dawdle"
    WAIT = "wait"
    STARE = "stare"
    CIRCLE = "circle"
    HANDLE = "handle"
    STROLL = "stroll"


DESCRIPTIONS = {
    Doing.STARE: "Stops to look at the {}",
    Doing.CIRCLE: "Views the {} from several sides",
    Doing.HANDLE: "Picks up the {}",
    Doing.STROLL: "Moves along the display, beginning with the {}",
}
"""The ways of being engaged."""

PASTIMES = {
    Doing.WALK: (4.0, 2.0, 8.0),
    Doing.TURN: (1.5, 3.0, 5.0),
    Doing.GLANCE: (3.0, 0.6, 1.8),
    Doing.DAWDLE: (1.2, 3.0, 10.0),
    Doing.WAIT: (1.3, 3.0, 22.0),
}
"""The ways of not being engaged: how often each is chosen, and its least and greatest length in seconds."""


class Scenario(NamedTuple):
    """The first three figures are those of Su and Grauman (2016). `habits` weighs the ways of engaging."""

    engaged_share: float
    intervals_per_minute: float
    median_s: float
    habits: tuple[float, float, float, float]
    things: tuple[str, ...]


SCENARIOS = {
    "mall": Scenario(0.305, 1.19, 7.5, (3, 1, 3, 3), ("handbag", "shirt", "clock", "boot", "lamp")),
    "market": Scenario(0.451, 1.22, 12.1, (2, 1, 5, 3), ("apple", "pineapple", "bottle", "cheese", "melon")),
    "museum": Scenario(0.580, 1.50, 13.3, (4, 3, 0.5, 3), ("vase", "globe", "mask", "painting", "crystal")),
}


class Recorder(NamedTuple):
    """One person's way of moving and of wearing the camera. Figures without a unit are 1 on average."""

    name: str
    pace_m_s: float
    step_hz: float
    eye_m: float
    tilt_deg: float
    view_deg: float
    bounce: float
    restlessness: float
    head_speed: float
    idleness: float


class Act(NamedTuple):
    """`side` is -1 for the left of the aisle and 1 for the right. Only engaged acts have a `thing`."""

    doing: Doing
    start_ms: int
    end_ms: int
    side: int
    thing: str = ""
    clarity: str = ""

    @property
    def mark(self) -> Mark:
        answers = {
            "touched": "Yes" if self.doing is Doing.HANDLE else "No",
            "clarity": self.clarity,
            "description": DESCRIPTIONS[self.doing].format(self.thing),
        }
        return Mark(self.start_ms, self.end_ms, answers=answers)


@dataclass(frozen=True)
class Walk:
    """One video's script. Its acts follow each other from 0 to the end."""

    name: str
    scenario: str
    recorder: Recorder
    acts: tuple[Act, ...]
    seed: int

    @property
    def duration_ms(self) -> int:
        return self.acts[-1].end_ms

    @property
    def engaged(self) -> list[Act]:
        return [act for act in self.acts if act.thing]

    @property
    def truth(self) -> Intervals:
        return Intervals((act.start_ms, act.end_ms) for act in self.engaged)

    @property
    def reference(self) -> Viewing:
        marks = tuple(act.mark for act in self.engaged)
        return Viewing(self.name, "truth", marks, Interval(0, self.duration_ms), Role.REFERENCE)

    @property
    def info(self) -> VideoInfo:
        return VideoInfo(self.name, None, self.duration_ms, self.recorder.name, self.scenario)

    def dice(self, purpose: str) -> Random:
        """A random generator for one purpose, so that drawing more from it does not change the others."""
        return Random(f"{self.seed} {self.name} {purpose}")


def make_recorder(name: str, seed: int = 0) -> Recorder:
    between = Random(f"{seed} {name}").uniform
    return Recorder(
        name,
        pace_m_s=between(0.8, 1.35),
        step_hz=between(1.5, 2.0),
        eye_m=between(1.48, 1.75),
        tilt_deg=between(-9, 2),
        view_deg=between(66, 82),
        bounce=between(0.5, 1.5),
        restlessness=between(0.6, 1.4),
        head_speed=between(0.7, 1.3),
        idleness=between(0.6, 1.4),
    )


def plan_walk(
    name: str,
    scenario: str,
    recorder: Recorder,
    duration_s: int,
    seed: int = 0,
    engaged_s: Sequence[float] | None = None,
) -> Walk:
    """A walk with the scenario's statistics, or with engaged intervals of just the lengths `engaged_s`."""
    dice = Random(f"{seed} {name} script")
    place = SCENARIOS[scenario]
    lengths_s = _engaged_lengths(place, duration_s, dice) if engaged_s is None else engaged_s
    spare_s = duration_s - sum(lengths_s) - SHORTEST_GAP_S * (len(lengths_s) + 1)
    if spare_s < 0:
        raise ValueError("The engaged intervals do not fit into the walk.")
    shares = [dice.gammavariate(1.4, 1) for _ in range(len(lengths_s) + 1)]
    seconds_per_share = spare_s / sum(shares)
    acts: list[Act] = []
    now_ms = 0
    for length_s, share in zip(lengths_s, shares, strict=False):
        start_ms = now_ms + round(1000 * (SHORTEST_GAP_S + share * seconds_per_share))
        acts += _pastimes(now_ms, start_ms, recorder, dice)
        now_ms = start_ms + round(1000 * length_s)
        acts.append(_engagement(start_ms, now_ms, place, dice))
    acts += _pastimes(now_ms, 1000 * duration_s, recorder, dice)
    return Walk(name, scenario, recorder, tuple(acts), seed)


def plan_corpus(minutes: float, seed: int = 0, recorders: int = 6, walks_each: int = 3) -> list[Walk]:
    """Walks of equal length, in which each recorder visits the scenarios in turn."""
    duration_s = round(60 * minutes / (recorders * walks_each))
    scenarios = list(SCENARIOS)
    walks = []
    for number in range(recorders):
        recorder = make_recorder(f"recorder-{number + 1}", seed)
        for visit in range(walks_each):
            scenario = scenarios[(number + visit) % len(scenarios)]
            name = f"simulated-{scenario}-{number + 1}-{visit + 1}"
            walks.append(plan_walk(name, scenario, recorder, duration_s, seed))
    return walks


def _engaged_lengths(place: Scenario, duration_s: int, dice: Random) -> list[float]:
    """Log-normal lengths, one from each of equal slices of probability, so that short walks are typical."""
    mean_s = 60 * place.engaged_share / place.intervals_per_minute
    log_length = NormalDist(log(place.median_s), sqrt(2 * log(mean_s / place.median_s)))
    count = int(place.intervals_per_minute * duration_s / 60 + dice.random())
    draws = (log_length.inv_cdf((index + dice.uniform(0.001, 0.999)) / count) for index in range(count))
    lengths_s = [min(max(exp(draw), SHORTEST_S), LONGEST_S) for draw in draws]
    room_s = 0.9 * duration_s - SHORTEST_GAP_S * (count + 1)
    if lengths_s and sum(lengths_s) > room_s:
        lengths_s[-1] -= sum(lengths_s) - room_s
    dice.shuffle(lengths_s)
    kept_s = [length_s for length_s in lengths_s if length_s >= SHORTEST_S]
    return kept_s if sum(kept_s) <= room_s + 0.001 else []


def _engagement(start_ms: int, end_ms: int, place: Scenario, dice: Random) -> Act:
    length_ms = end_ms - start_ms
    if length_ms < 4000:
        doing, doubt = dice.choice((Doing.STARE, Doing.STROLL)), 1
    else:
        doing, doubt = dice.choices(list(DESCRIPTIONS), place.habits)[0], 0
    doubt += (doing is Doing.STROLL) + (doing is not Doing.HANDLE and dice.random() < 0.3)
    return Act(
        doing, start_ms, end_ms, dice.choice((-1, 1)), dice.choice(place.things), CLARITIES[min(doubt, 2)]
    )


def _pastimes(start_ms: int, end_ms: int, recorder: Recorder, dice: Random) -> Iterator[Act]:
    weights = [
        weight * (recorder.idleness if doing is Doing.WAIT else 1) for doing, (weight, *_) in PASTIMES.items()
    ]
    doings, cuts_ms = [], [start_ms]
    doing = dice.choices((Doing.WALK, Doing.DAWDLE, Doing.WAIT), (6, 2, 1))[0]
    while cuts_ms[-1] < end_ms:
        doings.append(doing)
        cuts_ms.append(min(end_ms, cuts_ms[-1] + round(1000 * dice.uniform(*PASTIMES[doing][1:]))))
        doing = dice.choices(list(PASTIMES), weights)[0]
    for doing, (from_ms, to_ms) in zip(doings, pairwise(cuts_ms), strict=True):
        yield Act(doing, from_ms, to_ms, dice.choice((-1, 1)))
