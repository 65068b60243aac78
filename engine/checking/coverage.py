"""Who has looked at which time of a video, and the random order in which its time is sampled.

Each stretch of a fixed grid draws a "lot", a random number that never changes. Blind stretches are handed out
in the order of their lots, so those below the lowest open lot are always a fair sample.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.detection.seconds import covered_ms
from engine.intervals import NO_TIME, Interval, Intervals

BLIND_MS = 4000
SLIVER_MS = 250
"""Nobody can judge a shorter stretch, so none is handed out or waited for."""


@dataclass(frozen=True)
class Coverage:
    """One video. `number` names it and seeds its lots.

    `unlabelled` is its public time that nobody has marked, other than blind. `passed` is the blind time that
    would have been checked by now, had it not been blind. It no longer resembles the time that remains, and
    so it leaves the sample.
    """

    number: int
    unlabelled: Intervals
    blind: Intervals = NO_TIME
    passed: Intervals = NO_TIME

    @cached_property
    def remainder(self) -> Intervals:
        """The time that is left to the model."""
        return self.unlabelled - self.blind

    def lots(self, length_ms: int = BLIND_MS) -> np.ndarray:
        """The lot of each stretch in the grid with this spacing."""
        count = -(-self.unlabelled[-1].end_ms // length_ms) if self.unlabelled else 0
        return np.random.default_rng([self.number, length_ms]).random(count)

    def by_lot(self, time: Intervals, length_ms: int = BLIND_MS) -> Iterator[tuple[float, Intervals]]:
        """`time` cut along the grid, lowest lot first."""
        lots = self.lots(length_ms)
        touched = np.flatnonzero(covered_ms(time, length_ms * np.arange(len(lots) + 1)) >= SLIVER_MS)
        for index in map(int, touched[lots[touched].argsort()]):
            cell = Interval(index * length_ms, (index + 1) * length_ms)
            if pieces := (time & Intervals([cell])).at_least(SLIVER_MS):
                yield float(lots[index]), pieces
