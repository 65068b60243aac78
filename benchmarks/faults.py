"""A seeded run of kills and restarts on both set-ups, with annotators submitting and jobs running."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.support.harness import Figure
from tests.support.faults import run_faults
from tests.support.installation import installed
from tests.support.services import POSTGRES_NAMES

FAULTS = 100


def program(*names: str) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def run() -> Iterator[Figure]:
    for kind in ("embedded", "scaled-out"):
        if kind == "scaled-out" and not (program(*POSTGRES_NAMES) and program("redis-server")):
            yield Figure.lacking(f"{kind}, {FAULTS} faults", "PostgreSQL and Redis")
            continue
        with (
            TemporaryDirectory() as folder,
            installed(kind, Path(folder), program) as linger,
        ):
            outcome = run_faults(linger.start(), FAULTS, seed=2027)
        failed = [job for job in outcome.jobs if job["state"] == "failed"]
        redone = sum(job["attempts"] > 1 for job in outcome.jobs)
        name = f"{kind}, {FAULTS} faults"
        yield Figure(
            f"{name}: submissions lost", outcome.lost, at_most=0, beside=f"of {outcome.acknowledged}"
        )
        yield Figure(
            f"{name}: failed jobs that show no error",
            sum(not job["error"] for job in failed),
            at_most=0,
            beside=f"{len(outcome.jobs)} jobs, {redone} run again, {len(failed)} failed",
        )
        yield Figure(
            f"{name}: videos whose consensus differs from a fresh one", len(outcome.stale), at_most=0
        )
