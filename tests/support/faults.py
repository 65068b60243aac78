"""Annotators at work while processes are killed: a few faults in the tests, a hundred in the benchmark."""

import json
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import httpx
import psutil

from tests.support.services import wait_for
from tests.support.videos import write_video

ANSWERS = {"touched": "Yes", "clarity": "Obvious", "description": "a kettle"}
AT_ONCE = 3
FAULTS_PER_VIDEO = 10


@dataclass
class Outcome:
    acknowledged: int
    lost: int
    jobs: list[dict]
    stale: list[str]


class Crowd:
    """Works through its links as the editor would, and notes each submission that the server acknowledges."""

    def __init__(self, url, links):
        self.client = httpx.Client(base_url=url, timeout=30, follow_redirects=True)
        self.links, self.acknowledged, self.resting = links, {}, threading.Event()

    def work(self, seed):
        chance = random.Random(seed)
        while not self.resting.wait(chance.uniform(0.05, 0.3)):
            self.label_a_chunk(chance.choice(self.links), chance)

    def label_a_chunk(self, link, chance):
        found = re.search(r'<script id="data".*?>(.*?)</script>', self._insist(link).text)
        if not found:
            return  # no video is ready, or this person has seen them all
        task = json.loads(found[1])["task"]
        start_ms = task["clip"]["start_ms"] + 200 * chance.randrange(5, 15)
        marks = [{"id": "a", "start_ms": start_ms, "end_ms": start_ms + 3000, "answers": ANSWERS}]
        draft = {"marks": marks, "open_ms": None, "watched": [], "active_ms": 0, "base": task["draft"]}
        body = draft | {"writer": f"{chance.getrandbits(32):x}", "sequence": 1, "nothing_here": False}
        answer = self._insist(task["url"] + "submit", json=body).raise_for_status().json()
        if answer.get("submitted") == "here":
            assignment_id = int(task["url"].split("/")[-2])
            assert assignment_id not in self.acknowledged, "one chunk was taken from one person twice"
            self.acknowledged[assignment_id] = start_ms

    def _insist(self, path, **options):
        def attempt():
            with suppress(httpx.TransportError):
                response = self.client.post(path, **options)
                return response.status_code < 500 and response
            return False

        return wait_for(attempt, "the server to come back")


def strike(installation, name):
    """Kill one part with no warning, and start it again as a supervisor would."""
    if name == "embedded-worker":  # `serve` is its supervisor
        for child in psutil.Process(installation.services["web"].process.pid).children():
            child.kill()
        return
    service = installation.services[name]
    service.kill()
    wait_for(lambda: not service.is_ready() or not service.port, f"{name} to let go of its port")
    service.start().wait_until_ready()


def restart_the_fallen(installation):
    """Restart the processes that exited because they were started while the database was down."""
    for service in installation.services.values():
        if service.process.poll() is not None:
            service.start()


def run_faults(installation, count, seed):
    chance = random.Random(seed)
    videos = [
        str(write_video(installation.folder / f"walk-{number}.mp4", 42 + 8 * number))
        for number in range(1 + count // FAULTS_PER_VIDEO)
    ]
    crowd = Crowd(installation.url, installation.call("open_study", videos[:1], 10 + count // 2))
    parts = [*installation.services, *(["embedded-worker"] if len(installation.services) == 1 else [])]
    targets = [part for _ in range(count) for part in chance.sample(parts, len(parts))][:count]
    with crowd.client, ThreadPoolExecutor(AT_ONCE) as pool:
        people = [pool.submit(crowd.work, seed + person) for person in range(AT_ONCE)]
        try:
            wait_for(lambda: crowd.acknowledged, "a first submission")
            for number, target in enumerate(targets, 1):
                if number % FAULTS_PER_VIDEO == 0:
                    installation.call("add_videos", [videos[number // FAULTS_PER_VIDEO]])
                time.sleep(chance.uniform(0.2, 2))
                strike(installation, target)
                restart_the_fallen(installation)
        finally:
            crowd.resting.set()
        for person in people:
            person.result()
    return _judge(installation, crowd.acknowledged)


def _judge(installation, acknowledged):
    def settled():
        time.sleep(1)
        restart_the_fallen(installation)
        audit = installation.call("audit")
        return all(job["state"] in ("done", "failed") for job in audit["jobs"]) and audit

    audit = wait_for(settled, "the queue to empty", timeout_s=300)
    stored = {pk: [mark["start_ms"] for mark in marks] for pk, marks in audit["submitted"]}
    lost = sum(stored.get(pk) != [start_ms] for pk, start_ms in acknowledged.items())
    return Outcome(len(acknowledged), lost, audit["jobs"], audit["stale"])
