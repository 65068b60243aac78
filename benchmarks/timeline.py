"""A five-hour timeline with 30 rows, on the server and in Chromium; and how soon the demo is ready."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil
from playwright.sync_api import sync_playwright

from annotator.demo.film import film
from annotator.demo.script import make_recorder, plan_walk
from benchmarks.harness import Figure
from tests.support.installation import LINGER, Installation
from tests.support.services import wait_for

PAGE, ROWS = "/studies/1/timelines/1/", "/api/studies/1/videos/1/timeline/"
OPENINGS = 10
FRAMES = 300
VIEWS_S = {"4.5 hours": 16_200, "20 minutes": 1200}

SCROLL = """async frames => {
  const canvas = document.querySelector(".timeline canvas");
  const began = await new Promise(requestAnimationFrame);
  for (let n = 0; n < frames; n++) {
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaX: n % 60 < 30 ? 3 : -3, cancelable: true }));
    await new Promise(requestAnimationFrame);
  }
  return (1000 * frames) / (performance.now() - began);
}"""


def run() -> Iterator[Figure]:
    for measure in (timeline, demo):
        with TemporaryDirectory() as folder, redirect_stdout(None), Installation(Path(folder)) as linger:
            figures = list(measure(linger))
        yield from figures


def timeline(linger: Installation) -> Iterator[Figure]:
    video = linger.folder / "walk.mp4"
    film(plan_walk("walk", "market", make_recorder("recorder"), 200), video, (160, 120), fps=2)
    linger.run("ingest", "Walks", video)
    subprocess.run([sys.executable, "-m", "benchmarks.timeline_study"], env=linger.environment, check=True)
    api = linger.start().sign_up()
    wait_for(lambda: "data-unfinished" not in api.get("/studies/1/jobs/").text, "the consensus", 600)
    yield _opening(api, psutil.Process(linger.services["web"].process.pid))
    yield from _panning(linger)


def _opening(api: httpx.Client, server: psutil.Process) -> Figure:
    def open_page() -> tuple[float, float, int]:
        cpu_s, began_s = sum(server.cpu_times()[:2]), time.perf_counter()
        size = sum(api.get(path).raise_for_status().num_bytes_downloaded for path in (PAGE, ROWS))
        return sum(server.cpu_times()[:2]) - cpu_s, time.perf_counter() - began_s, size

    cpu_s, wall_s, size = map(median, zip(*(open_page() for _ in range(OPENINGS)), strict=True))
    beside = f"the page and its rows; {1000 * wall_s:.0f} ms by the clock, {size / 1000:.0f} kB"
    return Figure("Opening five simulated hours", 1000 * cpu_s, "CPU-ms", at_most=300, beside=beside)


def _panning(linger: Installation) -> Iterator[Figure]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 1000})
        linger.sign_in(page)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def cpu_s() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

        for name, length_s in VIEWS_S.items():
            page.goto(f"{linger.url}{PAGE}?from=0&to={length_s}")
            rows = page.locator("[data-part=row-choices] label")
            rows.first.wait_for(state="attached")
            before_s = cpu_s()
            rate = page.evaluate(SCROLL, FRAMES)
            beside = (
                f"{1000 * (cpu_s() - before_s) / FRAMES:.1f} CPU-ms a frame, with no GPU; the screen has 60"
            )
            title = f"Panning {rows.count()} rows, {name} in view"
            yield Figure(title, round(rate), "frames/s", at_least=60, beside=beside)


def demo(linger: Installation) -> Iterator[Figure]:
    for title, target_s in (("linger demo, the first time", 60), ("linger demo, the next time", 3)):
        command, began_s = [*LINGER, "demo", "--port", "0"], time.perf_counter()
        with subprocess.Popen(command, env=linger.environment, stdout=subprocess.PIPE, text=True) as process:
            httpx.get(
                process.stdout.readline().split()[1], follow_redirects=True, timeout=60
            ).raise_for_status()
            wall_s, cpu_s = time.perf_counter() - began_s, sum(psutil.Process(process.pid).cpu_times()[:4])
            process.terminate()
        yield Figure(
            title, wall_s, "s", at_most=target_s, beside=f"until the page is shown; {cpu_s:.1f} CPU-s"
        )
