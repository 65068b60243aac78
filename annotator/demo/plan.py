"""What the demo study holds. It is sized to be built within a minute on two cores."""

from typing import NamedTuple

from annotator.demo.annotators import make_crowd
from annotator.demo.script import Walk, make_recorder, plan_walk

SEED = 0
NAME = "Demo: simulated walks"
# Short chunks, and no duty to watch them through, let a visitor try the editor in a minute.
DESIGN = {"simulated": True, "chunk_s": 60, "overlap_s": 10, "annotators_per_chunk": 8, "must_watch": False}
CROWD = make_crowd(size=8, spammers=1, seed=SEED)


class Shot(NamedTuple):
    """`people` of the crowd mark each chunk. The other places are left for visitors."""

    walk: Walk
    size: tuple[int, int]
    people: int


def _walk(scenario: str, recorder: str, duration_s: int, *engaged_s: float) -> Walk:
    name = f"simulated-{scenario}-{recorder}"
    return plan_walk(name, scenario, make_recorder(recorder, SEED), duration_s, SEED, engaged_s)


SHOTS = [
    Shot(_walk("market", "recorder-1", 150, 12, 6, 21, 4, 14, 9), (480, 360), 8),
    Shot(_walk("museum", "recorder-1", 60, 19, 13), (320, 240), 8),
    Shot(_walk("mall", "recorder-2", 80, 7, 12, 5), (320, 240), 8),
    Shot(_walk("market", "recorder-2", 60, 16, 10), (320, 240), 6),
    Shot(_walk("museum", "recorder-3", 80, 13, 22, 9), (320, 240), 5),
    Shot(_walk("mall", "recorder-3", 60, 8, 11), (320, 240), 3),
]
"""Visitors land on the first, which its recorder has marked too."""
LANDING_S = 30
