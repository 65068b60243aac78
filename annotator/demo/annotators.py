"""Simulated people who mark a walk from its script, with the faults of real ones."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from annotator.demo.script import CLARITIES, SCENARIOS, Act, Doing, Walk
from engine.chunks import plan_chunks
from engine.intervals import Interval, frame_to_ms, ms_to_frame
from engine.marks import Mark, Role, Viewing

PLAYER_FPS = 15
SHORTEST_MARK_MS = 1000
MISS_CHANCE = dict(zip(CLARITIES, (0.03, 0.12, 0.3), strict=True))
MISTAKE_CHANCE = {Doing.WAIT: 0.12, Doing.DAWDLE: 0.08, Doing.GLANCE: 0.05}
"""People are fooled by the same stretches, so their errors are not independent."""


class Person(NamedTuple):
    """`missing` and `imagining` scale the chances of misses and false marks; padding widens marks."""

    name: str
    jitter_ms: float = 600
    padding_ms: float = 0
    missing: float = 1
    imagining: float = 1
    spammer: bool = False


def make_crowd(size: int = 10, spammers: int = 1, seed: int = 0) -> list[Person]:
    """People of mixed skill. The last `spammers` of them mark at random."""
    dice = Random(f"{seed} crowd")
    crowd = []
    for number in range(1, size + 1):
        carelessness, eagerness = dice.lognormvariate(0, 0.5), dice.lognormvariate(0, 0.4)
        crowd.append(
            Person(
                f"simulated-{number:02}",
                jitter_ms=600 * carelessness,
                padding_ms=dice.gauss(0, 300),
                missing=carelessness / eagerness,
                imagining=carelessness * eagerness,
                spammer=number > size - spammers,
            )
        )
    return crowd


def crowd_viewings(walk: Walk, crowd: Sequence[Person], per_chunk: int | None = None) -> list[Viewing]:
    """Every chunk as marked by `per_chunk` of the crowd (by default all), in a random order of arrival."""
    dice = walk.dice("arrivals")
    return [
        view(walk, person, chunk)
        for chunk in plan_chunks(walk.duration_ms)
        for person in dice.sample(crowd, per_chunk or len(crowd))
    ]


def recorder_viewing(walk: Walk) -> Viewing:
    """The wearer's own marks: they know what drew them, but recall its bounds loosely."""
    wearer = Person(walk.recorder.name, jitter_ms=1500, padding_ms=500, missing=1.5, imagining=2)
    return view(walk, wearer, Interval(0, walk.duration_ms), Role.RECORDER)


def view(walk: Walk, person: Person, seen: Interval, role: Role = Role.CROWD) -> Viewing:
    """One person's marks on one stretch: on whole frames, apart, and at least a second long."""
    dice = walk.dice(f"{person.name} {seen.start_ms}")
    marks = _spam(seen, dice) if person.spammer else _judge(walk, person, seen, dice)
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.start_ms):
        start_ms = max(on_frame(mark.start_ms), kept[-1].end_ms if kept else seen.start_ms)
        end_ms = min(on_frame(mark.end_ms), seen.end_ms)
        if end_ms - start_ms >= SHORTEST_MARK_MS:
            kept.append(Mark(start_ms, end_ms, answers=mark.answers))
    return Viewing(walk.name, person.name, tuple(kept), seen, role)


def difficulty(walk: Walk, seen: Interval) -> float:
    """How much a chunk multiplies everybody's errors: typically 1, and from 0.3 to 3 for most."""
    return walk.dice(f"difficulty {seen.start_ms}").lognormvariate(0, 0.6)


def _judge(walk: Walk, person: Person, seen: Interval, dice: Random) -> Iterator[Mark]:
    hardness = difficulty(walk, seen)
    for act in walk.acts:
        if act.end_ms <= seen.start_ms or act.start_ms >= seen.end_ms:
            continue
        if act.thing:
            if dice.random() > min(0.8, MISS_CHANCE[act.clarity] * person.missing * hardness):
                yield from _drawn(act, person, hardness, dice)
        elif dice.random() < min(0.7, MISTAKE_CHANCE.get(act.doing, 0) * person.imagining * hardness):
            thing = dice.choice(SCENARIOS[walk.scenario].things)
            imagined = act._replace(doing=Doing.STARE, thing=thing, clarity=CLARITIES[-1])
            yield from _drawn(imagined, person, hardness, dice)


def _drawn(act: Act, person: Person, hardness: float, dice: Random) -> Iterator[Mark]:
    """An act as someone marks it: with loose ends, now and then in two pieces or with another answer."""
    jitter_ms = person.jitter_ms * hardness**0.5
    start_ms = round(dice.gauss(act.start_ms - person.padding_ms, jitter_ms))
    end_ms = round(dice.gauss(act.end_ms + person.padding_ms, 1.4 * jitter_ms))
    answers = dict(act.mark.answers)
    if dice.random() < 0.35:
        answers["clarity"] = dice.choice(CLARITIES)
    if dice.random() < 0.04:
        answers["touched"] = "No" if answers["touched"] == "Yes" else "Yes"
    if end_ms - start_ms > 15_000 and dice.random() < 0.15 * person.missing * hardness:
        pause_ms = dice.randint(start_ms + 3000, end_ms - 8000)
        yield Mark(start_ms, pause_ms, answers=answers)
        start_ms = pause_ms + dice.randint(1000, 5000)
    yield Mark(start_ms, end_ms, answers=answers)


def _spam(seen: Interval, dice: Random) -> Iterator[Mark]:
    for _ in range(1 + seen.length_ms // 35_000):
        start_ms = dice.randrange(*seen)
        answers = {"touched": dice.choice(("Yes", "No")), "clarity": CLARITIES[0], "description": "object"}
        yield Mark(start_ms, start_ms + dice.randint(2000, 30_000), answers=answers)


def on_frame(time_ms: int) -> int:
    return frame_to_ms(ms_to_frame(time_ms, PLAYER_FPS), PLAYER_FPS)
