"""Walks given as flow grids, with no pictures: a bouncing advance, broken by engaged halts."""

from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

import numpy as np

from engine.detection.corpus import Corpus
from engine.detection.footage import Footage
from engine.marks import Mark, Viewing
from engine.pictures.weights import NoWeightsError

HALTS_S = [(8.4, 17.6), (30.2, 36.8), (45.6, 53.4)]
OUTWARD = (np.mgrid[:12, :16][::-1].transpose(1, 2, 0) - [7.5, 5.5]) / 16


@dataclass(frozen=True)
class Walk(Footage):
    halts_s: list = field(default_factory=list)

    def fingerprint(self):
        return self.name

    def frame_rate(self):
        return 15

    def pictures(self, progress=None):
        raise NoWeightsError("This walk has no pictures.")

    def whole_motion(self, progress=None):
        random = np.random.default_rng(crc32(self.name.encode()))
        times_s = (np.arange(self.duration_ms * 15 // 1000 - 1) + 0.5) / 15
        walking = np.ones(len(times_s))
        for start_s, end_s in self.halts_s:
            walking[(times_s >= start_s) & (times_s < end_s)] = 0
        bounce = 0.01 * np.sin(2 * np.pi * 1.8 * times_s)[:, None, None, None] * [0, 1]
        flow = walking[:, None, None, None] * (0.02 * OUTWARD + bounce)
        return (flow + random.normal(0, 0.001, flow.shape)).astype(np.float32)

    @property
    def viewing(self):
        marks = tuple(Mark(round(1000 * start_s), round(1000 * end_s)) for start_s, end_s in self.halts_s)
        return Viewing(self.name, "script", marks)


def walk(name="walk", halts_s=HALTS_S, seconds=60, recorder="", scenario=""):
    return Walk(name, Path(name), round(1000 * seconds), recorder, scenario, halts_s=halts_s)


def corpus_of(*walks):
    return Corpus(walks, [each.viewing for each in walks])
