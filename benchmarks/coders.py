"""A lab's study through pages, API and commands, at a usual size and tenfold. All marks are simulated.

Two coders mark every video, of half an hour, with 600 events of 20 labels that exclude each other.
"""

from collections.abc import Iterator

import httpx

from benchmarks.interfaces import compare_sizes
from benchmarks.support import visits
from benchmarks.support.crowds import coded_scheme
from benchmarks.support.harness import LINGER, Figure, command_cost
from benchmarks.support.running import inside, installation, server_cpu_s, wait_for_jobs
from benchmarks.support.visits import STUDY, Timing
from engine.formats import write_labels
from tests.support.installation import Installation

VIDEOS, LABELS, CODERS = 20, 20, 2
MANY_VIDEOS = 2000
QUERIES = {
    f"{STUDY}timelines/": ["", "sort=agreement"],
    f"{STUDY}analyse/": ["", "label=label00&bin=300", "annotator=annotator-001"],
    f"{STUDY}agreement/": ["", "label=label00"],
    f"{STUDY}agreement/moments/": [
        "label=label00&coder=annotator-001&coder=annotator-002",
        "given=label00&given=label01",
    ],
}


def run() -> Iterator[Figure]:
    timings: list[dict[str, Timing]] = []
    for videos in (VIDEOS, 10 * VIDEOS):
        with installation(DJANGO_SETTINGS_MODULE="benchmarks.support.metered") as linger:
            client = linger.start().sign_up()
            viewings, durations = coded_scheme(videos, LABELS, CODERS)
            write_labels(viewings, linger.folder / "labels.csv")
            size = {"videos": videos, "duration_ms": max(durations.values()), "labels": LABELS}
            paths = inside(linger, "lab.add_study", **size)
            yield _import(linger, client, videos)
            timings.append(dict(visits.reads(client, paths, QUERIES)))
            yield from _commands(linger, videos)
    yield from compare_sizes(*timings, f"{VIDEOS} videos")
    yield many_videos()


def many_videos() -> Figure:
    with installation(DJANGO_SETTINGS_MODULE="benchmarks.support.metered") as linger:
        client, page = linger.start().sign_up(), f"{STUDY}videos/"
        paths = inside(linger, "lab.add_study", videos=MANY_VIDEOS, duration_ms=60_000, labels=1)
        [(_, timing)] = visits.reads(client, {page: paths[page]})
    name, beside = f"The Videos page with {MANY_VIDEOS:,} videos", f"{timing.cpu_ms:.0f} CPU-ms"
    return Figure(name, timing.wall_ms, "ms", at_most=150, beside=beside)


def _import(linger: Installation, client: httpx.Client, videos: int) -> Figure:
    before_s = server_cpu_s(linger)
    with (linger.folder / "labels.csv").open("rb") as file:
        batch = client.post("/api/studies/1/imports/", files={"files": file}).raise_for_status().json()
    wait_for_jobs(client)
    client.post(f"/api/studies/1/imports/{batch['id']}/confirm/").raise_for_status()
    wait_for_jobs(client)
    cpu_s = server_cpu_s(linger) - before_s
    return Figure(f"From an import to its agreement, {videos} videos", cpu_s, "CPU-s")


def _commands(linger: Installation, videos: int) -> Iterator[Figure]:
    labels, grouped = linger.folder / "labels.csv", ("--exclusive", "all")
    for command, *options in (
        ("agreement", *grouped),
        ("consensus", *grouped, "-o", linger.folder / "consensus.csv"),
        ("report", *grouped, "-o", linger.folder / "report.html"),
        ("summary", "--bin", 300),
    ):
        cost = command_cost(*LINGER, command, labels, *options)
        yield Figure(
            f"`linger {command}`, {videos} videos", cost.cpu_s, "CPU-s", beside=f"{cost.peak_mb:.0f} MB"
        )
