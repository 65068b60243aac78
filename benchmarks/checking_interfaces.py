"""Checking a model's marks through pages, API and Python, in a study of 10 hours and in one of 100.

The marks and the model are simulated: each half-hour video has 600 predicted events of ten labels that
exclude each other, and 20 answered checks. The model was chosen by hand, so nothing is trained meanwhile.
"""

from collections.abc import Iterator
from functools import partial

import httpx

from benchmarks.interfaces import compare_sizes
from benchmarks.support import visits
from benchmarks.support.growth import TIMES, Costs, growths, python_client, served_cost
from benchmarks.support.harness import Figure
from benchmarks.support.running import inside, installation
from benchmarks.support.visits import REPEATS, STUDY, Timing
from linger import Study
from tests.support.installation import Installation

VIDEOS, VIDEO_MS, LABELS = 20, 1_800_000, 10
QUERIES = {
    **{STUDY + page: [""] for page in ("", "check/", "check/stretches/", "models/", "report/", "timelines/")},
    f"{STUDY}timelines/<int:video_id>/": [""],
    f"{STUDY}analyse/": ["", "final=true"],
    f"/api{STUDY}checking/": [""],
    f"{visits.VIDEO}predictions/": [""],
}


def run() -> Iterator[Figure]:
    costs, timings = [], []
    for videos in (VIDEOS, TIMES * VIDEOS):
        with installation(DJANGO_SETTINGS_MODULE="benchmarks.support.metered") as linger:
            client = linger.start().sign_up()
            paths = inside(linger, "lab.add_study", videos=videos, duration_ms=VIDEO_MS, labels=LABELS)
            inside(linger, "checked.add_model_and_checks")
            study = python_client(linger, client).study("Pens")
            costs.append(list(_jobs(linger, study)))
            pages = dict(visits.reads(client, {pattern: paths[pattern] for pattern in QUERIES}, QUERIES))
            timings.append(pages | _checking(client, f"/api{paths[STUDY]}"))
    yield from growths(*map(iter, costs), f"{VIDEOS} → {TIMES * VIDEOS} videos")
    yield from compare_sizes(*timings, f"{VIDEOS} videos")


def _jobs(linger: Installation, study: Study) -> Costs:
    for name, work in {
        "Choosing what to check": lambda: (study.patch("checking/", running=True), study.wait()),
        "`Study.predictions`": partial(study.predictions, progress=False),
        "`Study.final`": partial(study.final, progress=False),
        "`Study.summary` of the final layer": partial(study.summary, final=True, progress=False),
    }.items():
        yield name, served_cost(linger, study, work)


def _checking(client: httpx.Client, api: str) -> dict[str, Timing]:
    """The two requests that the Check page makes for each key press."""
    taken, answered = [], []
    for _ in range(REPEATS):
        taken.append(client.post(f"{api}checks/next/"))
        task = taken[-1].json()
        stretch, keys = task["stretches"][0], [label["key"] for label in task["labels"]]
        answered.append(client.post(stretch["url"], json={"labels": keys, "marks": stretch["marks"]}))
    return {"Take the next stretches": Timing.of(taken), "Answer a check": Timing.of(answered)}
