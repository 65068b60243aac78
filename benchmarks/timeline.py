"""A five-hour timeline with 30 rows, on the server and in Chromium; and how soon the demo is ready."""

import subprocess
import time
from collections.abc import Iterator
from statistics import median

import httpx
import psutil

from benchmarks.support.films import walk_film
from benchmarks.support.harness import LINGER, Figure
from benchmarks.support.running import browser_page, inside, installation, used_cpu_s, web_process
from tests.support.installation import Installation

PAGE, ROWS = "/studies/1/timelines/2/", "/api/studies/1/videos/2/timeline/"
PEOPLE = 22  # the other rows: video, consensus, disagreements, model, its score, votes, recorder, motion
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
        with installation() as linger:
            yield from measure(linger)


def timeline(linger: Installation) -> Iterator[Figure]:
    linger.run("ingest", "Walks", walk_film(linger.folder / "walk.mp4", 20))
    size = {"hours": 0, "videos": 0, "long_videos": 1}
    inside(linger, "study.fill", **size, crowd=PEOPLE, per_chunk=PEOPLE)
    inside(linger, "study.add_results", **size)
    inside(linger, "study.derive")
    yield _opening(linger.start().sign_up(), web_process(linger))
    yield from _panning(linger)


def _opening(api: httpx.Client, server: psutil.Process) -> Figure:
    def open_page() -> tuple[float, float, int]:
        cpu_s, began_s = used_cpu_s(server), time.perf_counter()
        size = sum(api.get(path).raise_for_status().num_bytes_downloaded for path in (PAGE, ROWS))
        return used_cpu_s(server) - cpu_s, time.perf_counter() - began_s, size

    cpu_s, wall_s, size = map(median, zip(*(open_page() for _ in range(OPENINGS)), strict=True))
    beside = f"the page and its rows; {1000 * wall_s:.0f} ms by the clock, {size / 1000:.0f} kB"
    return Figure("Opening five simulated hours", 1000 * cpu_s, "CPU-ms", at_most=300, beside=beside)


def _panning(linger: Installation) -> Iterator[Figure]:
    with browser_page(height=1000) as page:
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
            frame_ms = 1000 * (cpu_s() - before_s) / FRAMES
            beside = f"{rate:.1f} of the screen's 60; {frame_ms:.1f} CPU-ms a frame, with no GPU"
            title = f"Panning {rows.count()} rows, {name} in view"
            yield Figure(title, round(rate), "frames/s", at_least=60, beside=beside)


def demo(linger: Installation) -> Iterator[Figure]:
    for turn, targets_s in (("the first time", (10, 60)), ("the next time", (3, 3))):
        command, began_s = [*LINGER, "demo", "--port", "0"], time.perf_counter()
        with subprocess.Popen(command, env=linger.environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                for target_s in targets_s:
                    title, url = process.stdout.readline().split()
                    httpx.get(url, follow_redirects=True, timeout=60).raise_for_status()
                    wall_s, cpu_s = time.perf_counter() - began_s, used_cpu_s(psutil.Process(process.pid))
                    name = f"`linger demo`, {turn}, until the page of `{title}` is shown"
                    yield Figure(name, wall_s, "s", at_most=target_s, beside=f"{cpu_s:.1f} CPU-s")
            finally:
                process.terminate()
