"""Simulated labels with a known truth, from crowds that are as good or as bad as asked."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator.demo.annotators import crowd_viewings, make_crowd
from annotator.demo.script import plan_corpus
from engine.chunks import plan_chunks
from engine.intervals import Interval, Intervals
from engine.marks import Mark, Track, Viewing


@dataclass(frozen=True)
class Crowd:
    """The faults of a typical person on a typical chunk. People and chunks scale them, log-normally."""

    jitter_s: float
    miss_share: float
    false_a_minute: float
    skill_spread: float = 0.5
    difficulty_spread: float = 0.0
    pool: int = 30
    gap_s: float = 16


CROWDS = {
    "careful": Crowd(jitter_s=0.7, miss_share=0.08, false_a_minute=0.1),
    "loose": Crowd(jitter_s=2.0, miss_share=0.25, false_a_minute=0.4),
    "poor": Crowd(jitter_s=3.0, miss_share=0.4, false_a_minute=0.8),
    "forgetful": Crowd(jitter_s=1.5, miss_share=0.5, false_a_minute=0.1),
    "eager": Crowd(jitter_s=1.5, miss_share=0.1, false_a_minute=1.5),
    "rare events": Crowd(jitter_s=1.5, miss_share=0.2, false_a_minute=0.3, gap_s=250),
    "mixed": Crowd(
        jitter_s=1.2, miss_share=0.15, false_a_minute=0.25, skill_spread=0.7, difficulty_spread=0.7
    ),
}


class Simulated(NamedTuple):
    viewings: list[Viewing]
    truth: dict[str, Track]
    durations: dict[str, int]


def marked_walks(hours: int) -> Simulated:
    """Half-hour walks, three to a recorder as in the paper, with ten of the demo's people on each chunk."""
    walks = plan_corpus(60 * hours, seed=7, recorders=round(hours * 9 / 14))
    crowd = make_crowd(size=30, spammers=2, seed=7)
    return Simulated(
        [viewing for walk in walks for viewing in crowd_viewings(walk, crowd, per_chunk=10)],
        {walk.name: Track(walk.truth, Intervals([(0, walk.duration_ms)])) for walk in walks},
        {walk.name: walk.duration_ms for walk in walks},
    )


def true_intervals(duration_ms: int, random: np.random.Generator, gap_s: float = Crowd.gap_s) -> Intervals:
    """By default about 1.3 a minute with a median of 11 s, as in Su and Grauman's corpus."""
    count = duration_ms // 10_000 + 2
    steps_s = 1 + random.lognormal(np.log([gap_s, 10.3]), 1.0, (count, 2))
    times_ms = np.cumsum(1000 * steps_s).astype(int).reshape(-1, 2)
    return (Intervals(map(tuple, times_ms.tolist())) & Intervals([(0, duration_ms)])).at_least(1000)


def look(
    truth: Intervals, chunk: Interval, crowd: Crowd, scale: float, random: np.random.Generator
) -> Intervals:
    """What one person marks in a chunk, with faults `scale` times the typical ones."""
    miss_odds = scale * crowd.miss_share / (1 - crowd.miss_share)
    noticed = [item for item in truth.overlapping(chunk) if random.random() > miss_odds / (1 + miss_odds)]
    times_ms = np.reshape(noticed, (-1, 2)) + random.normal(
        0, 1000 * crowd.jitter_s * scale, (len(noticed), 2)
    )
    false_ms = random.uniform(*chunk, random.poisson(scale * crowd.false_a_minute * chunk.length_ms / 60_000))
    false_ms = np.column_stack((false_ms, false_ms + random.lognormal(np.log(7000), 0.7, len(false_ms))))
    pairs = np.concatenate((times_ms, false_ms)).astype(int).tolist()
    return (Intervals(map(tuple, pairs)) & Intervals([chunk])).at_least(1000)


def simulate(
    crowd: Crowd, videos: int, seed: int, people: int = 10, duration_ms: int = 1_860_000
) -> Simulated:
    random = np.random.default_rng(seed)
    carelessness = random.lognormal(0, crowd.skill_spread, crowd.pool)
    viewings, truth = [], {}
    for video in (f"walk{number:04}" for number in range(videos)):
        truth[video] = Track(true_intervals(duration_ms, random, crowd.gap_s), Intervals([(0, duration_ms)]))
        for chunk in plan_chunks(duration_ms):
            difficulty = random.lognormal(0, crowd.difficulty_spread)
            for person in random.choice(crowd.pool, people, replace=False):
                marked = look(truth[video].marked, chunk, crowd, difficulty * carelessness[person], random)
                viewings.append(Viewing(video, f"p{person:03}", tuple(Mark(*item) for item in marked), chunk))
    return Simulated(viewings, truth, dict.fromkeys(truth, duration_ms))


def spam(kind: str, duration_ms: int, random: np.random.Generator) -> tuple[Mark, ...]:
    """The marks of someone who marks `everything`, `nothing` or at `random`."""
    if kind == "random":
        return tuple(Mark(*item) for item in true_intervals(duration_ms, random))
    return (Mark(0, duration_ms),) if kind == "everything" else ()


def coded_scheme(
    videos: int, labels: int, people: int, seed: int = 0, events: int = 600
) -> tuple[list[Viewing], dict[str, int]]:
    """Videos that coders saw whole, with one of their `events` every 3 s, of a label drawn at random."""
    random, viewings, duration_ms = np.random.default_rng(seed), [], 3000 * events
    for video in (f"video{number:04}" for number in range(videos)):
        times_ms = np.sort(random.integers(duration_ms, size=2 * events)).reshape(-1, 2)
        kinds = random.integers(labels, size=len(times_ms))
        for person in range(people):
            drawn_ms = np.sort(
                (times_ms + random.normal(0, 150, times_ms.shape)).clip(0, duration_ms), axis=None
            )
            drawn_ms = drawn_ms.astype(int).reshape(-1, 2)
            noticed = (random.random(len(kinds)) > 0.1) & (drawn_ms[:, 0] < drawn_ms[:, 1])
            given = np.where(random.random(len(kinds)) > 0.05, kinds, random.permutation(kinds))
            for label in range(labels):
                marks = tuple(Mark(*pair) for pair in drawn_ms[noticed & (given == label)].tolist())
                viewings.append(Viewing(video, f"coder{person}", marks, label=f"label{label:02}"))
    return viewings, {viewing.video: duration_ms for viewing in viewings}
