"""What the demo's two studies hold. They are sized to be built within a minute on two cores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from annotator.demo.annotators import make_crowd
from annotator.demo.script import Walk, make_recorder, plan_walk

SEED = 1  # its walks show all four ways of being engaged
NAME = "Demo: simulated walks"
# With no duty to watch a chunk through, a visitor can try the editor in a minute.
DESIGN: dict[str, Any] = {"simulated": True, "annotators_per_chunk": 8, "must_watch": False}
CROWD = make_crowd(size=8, spammers=1, seed=SEED)
COMPARED = ("context", "stillness", "always")  # quick methods; the first is also trained


class Shot(NamedTuple):
    """`people` of the crowd mark each of its chunks. The other seats are left for visitors."""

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


# The lengths follow each scenario's statistics. The most marked walks come first.
# Each has a recorder of its own, as so little video teaches a model nothing unless the styles vary.
SHOTS = [
    Shot("market", "recorder-1", 240, (11, 30, 4, 52, 13), width=352, people=8),
    Shot("museum", "recorder-2", 80, (6, 45), width=208, people=8),
    Shot("mall", "recorder-3", 100, (4, 33), width=208, people=8),
    Shot("market", "recorder-4", 50, (9,), width=320, people=6),
    Shot("museum", "recorder-5", 120, (13, 38, 12), width=208, people=5),
    Shot("mall", "recorder-6", 50, (7.5,), width=208, people=3),
]
LANDING_S = 50  # visitors land here in the first walk, which its recorder has marked too

# The second study codes the same walks with a scheme. A seat in each chunk is left for a visitor.
SCHEME_NAME = "Demo: a coding scheme"
CODERS = CROWD[:3]
SCHEME_DESIGN = DESIGN | {"annotators_per_chunk": len(CODERS) + 1}
