"""What the demo study holds. It is sized to be built within a minute on two cores."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.demo.annotators import make_crowd
from annotator.demo.script import Walk, make_recorder, plan_walk

SEED = 0
NAME = "Demo: simulated walks"
# Short chunks, and no duty to watch them through, let a visitor try the editor in a minute.
DESIGN = {"simulated": True, "chunk_s": 60, "overlap_s": 10, "annotators_per_chunk": 8, "must_watch": False}
CROWD = make_crowd(size=8, spammers=1, seed=SEED)


class Shot(NamedTuple):
    """`people` of the crowd mark each of its chunks. The other places are left for visitors."""

    scenario: str
    recorder: str
    duration_s: int
    engaged_s: Sequence[float]
    width: int
    people: int

    @property
    def walk(self) -> Walk:
        name, recorder = f"simulated-{self.scenario}-{self.recorder}", make_recorder(self.recorder, SEED)
        return plan_walk(name, self.scenario, recorder, self.duration_s, SEED, self.engaged_s)


# Visitors land on the first, at LANDING_S. Its recorder has marked it too, and it has gaze.
SHOTS = [
    Shot("market", "recorder-1", 120, (12, 6, 18, 4, 14, 7), width=400, people=8),
    Shot("museum", "recorder-1", 50, (16, 13), width=320, people=8),
    Shot("mall", "recorder-2", 70, (7, 10, 5), width=320, people=8),
    Shot("market", "recorder-2", 50, (13, 10), width=320, people=6),
    Shot("museum", "recorder-3", 70, (13, 18, 9), width=320, people=5),
    Shot("mall", "recorder-3", 50, (7, 9), width=320, people=3),
]
LANDING_S = 50
