"""The editor and its server, on the embedded default with 100,000 assignments, beside Label Studio."""

import json
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from statistics import median, quantiles

import psutil
from playwright.sync_api import Page

from benchmarks.support.films import looped, walk_film
from benchmarks.support.harness import Figure
from benchmarks.support.label_studio import Peer, label_studio
from benchmarks.support.running import (
    browser_page,
    draft,
    inside,
    installation,
    task_in,
    used_cpu_s,
    web_process,
)

STUDY = {"hours": 436, "videos": 840, "crowd": 1000}  # just over 100,000 assignments
OPEN_VIDEOS = 100
PEOPLE = 200
CROWD_S = 60
EDIT_EVERY_S = 3
RECHECK_EVERY_S = 5  # an open player asks whether its film may still be shown
EDITS_A_TASK = 20
HOTKEYS, MARKS, PRESSES = "abcdefghijklmnopqrst", 2000, 60
TRACE_DETAIL = "disabled-by-default-devtools.timeline"

TIME_KEY_PRESSES = """() => {
  window.keyTimes = [];
  addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();  // its message arrives once the frame is painted
    port1.onmessage = () => keyTimes.push(performance.now() - timeStamp);
    port2.postMessage(null);
  }));
}"""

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


def run() -> Iterator[Figure]:
    yield from key_presses()
    yield from serving()


def serving() -> Iterator[Figure]:
    with installation() as linger:
        video = looped(walk_film(linger.folder / "short.mp4", 10), linger.folder / "walk.mp4", 60)
        linger.run("ingest", "Walks", video, "--release")
        yield Figure("Assignments in the database", inside(linger, "study.fill", **STUDY), at_least=100_000)
        first, *links = inside(linger, "study.open_seats", videos=OPEN_VIDEOS, newcomers=PEOPLE + 1)
        peer = label_studio()  # just before our turn, so that the machine is as busy for both
        server = web_process(linger.start())
        yield from _page(linger.url + first, peer)  # while the one real film still has a free seat
        people = [Person(linger.port, link) for link in links]
        yield from _one_task(people, server, peer)
        yield from _crowd(people)


def key_presses() -> Iterator[Figure]:
    """Each press starts or ends a state while the video plays, with every mark in view."""
    with installation() as linger, browser_page(height=768) as page:
        video = looped(walk_film(linger.folder / "short.mp4", 10), linger.folder / "walk.mp4", 60)
        linger.run("ingest", "Walks", video, "--release")
        link = inside(linger, "coding.full_draft", name="Walks", hotkeys=HOTKEYS, marks=MARKS)
        script_kb = _open(page, linger.start().url + link)
        page.keyboard.press("Space")
        page.evaluate(TIME_KEY_PRESSES)
        _press_keys(page)
        times_ms = page.evaluate("keyTimes")
        page.keyboard.press("Shift+r")
        page.context.browser.start_tracing(page=page, categories=["devtools.timeline", TRACE_DETAIL])
        _press_keys(page)
        cpu_ms = _cpu_to_frame_ms(json.loads(page.context.browser.stop_tracing())["traceEvents"])
    yield Figure("JavaScript on the wire with a scheme", script_kb, "kB", 70)
    beside = f"{PRESSES} presses, with {len(HOTKEYS)} labels and {MARKS:,} marks"
    for name, each_ms in [("From a key to its mark", times_ms), ("The page's CPU in that time", cpu_ms)]:
        yield Figure(f"{name}, median", median(each_ms), "ms", 50, beside=beside)
        yield Figure(f"{name}, p95", quantiles(each_ms, n=20)[-1], "ms", 50, beside=beside)


def _press_keys(page: Page) -> None:
    for press in range(PRESSES):
        page.keyboard.press(HOTKEYS[press // 2 % len(HOTKEYS)])
        page.wait_for_timeout(200)


def _cpu_to_frame_ms(trace: list[dict]) -> list[float]:
    """Measured in the CPU time of the page's own thread, which other programs do not affect."""
    events = sorted((event for event in trace if "tdur" in event), key=lambda event: event["ts"])
    keys = [each for each in events if each["args"].get("data", {}).get("type") == "keydown"]
    frames = [each for each in events if each["name"] == "Commit" and each["tid"] == keys[0]["tid"]]
    shown = ((key, next((frame for frame in frames if frame["ts"] > key["ts"]), None)) for key in keys)
    return [(frame["tts"] + frame["tdur"] - key["tts"]) / 1000 for key, frame in shown if frame]


def _page(url: str, peer: Peer | None) -> Iterator[Figure]:
    with browser_page(height=768) as page:
        beside = f"Label Studio {peer.version}: {peer.script_kb:,.0f} kB gzipped" if peer else ""
        yield Figure("JavaScript on the wire, headers included", _open(page, url), "kB", 70, beside=beside)
        size = page.locator("video").evaluate("video => `${video.videoWidth}x${video.videoHeight}`")
        for action in ("step", "seek"):
            median_ms = median(page.evaluate(TIME_TO_PICTURE, action))
            yield Figure(
                f"From {action} to picture, median", median_ms, "ms", 50, beside=f"simulated, {size}"
            )


def _open(page: Page, url: str) -> float:
    page.goto(url)
    if not page.locator(".editor").count():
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
        self.task = task_in(self._request("GET", self.link))

    def send(self, action: str, intervals: int) -> None:
        self.sequence += 1
        body = draft(self.task, intervals, self.sequence)
        answer = json.loads(self._request("POST", self.task["url"] + action, json.dumps(body).encode()))
        if action == "submit":
            self.task = answer["next"]

    def ask_for_clip(self) -> None:
        self._request("GET", self.task["url"] + "clip")

    def _request(self, method: str, path: str, body: bytes = b"") -> str:
        self.connection.request(method, path, body, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        text = response.read().decode()
        if response.status >= 400:
            raise OSError(f"{response.status}: {text}")
        return text


def _one_task(people: list[Person], server: psutil.Process, peer: Peer | None) -> Iterator[Figure]:
    def cpu_ms_each(work) -> float:
        before_s = used_cpu_s(server)
        for person in people:
            work(person)
        return 1000 * (used_cpu_s(server) - before_s) / len(people)

    def task(person: Person) -> None:
        for action, intervals in [("save", 2), ("save", 4), ("submit", 5)]:
            person.send(action, intervals)

    yield Figure(
        "Server CPU for Begin and the editor's page", cpu_ms_each(Person.begin), "ms", beside="once a sitting"
    )
    task_ms = cpu_ms_each(task)
    beside = "our worker's consensus is left out"
    yield Figure("Server CPU for take, two saves and submit", task_ms, "ms", beside=beside)
    name = "That as a share of Label Studio's in this run"
    if peer:
        beside = f"{peer.task_cpu_ms:.0f} ms for {peer.version}"
        yield Figure(name, task_ms / peer.task_cpu_ms, at_most=0.1, beside=beside)
    else:
        yield Figure.lacking(name, "LINGER_BENCH_LABEL_STUDIO")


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
                took_ms = 1000 * (time.perf_counter() - began_s)
                if chance.random() < EDIT_EVERY_S / RECHECK_EVERY_S:
                    person.ask_for_clip()
            except OSError as error:
                errors.append(error)
                continue
            if action == "save":
                saves_ms.append(took_ms)

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(work, range(len(people)), people))
    pace = f"each saves every {EDIT_EVERY_S} s and submits every {EDIT_EVERY_S * EDITS_A_TASK} s on average"
    yield Figure(f"{len(people)} people at once: errors", len(errors), at_most=0, beside=pace)
    beside = f"median {median(saves_ms):.0f} ms, of {len(saves_ms):,} saves, with the worker running"
    yield Figure(
        f"{len(people)} people at once: save, p95", quantiles(saves_ms, n=20)[-1], "ms", 100, beside=beside
    )
