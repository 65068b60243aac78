"""Every page and API route through the real server, on a simulated study of the paper's size and tenfold.

Also the server's restart, its memory, and its pages during an ingest.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from statistics import median, quantiles

import httpx

from benchmarks.support import visits
from benchmarks.support.films import looped, walk_film
from benchmarks.support.harness import Figure
from benchmarks.support.running import (
    inside,
    installation,
    is_busy,
    server_cpu_s,
    used_cpu_s,
    wait_for_jobs,
    web_process,
)
from benchmarks.support.visits import STUDY, Timing
from tests.support.installation import Installation

HOURS, VIDEOS, CROWD = 14, 27, 100
USUAL_MS, TENFOLD_MS = 150, 400
BATCH_S = (90, 95, 100, 105)
UPLOADED_MB = 1000
IDLE_S = 5  # the server gives memory back only after its work
NO_PAGE = ("/welcome/", "/demo/", "/restored/", "/uploads/TOKEN")  # three dead links, and one for PUT alone


@dataclass
class Site:
    linger: Installation
    client: httpx.Client
    paths: dict[str, str]
    values: dict


def run() -> Iterator[Figure]:
    timings = []
    for times, size in ((1, "the paper's size"), (10, "ten times that")):
        with installation(DJANGO_SETTINGS_MODULE="benchmarks.support.metered") as linger:
            site = _furnish(linger, times)
            yield _restart(site, size)
            of_pages = dict(visits.reads(site.client, site.paths))
            yield _memory(site, f"after every page, {size}")
            of_pages |= visits.downloads(linger, site.client, site.paths)
            of_pages |= visits.writes(site.client, site.paths, site.values)
            wait_for_jobs(site.client)
            yield _memory(site, f"after every download, the writes and their jobs too, {size}")
            if times == 1:
                yield from _during_ingest(site)
                yield _during_upload(site)
            _drop_worker(linger)
            of_pages |= visits.job_requests(site.client, site.paths)
        timings.append(of_pages)
    yield from compare_sizes(*timings, "the paper's size")


def _furnish(linger: Installation, times: int) -> Site:
    linger.run("ingest", "Walks", walk_film(linger.folder / "walk.mp4", 5))
    client = linger.start().sign_up()
    linger.services["web"].stop()
    size = {"hours": HOURS * times, "videos": VIDEOS * times}
    inside(linger, "study.fill", **size, crowd=CROWD * times)
    inside(linger, "study.add_payments")
    inside(linger, "study.add_results", **size)
    inside(linger, "study.add_evaluation")
    inside(linger, "study.open_seats", videos=1, newcomers=0)
    return Site(linger, client, **inside(linger, "addresses.addresses"))


def _restart(site: Site, size: str) -> Figure:
    began_s = time.perf_counter()
    site.linger.services["web"].start()
    while True:
        with suppress(httpx.ConnectError):
            site.client.get("/").raise_for_status()
            break
        assert site.linger.services["web"].process.poll() is None, site.linger.logs()
        time.sleep(0.02)
    wall_s, beside = time.perf_counter() - began_s, f"{used_cpu_s(web_process(site.linger)):.2f} CPU-s"
    return Figure(f"`linger serve` until it shows a page, {size}", wall_s, "s", at_most=2, beside=beside)


def _drop_worker(linger: Installation) -> None:
    web = linger.services["web"]
    web.stop()
    web.command.append("--no-worker")
    web.start().wait_until_ready()


def _memory(site: Site, when: str) -> Figure:
    time.sleep(IDLE_S)
    web = web_process(site.linger)
    uses = [process.memory_full_info() for process in (web, *web.children())]
    each = " + ".join(f"{use.rss / 2**20:.0f}" for use in uses)
    beside = f"resident, {each}; {sum(use.pss for use in uses) / 2**20:.0f} MB with shared pages divided up"
    return Figure(
        f"Idle server and worker {when}", sum(use.rss for use in uses) / 2**20, "MB", 250, beside=beside
    )


def _during_ingest(site: Site) -> Iterator[Figure]:
    client, folder, other = site.client, site.linger.folder, site.values["other_study_id"]
    films = [looped(folder / "walk.mp4", folder / f"{seconds}.mp4", seconds) for seconds in BATCH_S]
    began_s, began_cpu_s = time.perf_counter(), server_cpu_s(site.linger)
    for film in films:
        about = {"name": film.name, "size": film.stat().st_size}
        url = client.post(f"/api/studies/{other}/uploads/", json=about).json()["url"]
        client.put(url, content=film.read_bytes()).raise_for_status()
    pages = [site.paths[STUDY + page] for page in ("", "videos/", "timelines/", "timelines/<int:video_id>/")]
    times_ms = []
    while is_busy(client, other):
        times_ms += [1000 * client.get(page).raise_for_status().elapsed.total_seconds() for page in pages]
        time.sleep(0.5)
    cores = (server_cpu_s(site.linger) - began_cpu_s) / (time.perf_counter() - began_s)
    ready = [
        video for video in client.get(f"/api/studies/{other}/videos/").json()["results"] if not video["job"]
    ]
    assert len(ready) == len(films), site.linger.logs()
    name = f"Pages while {len(films)} uploaded videos are ingested, p95"
    beside = f"median {median(times_ms):.0f} ms, of {len(times_ms)}"
    yield Figure(name, quantiles(times_ms, n=20)[-1], "ms", at_most=USUAL_MS, beside=beside)
    yield Figure("Cores busy meanwhile", cores, beside=f"of {os.cpu_count()}, from first upload to last job")


def _during_upload(site: Site) -> Figure:
    web, block = web_process(site.linger), bytes(2**20)
    resident = [web.memory_info().rss]

    def blocks() -> Iterator[bytes]:
        for _ in range(UPLOADED_MB):
            resident.append(web.memory_info().rss)
            yield block

    about = {"name": "large.mp4", "size": 2 * UPLOADED_MB * len(block)}
    url = site.client.post(f"/api{site.paths[STUDY]}uploads/", json=about).json()["url"]
    length = {"Content-Length": str(UPLOADED_MB * len(block))}
    site.client.put(url, content=blocks(), headers=length).raise_for_status()
    return Figure(
        f"Further memory while {UPLOADED_MB:,} MB are uploaded", (max(resident) - resident[0]) / 2**20, "MB"
    )


def compare_sizes(usual: dict[str, Timing], tenfold: dict[str, Timing], usual_size: str) -> Iterator[Figure]:
    yield from _verdicts(usual, tenfold, usual_size)
    yield from _routes(usual, tenfold, usual_size)


def _verdicts(usual: dict[str, Timing], tenfold: dict[str, Timing], usual_size: str) -> Iterator[Figure]:
    def listed(name: str, titles: list[str]) -> Figure:
        return Figure(name, len(titles), at_most=0, beside=", ".join(titles))

    answers = [title for title, timing in usual.items() if not timing.is_download]
    for size, timings, most_ms in (
        (usual_size, usual, USUAL_MS),
        ("ten times that", tenfold, TENFOLD_MS),
    ):
        slowest = max(answers, key=lambda title: timings[title].wall_ms)
        beside = f"{slowest}; the median is {median(timings[title].wall_ms for title in answers):.0f} ms"
        name = f"Slowest of {len(answers)} pages, routes and writes, {size}"
        yield Figure(name, timings[slowest].wall_ms, "ms", at_most=most_ms, beside=beside)
        yield listed(
            f"Those over {most_ms} ms", [title for title in answers if timings[title].wall_ms > most_ms]
        )
    counts = {title: (usual[title].queries, tenfold[title].queries) for title in answers}
    growing = [f"{title} {few} → {many}" for title, (few, many) in counts.items() if many > few]
    yield listed("Those whose queries grow", growing)
    refused = [title for title in usual if max(usual[title].status, tenfold[title].status) >= 400]
    yield listed("Those that failed", [t for t in refused if not any(part in t for part in NO_PAGE)])


def _routes(usual: dict[str, Timing], tenfold: dict[str, Timing], usual_size: str) -> Iterator[Figure]:
    """The slowest first, and the downloads last. Each pair is the usual size, then ten times that."""
    for title in sorted(usual, key=lambda title: (usual[title].is_download, -tenfold[title].wall_ms)):
        small, large = usual[title], tenfold[title]
        beside = (
            f"{small.wall_ms:.0f} ms at {usual_size}; "
            f"first {'answer' if large.is_download else 'time'} "
            f"{small.first_ms:.0f} → {large.first_ms:.0f} ms, "
            f"CPU {small.cpu_ms:.0f} → {large.cpu_ms:.0f} ms, queries {small.queries} → {large.queries}, "
            f"{small.kb:,.0f} → {large.kb:,.0f} kB"
        )
        beside += f", status {large.status}" if large.status >= 300 else ""
        if large.is_download:
            beside = f"grows {large.cpu_ms / small.cpu_ms:.1f}x; {beside}"
        name = f"{'Download, ' * large.is_download}{title}, ten times the size"
        yield Figure(name, large.wall_ms, "ms", None if large.is_download else TENFOLD_MS, beside=beside)
