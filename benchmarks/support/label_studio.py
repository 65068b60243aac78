"""Label Studio doing the annotator's job, as the peer in the editor's benchmark.

Install `label-studio` in an environment of its own, and set LINGER_BENCH_LABEL_STUDIO to its program. It runs
with its defaults, reporting turned off, in a network namespace that has only loopback.
"""

import gzip
import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from playwright.sync_api import sync_playwright

from tests.support.installation import post_form
from tests.support.services import Service, chromium_path, wait_for

URL = "http://127.0.0.1:8080"
TASKS, PLACES, TASKS_EACH = 300, 10, 10
QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
PROJECT = """<View>
  <TimelineLabels name="marks" toName="video"><Label value="engaged"/></TimelineLabels>
  <Video name="video" value="$video" frameRate="15"/>
  <Choices name="touched" toName="video" perRegion="true"><Choice value="Yes"/><Choice value="No"/></Choices>
  <Choices name="clarity" toName="video" perRegion="true">
    <Choice value="Obvious"/><Choice value="Fairly clear"/><Choice value="Subtle"/>
  </Choices>
  <TextArea name="description" toName="video" perRegion="true"/>
</View>"""


@dataclass(frozen=True)
class Peer:
    task_cpu_ms: float
    script_kb: float
    version: str


def label_studio() -> Peer | None:
    program = os.environ.get("LINGER_BENCH_LABEL_STUDIO")
    if not program:
        return None
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "-", sys.executable, "-m", __name__, program]
    output = subprocess.run(
        ["unshare", "--map-root-user", "--net", *inside], check=True, stdout=subprocess.PIPE
    )
    return Peer(**json.loads(output.stdout))


def _measure(program: str, folder: Path) -> Peer:
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--data-dir", folder]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "BASE_DATA_DIR": str(folder), **QUIET}
    server = Service(command, folder / "log", port=8080, env=environment, cwd=folder).start()
    try:
        wait_for(lambda: server.is_ready() or server.process.poll(), "Label Studio", timeout_s=3600)
        people = [_sign_up(number) for number in range(PLACES)]
        settings = {"title": "Walks", "label_config": PROJECT, "maximum_annotations": PLACES}
        project = _call(people[0], "POST", "/api/projects/", settings)["id"]
        tasks = [{"video": f"/static/walk-{number}.mp4"} for number in range(TASKS)]
        _call(people[0], "POST", f"/api/projects/{project}/import", tasks)
        for person in people:  # warms up
            _do_task(person, project)

        process = psutil.Process(server.process.pid)
        before_s = sum(process.cpu_times()[:2])
        for person in people * TASKS_EACH:
            _do_task(person, project)
        task_ms = 1000 * (sum(process.cpu_times()[:2]) - before_s) / (PLACES * TASKS_EACH)
        version = _call(people[0], "GET", "/api/version/")["release"]
        return Peer(task_ms, _script_kb(people[0], project), version)
    finally:
        server.stop()


def _sign_up(number: int) -> httpx.Client:
    client = httpx.Client(base_url=URL, timeout=600, trust_env=False)
    client.get("/user/signup/")
    post_form(client, "/user/signup/", email=f"{number}@example.org", password="a long enough password")
    return client


def _call(client: httpx.Client, method: str, path: str, body: object = None) -> dict:
    headers = {"X-CSRFToken": client.cookies["csrftoken"]}
    return client.request(method, path, json=body, headers=headers).raise_for_status().json()


def _do_task(person: httpx.Client, project: int) -> None:
    task = _call(person, "GET", f"/api/projects/{project}/next/")["id"]
    draft = _call(person, "POST", f"/api/tasks/{task}/drafts", _answer(2))["id"]
    _call(person, "PATCH", f"/api/drafts/{draft}/", _answer(4))
    _call(person, "POST", f"/api/tasks/{task}/annotations/", _answer(5) | {"draft_id": draft})


def _answer(intervals: int) -> dict:
    parts = [
        ("marks", "timelinelabels", {"timelinelabels": ["engaged"]}),
        ("touched", "choices", {"choices": ["Yes"]}),
        ("clarity", "choices", {"choices": ["Obvious"]}),
        ("description", "textarea", {"text": ["a red kettle"]}),
    ]
    result = [
        {"id": f"r{n}", "from_name": name, "to_name": "video", "type": kind}
        | {"value": {"ranges": [{"start": 300 * n + 1, "end": 300 * n + 150}], **value}}
        for n in range(intervals)
        for name, kind, value in parts
    ]
    return {"result": result, "lead_time": 120}


def _script_kb(person: httpx.Client, project: int) -> float:
    """It sends scripts as they are, so they are compressed here, as a proxy in front of it would."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium_path()).new_page()
        page.context.add_cookies([{"name": "sessionid", "value": person.cookies["sessionid"], "url": URL}])
        scripts = set()
        page.on(
            "requestfinished", lambda request: request.resource_type == "script" and scripts.add(request.url)
        )
        page.goto(f"{URL}/projects/{project}/data?labeling=1", timeout=600_000)
        page.get_by_role("button", name="Submit").first.wait_for(timeout=600_000)
    return sum(len(gzip.compress(person.get(url).content, 6)) for url in scripts) / 1000


if __name__ == "__main__":
    with TemporaryDirectory() as data:
        print(json.dumps(asdict(_measure(sys.argv[1], Path(data)))))
