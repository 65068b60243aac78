"""What every benchmark shares: the figures that it reports, and the clocks."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LINGER = (sys.executable, "-P", "-m", "annotator.cli")
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024)
"""


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


@dataclass(frozen=True)
class Figure:
    """One measurement. `beside` holds the peer's figure from the same run, or the conditions."""

    name: str
    value: float | None
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None
    beside: str = ""

    @classmethod
    def lacking(cls, name: str, need: str) -> "Figure":
        return cls(name, None, beside=f"needs {need}")

    @property
    def measured(self) -> str:
        if self.value is None:
            return "**not measured**"
        return f"{_number(self.value)} {self.unit}".strip()

    @property
    def target(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        return " ".join(f"{sign} {_number(bound)}" for sign, bound in bounds if bound is not None)

    @property
    def missed(self) -> bool:
        if self.value is None:
            return False
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    peak_mb: float


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time, over all threads and finished children, that `work` took."""

    def clock() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    def once() -> float:
        before = clock()
        work()
        return clock() - before

    return min(once() for _ in range(repeats))


def command_cost(*command: object) -> Cost:
    # A child's peak memory starts at its parent's, so a small, fresh process does the measuring.
    measure = [sys.executable, "-S", "-c", MEASURE, *map(str, command)]
    return Cost(*map(float, subprocess.run(measure, check=True, stdout=subprocess.PIPE).stdout.split()))


def outside_data() -> Path | None:
    """Other people's data sets, where LINGER_TEST_DATA names their folder."""
    folder = os.environ.get("LINGER_TEST_DATA")
    return Path(folder) if folder else None
