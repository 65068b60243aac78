"""The editor and its server, on the embedded default with 100,000 assignments, beside Label Studio."""

import json
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Page, sync_playwright

from annotator.demo.film import film
from annotator.demo.script import make_recorder, plan_walk
from benchmarks.editor_study import marks
from benchmarks.harness import Figure, outside_data
from benchmarks.label_studio import RECORDED, Peer, label_studio
from tests.support.installation import Installation

PEOPLE = 200
CROWD_S = 60
EDIT_EVERY_S = 3
EDITS_A_TASK = 20

TIME_TO_PICTURE = """async kind => {
  const [video, slider] = ["video", "[data-part=slider]"].map(name => document.querySelector(name));
  const times = [];
  for (let n = 1; n <= 60; n++) {
    await new Promise(resolve => setTimeout(resolve, 100));
    const began = performance.now();
    if (kind === "seek") {
      slider.value = (n * 617) % slider.max;
      slider.dispatchEvent(new Event("input"));
    } else {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: n % 3 ? "v" : "c", bubbles: true }));
    }
    const shown = await new Promise(resolve => video.requestVideoFrameCallback((_, frame) => resolve(frame)));
    if (Math.round(15 * shown.mediaTime) !== slider.valueAsNumber) throw new Error("Another frame was shown");
    times.push(Math.max(shown.expectedDisplayTime, performance.now()) - began);
  }
  return times;
}"""

PAN = """async () => {
  const [{ Timeline }, { intervalRow }] = await Promise.all(
    ["timeline", "rows"].map(name => import(`/static/js/timeline/${name}.js`)));
  const clip = { start_ms: 0, end_ms: 5 * 3600_000, fps: 15 };
  const rows = Array.from({ length: 30 }, (_, row) => intervalRow({
    label: `annotator-${row}`,
    spans: Array.from({ length: 390 }, (_, n) => (
      { start_ms: 46_000 * n + 300 * row, end_ms: 46_000 * n + 20_000 })),
  }));
  const root = document.querySelector(".timeline").cloneNode(true);
  document.body.replaceChildren(root);
  const timeline = new Timeline(root, Object.assign(new EventTarget(), { clip, ms: 0, endMs: 67 }), { rows });
  timeline.zoom(1.1);
  const began = await new Promise(requestAnimationFrame);
  for (let n = 0; n < 300; n++) {
    timeline.pan(n % 60 < 30 ? 3 : -3);
    await new Promise(requestAnimationFrame);
  }
  return 300_000 / (performance.now() - began);
}"""


def run() -> Iterator[Figure]:
    peer = label_studio()
    with TemporaryDirectory() as folder, redirect_stdout(None), Installation(Path(folder)) as linger:
        video, kind = _video(Path(folder))
        linger.run("ingest", "Walks", video, "--release")
        fill = [sys.executable, "-m", "benchmarks.editor_study", str(PEOPLE + 1)]
        first, *links = subprocess.check_output(fill, env=linger.environment, text=True).split()
        server = psutil.Process(linger.start().services["web"].process.pid)
        figures = list(_page(linger.url + first, kind, peer))
        people = [Person(linger.port, link) for link in links]
        figures += [*_one_task(people, server, peer), *_crowd(people)]
    yield from figures


def _video(folder: Path) -> tuple[Path, str]:
    if data := outside_data():
        return min((data / "clips").glob("*.mp4")), "real video"
    walk = plan_walk("walk", "mall", make_recorder("r", 1), 60, 1)
    film(walk, folder / "walk.mp4", size=(640, 480))
    return folder / "walk.mp4", "a simulated walk"


def _page(url: str, kind: str, peer: Peer) -> Iterator[Figure]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        beside = f"Label Studio {peer.source}: {peer.script_kb:,.0f} kB gzipped"
        yield Figure("JavaScript on the wire, headers included", _open(page, url), "kB", 60, beside=beside)
        size = page.locator("video").evaluate("video => `${video.videoWidth}x${video.videoHeight}`")
        for action in ("step", "seek"):
            times = page.evaluate(TIME_TO_PICTURE, action)
            yield Figure(
                f"From {action} to picture, median", median(times), "ms", 50, beside=f"{kind}, {size}"
            )
        yield Figure(
            "Panning five hours with 30 rows", round(page.evaluate(PAN)), "fps", at_least=60, beside="no GPU"
        )


def _open(page: Page, url: str) -> float:
    page.goto(url)
    page.get_by_role("button", name="Begin").click()
    page.locator("video").evaluate(
        "async video => { while (video.readyState < 4) await new Promise(requestAnimationFrame) }"
    )
    resources = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.toJSON())")
    return sum(each["transferSize"] for each in resources if each["name"].endswith(".js")) / 1000


class Person:
    """Makes the requests that the editor makes. A submission takes the next chunk as well."""

    def __init__(self, port: int, link: str) -> None:
        self.connection, self.link, self.sequence = HTTPConnection("127.0.0.1", port), link, 0

    def begin(self) -> None:
        self._request("POST", self.link)
        page = self._request("GET", self.link)
        self.task = json.JSONDecoder().raw_decode(page.partition('type="application/json">')[2])[0]["task"]

    def send(self, action: str, intervals: int) -> None:
        self.sequence += 1
        clip = self.task["clip"]
        body = {
            "marks": marks(clip["start_ms"], intervals),
            "watched": [{"start_ms": clip["start_ms"], "end_ms": clip["end_ms"]}],
            "base": {"writer": "", "sequence": 0},
            "writer": "tab",
            "sequence": self.sequence,
            "active_ms": 1000,
            "nothing_here": False,
        }
        answer = json.loads(self._request("POST", self.task["url"] + action, json.dumps(body).encode()))
        if action == "submit":
            self.task = answer["next"]

    def _request(self, method: str, path: str, body: bytes = b"") -> str:
        self.connection.request(method, path, body, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        text = response.read().decode()
        if response.status >= 400:
            raise OSError(f"{response.status}: {text}")
        return text


def _one_task(people: list[Person], server: psutil.Process, peer: Peer) -> Iterator[Figure]:
    def cpu_ms_each(work) -> float:
        before_s = sum(server.cpu_times()[:2])
        for person in people:
            work(person)
        return 1000 * (sum(server.cpu_times()[:2]) - before_s) / len(people)

    def task(person: Person) -> None:
        for action, intervals in [("save", 2), ("save", 4), ("submit", 5)]:
            person.send(action, intervals)

    yield Figure(
        "Server CPU for Begin and the editor's page", cpu_ms_each(Person.begin), "ms", beside="once a sitting"
    )
    yield Figure(
        "Server CPU for take, two saves and submit",
        cpu_ms_each(task),
        "ms",
        at_most=RECORDED.task_cpu_ms / 10,
        beside=f"Label Studio {peer.source}: {peer.task_cpu_ms:.0f} ms. Not counted: our consensus",
    )


def _crowd(people: list[Person]) -> Iterator[Figure]:
    saves_ms, errors, end_s = [], [], time.monotonic() + CROWD_S

    def work(seed: int, person: Person) -> None:
        chance = random.Random(seed)
        person.connection.close()  # it may have idled for longer than the server waits
        while time.monotonic() + (pause_s := chance.expovariate(1 / EDIT_EVERY_S)) < end_s:
            time.sleep(pause_s)
            action, began_s = "save" if chance.randrange(EDITS_A_TASK) else "submit", time.perf_counter()
            try:
                person.send(action, 5)
            except OSError as error:
                errors.append(error)
            if action == "save":
                saves_ms.append(1000 * (time.perf_counter() - began_s))

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(work, range(len(people)), people))
    pace = f"each saves every {EDIT_EVERY_S} s and submits every {EDIT_EVERY_S * EDITS_A_TASK} s on average"
    yield Figure(f"{len(people)} people at once: errors", len(errors), at_most=0, beside=pace)
    beside = f"median {median(saves_ms):.0f} ms, of {len(saves_ms):,} saves, with the worker running"
    yield Figure(
        f"{len(people)} people at once: save, p95", quantiles(saves_ms, n=20)[-1], "ms", 100, beside=beside
    )
