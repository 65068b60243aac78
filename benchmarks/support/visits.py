"""The requests that `interfaces` times: a GET of every route, and the writes that people wait for."""

import re
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

import httpx

from benchmarks.support.running import draft, marks, server_cpu_s, spans, task_in
from tests.support.installation import Installation, post_form

REPEATS = 5
SLOW_MS = 1000  # a slower read is not repeated
STUDY = "/studies/<int:study_id>/"
VIDEO = f"/api{STUDY}videos/<int:video_id>/"
SPAN = "start_ms=0&end_ms=20000"
QUERIES = {
    f"{STUDY}timelines/": ["", "sort=agreement", "q=picks"],
    f"{STUDY}analyse/": ["", "measure=share&bin=300"],
    f"{STUDY}agreement/moments/": ["label=engaged&coder=simulated-01&coder=simulated-02"],
    f"{VIDEO}gaze/seconds/": [SPAN],
    f"{VIDEO}gaze/thumbnail/": [SPAN],
    f"{STUDY}recruit/<int:recruitment_id>/places/": ["places=10000"],
    "/join/<slug:token>/": ["participantId=new"],
}
DOWNLOADS = ("/exports/", ".csv", "/summary/", "/transitions/", f"/api{STUDY}report/", "/report/file/")
"""Parts of the routes whose answer is the whole study, and so must grow with it."""
EXPORTS = ("consensus/", "corrected/", "predictions/", "everything/?to=elan", "videos/")


class Timing(NamedTuple):
    """Times are medians. Routes outside Django state neither CPU time nor queries."""

    wall_ms: float
    first_ms: float
    cpu_ms: float
    queries: int
    kb: float
    status: int
    is_download: bool = False

    @classmethod
    def of(cls, answers: list[httpx.Response]) -> "Timing":
        walls_ms, last = [1000 * answer.elapsed.total_seconds() for answer in answers], answers[-1]
        cpu_ms, queries = (
            median(float(answer.headers.get(name, 0)) for answer in answers)
            for name in ("X-CPU-ms", "X-Queries")
        )
        status = max(answer.status_code for answer in answers)
        return cls(
            median(walls_ms), walls_ms[0], cpu_ms, round(queries), last.num_bytes_downloaded / 1000, status
        )


def reads(
    client: httpx.Client, paths: dict[str, str], queries: dict[str, list[str]] = QUERIES
) -> Iterator[tuple[str, Timing]]:
    for pattern, path in paths.items():
        if any(part in pattern for part in DOWNLOADS):
            continue
        for query in queries.get(pattern, [""]):
            answers = [client.get(path, params=query)]
            while len(answers) < REPEATS and Timing.of(answers[1:] or answers).cpu_ms < SLOW_MS:
                answers.append(client.get(path, params=query))
            if answers[0].status_code != httpx.codes.METHOD_NOT_ALLOWED:
                yield _title(pattern + (query and f"?{query}")), Timing.of(answers)


def downloads(
    linger: Installation, client: httpx.Client, paths: dict[str, str]
) -> Iterator[tuple[str, Timing]]:
    """Time the downloads. Page and API share their code, so the marks use the page and the rest the API."""
    wanted = {pattern: path for pattern, path in paths.items() if any(part in pattern for part in DOWNLOADS)}
    exports = f"/api{STUDY}exports/"
    folder = wanted.pop(f"{exports}<str:what>/").removesuffix("marks/")
    wanted |= {exports + what: folder + what for what in EXPORTS}
    for pattern, path in wanted.items():
        timing = _download(linger, client, path, f"/api{paths[STUDY]}downloads/")
        if timing.status != httpx.codes.METHOD_NOT_ALLOWED:
            yield _title(pattern), timing


def _download(linger: Installation, client: httpx.Client, path: str, list_path: str) -> Timing:
    """From asking to the last byte, with the CPU time of the file's job. `first_ms` is the first answer's.

    The file is then deleted, so that the next download cannot reuse it.
    """
    began_s, began_cpu_s = time.perf_counter(), server_cpu_s(linger)
    first = client.get(path, headers={"Prefer": "respond-async"}, timeout=600)
    timing = Timing.of([first])._replace(is_download=True)
    if not (later := re.search(r"(?:#download-|/downloads/)(\d+)", first.headers.get("Location", ""))):
        return timing
    file = client.get(f"{list_path}{later[1]}/file/", timeout=600)
    wall_s, cpu_s = time.perf_counter() - began_s, server_cpu_s(linger) - began_cpu_s
    client.delete(f"{list_path}{later[1]}/").raise_for_status()
    return timing._replace(
        wall_ms=1000 * wall_s,
        cpu_ms=1000 * cpu_s,
        kb=file.num_bytes_downloaded / 1000,
        status=file.status_code,
    )


def writes(client: httpx.Client, paths: dict[str, str], values: dict) -> Iterator[tuple[str, Timing]]:
    return _timed(_annotating(client, paths) | _researching(client, paths, values))


def job_requests(client: httpx.Client, paths: dict[str, str]) -> Iterator[tuple[str, Timing]]:
    """The requests that start long jobs. The server must have no worker, as the study has no real films."""
    study, api, video = paths[STUDY], f"/api{paths[STUDY]}", paths[VIDEO]

    def setting(name: str, value: object) -> httpx.Response:
        return client.patch(f"{api}settings/", json={name: value})

    yield from _timed(
        {
            "Train, by the page": lambda turn: post_form(client, f"{study}models/", trees=turn + 1),
            "Train, by the API": lambda turn: client.post(f"{api}models/", json={"trees": turn + 10}),
            "Evaluate, by the page": lambda turn: post_form(
                client, f"{study}evaluation/", split="recorder", methods="always"
            ),
            "Evaluate, by the API": lambda turn: client.post(f"{api}evaluations/", json={"split": "video"}),
            "Start checking, by the page": lambda turn: post_form(client, f"{study}check/", running="yes"),
            "Start checking, by the API": lambda turn: client.patch(
                f"{api}checking/", json={"running": True}
            ),
            "Ask for gaze": lambda turn: client.post(f"{video}gaze/"),
            "Ask for highlights": lambda turn: client.post(f"{video}highlights/"),
            "Make a second private": lambda turn: client.post(
                f"{video}private/", json={"add": [[2000 * turn, 2000 * turn + 1000]]}
            ),
            "Rename the study": lambda turn: setting("name", "Walks" if turn % 2 else "Strolls"),
        }
    )
    # Each is sent once. A repeat would be quicker, as its films are gone and its jobs are waiting already.
    for title, name, value in (
        ("Turn sound on", "sound", "everyone"),
        ("Turn sound off", "sound", "nobody"),
        ("Turn blurring on", "blur_faces", True),
        ("Turn blurring off", "blur_faces", False),
    ):
        yield title, Timing.of([setting(name, value)])


Send = Callable[[int], httpx.Response]
Writes = dict[str, Send]


def _timed(requests: Writes) -> Iterator[tuple[str, Timing]]:
    for title, send in requests.items():
        yield title, Timing.of([send(turn) for turn in range(REPEATS)])


def _annotating(client: httpx.Client, paths: dict[str, str]) -> Writes:
    task = task_in(client.get(paths["/a/<str:token>/"]).text)

    def submit(turn: int) -> httpx.Response:
        answer = client.post(task["url"] + "submit", json=draft(task, 5, REPEATS + 1))
        task.update(answer.raise_for_status().json()["next"])
        return answer

    return {
        "Arrive by an open link": lambda turn: client.post(paths["/open/<str:token>/"]),
        "Arrive from a platform": lambda turn: client.get(
            paths["/join/<slug:token>/"], params={"participantId": f"new{turn}"}
        ),
        "Save a draft": lambda turn: client.post(task["url"] + "save", json=draft(task, turn, turn + 1)),
        "Submit, and take the next chunk": submit,
    }


def _researching(client: httpx.Client, paths: dict[str, str], values: dict) -> Writes:
    study, api, video = paths[STUDY], f"/api{paths[STUDY]}", paths[VIDEO]
    whole = [{"start_ms": 0, "end_ms": 1_800_000}]

    def coded(turn: int) -> dict:
        viewing = {"video": values["video"], "annotator": f"coder-{turn}", "marks": marks(0, 40)}
        return {"viewings": [viewing]}

    def approve(turn: int) -> httpx.Response:
        answer = post_form(client, f"{study}review/work/s{values['waiting'] - turn}/", action="approve")
        assert "?after=" in answer.headers["Location"], "The approval was refused."
        return answer

    return {
        "Make a personal link": lambda turn: post_form(
            client, f"{study}links/", kind="personal", names=f"Person {turn}"
        ),
        "Approve a submission": approve,
        "Save a correction": lambda turn: client.put(
            f"{video}correction/", json={"stretches": whole, "marks": marks(turn, 40)}
        ),
        "Save a reference": lambda turn: client.put(
            f"{api}chunks/{values['chunk_id']}/reference/", json={"use": "check", "marks": spans(turn, 5)}
        ),
        "Change a video's scenario": lambda turn: client.patch(video, json={"scenario": f"place {turn}"}),
        "Exclude or include a person": lambda turn: client.put(
            f"{api}profiles/{values['annotator_id']}/exclusion/", json={"excluded": turn % 2 == 0}
        ),
        "Import one person's marks on a video": lambda turn: client.post(f"{api}marks/", json=coded(turn)),
        "Begin an upload": lambda turn: client.post(
            f"{api}uploads/", json={"name": f"{turn}.mp4", "size": 9}
        ),
    }


def _title(pattern: str) -> str:
    """`<int:video_id>` becomes VIDEO."""
    plain = re.sub(r"[<{](?:\w+:)?(\w+?)(?:_id)?[>}]", lambda found: found[1].upper(), pattern)
    return f"`GET {plain}`"
