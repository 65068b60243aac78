"""Importing a simulated lab's archive into a running server, and exporting it again."""

import time
from collections.abc import Iterator
from contextlib import suppress

import httpx
import psutil

from benchmarks.support import lab
from benchmarks.support.harness import Figure
from benchmarks.support.running import inside, installation, server_cpu_s, wait_for_jobs, web_process

VIDEOS = 1000
STUDY = "/api/studies/1/"


def follow(client: httpx.Client, web: psutil.Process, path: str) -> tuple[float, float]:
    """Waits for an import's job. Gives its CPU time, and its peak memory in MB."""
    cpu_s = peak_mb = 0.0
    while job := client.get(path).raise_for_status().json()["job"]:
        assert job["state"] in ("pending", "running"), job
        with suppress(psutil.NoSuchProcess):
            for child in web.children(recursive=True):
                if "annotator.jobs.child" in child.cmdline():
                    cpu_s = max(cpu_s, sum(child.cpu_times()[:2]))
                    peak_mb = max(peak_mb, child.memory_info().rss / 2**20)
        time.sleep(0.5)
    return cpu_s, peak_mb


def run() -> Iterator[Figure]:
    files = [("files", file) for file in lab.exports(VIDEOS)]
    size = f"{len(files):,} BORIS files, {sum(len(data) for _, (_, data) in files) / 1e6:.0f} MB"
    with installation() as linger:
        client = linger.start().sign_up()
        client.timeout = httpx.Timeout(1800)
        client.post("/api/studies/", json={"name": "Pens"}).raise_for_status()
        inside(linger, "lab.add_videos", study_id=1, videos=VIDEOS)
        web = web_process(linger)
        before_mb = web.memory_info().rss / 2**20

        batch = client.post(f"{STUDY}imports/", files=files).raise_for_status().json()
        path = f"{STUDY}imports/{batch['id']}/"
        cpu_s, peak_mb = follow(client, web, path)
        yield Figure(f"Preview {size}", cpu_s, "CPU-s", beside=f"in a job of {peak_mb:.0f} MB")
        client.post(f"{path}confirm/").raise_for_status()
        cpu_s, peak_mb = follow(client, web, path)
        stored = client.get(path).json()["preview"]
        marks = stored["intervals"] + stored["points"]
        yield Figure(f"Import their {marks:,} marks", cpu_s, "CPU-s", beside=f"in a job of {peak_mb:.0f} MB")

        wait_for_jobs(client)  # or the study's refit would count toward the export
        before_s = server_cpu_s(linger)
        rows = client.get(f"{STUDY}exports/marks/").raise_for_status().content.count(b"\n") - 1
        assert rows == marks
        yield Figure("Export them as CSV", server_cpu_s(linger) - before_s, "CPU-s")
        grown_mb = web.memory_info().rss / 2**20 - before_mb
        yield Figure(
            "Growth of the web process over all that", grown_mb, "MB", beside=f"from {before_mb:.0f} MB"
        )
