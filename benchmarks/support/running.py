"""A real installation in a temporary folder, and ways to reach it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from playwright.sync_api import Page, sync_playwright

from tests.support.installation import Installation
from tests.support.services import chromium_path

ANSWERS = {"touched": "Yes", "clarity": "Obvious", "description": "a red kettle"}


@contextmanager
def installation(**environment: str) -> Iterator[Installation]:
    """The embedded default, not yet started."""
    with TemporaryDirectory() as folder, Installation(Path(folder), **environment) as linger:
        yield linger


@contextmanager
def browser_page(height: int) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu"])
        yield browser.new_page(viewport={"width": 1366, "height": height})


def inside(linger: Installation, function: str, **arguments: object):
    """Call `module.function` of this folder in the installation's Django."""
    module = function.partition(".")[0]
    script = f"import json; from {__package__} import {module}; print(json.dumps({function}(**{arguments})))"
    return json.loads(linger.run("manage", "shell", "--no-imports", "-c", script).stdout)


def web_process(linger: Installation) -> psutil.Process:
    return psutil.Process(linger.services["web"].process.pid)


def used_cpu_s(*processes: psutil.Process) -> float:
    """A process's CPU time, including that of its children that have ended."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def server_cpu_s(linger: Installation) -> float:
    """The CPU time so far of the web process, its worker and all their jobs."""
    web = web_process(linger)
    while True:
        with suppress(psutil.NoSuchProcess):  # a job has just ended, and its parent now has its time
            return used_cpu_s(web, *web.children(recursive=True))


def is_busy(researcher: httpx.Client, study_id: int = 1) -> bool:
    return "data-unfinished" in researcher.get(f"/studies/{study_id}/jobs/").raise_for_status().text


def wait_for_jobs(researcher: httpx.Client) -> None:
    while is_busy(researcher):
        time.sleep(1)


def spans(start_ms: int, count: int) -> list[dict]:
    starts = range(start_ms + 5000, start_ms + 5000 + 10_000 * count, 10_000)
    return [{"start_ms": ms, "end_ms": ms + 6000} for ms in starts]


def marks(start_ms: int, count: int) -> list[dict]:
    return [span | {"answers": ANSWERS} for span in spans(start_ms, count)]


def task_in(page: str) -> dict:
    return json.JSONDecoder().raw_decode(page.partition('type="application/json">')[2])[0]["task"]


def draft(task: dict, intervals: int, sequence: int) -> dict:
    """What the editor sends to save or to submit."""
    clip = task["clip"]
    return {
        "marks": [mark | {"id": str(mark["start_ms"])} for mark in marks(clip["start_ms"], intervals)],
        "watched": [{"start_ms": clip["start_ms"], "end_ms": clip["end_ms"]}],
        "base": {"writer": "", "sequence": 0},
        "writer": "tab",
        "sequence": sequence,
        "active_ms": 1000,
        "nothing_here": False,
    }
