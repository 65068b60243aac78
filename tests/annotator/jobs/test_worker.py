"""Long jobs under Celery, in real processes."""

import os
import signal
from pathlib import Path

import psutil
import pytest

from annotator.jobs.worker import SLOTS
from tests.support.installation import post_form
from tests.support.services import wait_for

REQUEST = """
from annotator.jobs.queue import JobKind
from tests.annotator.jobs.samples import note
for lane, path, seconds in {jobs}:
    JobKind(note, path, lane).request(1, path=path, seconds=seconds)
"""


def text_of(path):
    return wait_for(lambda: path.exists() and path.read_text(), path.name)


@pytest.mark.parametrize("installation", ["embedded"], indirect=True)
def test_short_jobs_pass_long_ones_which_can_be_killed_and_cancelled(installation, tmp_path):
    api = installation.sign_up()
    api.post("/api/studies/", json={"name": "Walks"})
    long = [tmp_path / f"long-{slot}" for slot in range(SLOTS["long"] + 1)]
    jobs = [("long", str(path), 600) for path in long] + [("short", str(tmp_path / "short"), 0)]
    installation.run("manage", "shell", "-c", REQUEST.format(jobs=jobs))
    wait_for(lambda: text_of(tmp_path / "short") == "done")
    ids = {Path(job["title"]): job["id"] for job in api.get("/api/studies/1/jobs/").json()["results"]}

    wait_for(lambda: sum(path.exists() for path in long) == SLOTS["long"])
    running, waiting = next(filter(Path.exists, long)), next(path for path in long if not path.exists())
    os.kill(int(text_of(running)), signal.SIGKILL)
    wait_for(
        lambda: "ended with status -9" in api.get(f"/api/studies/1/jobs/{ids[running]}/").json()["error"]
    )

    successor = int(text_of(waiting))
    post_form(api, f"/studies/1/jobs/{ids[waiting]}/", action="cancel")
    wait_for(lambda: not psutil.pid_exists(successor), "the cancelled job's process to end")
    assert api.get(f"/api/studies/1/jobs/{ids[waiting]}/").json()["state"] == "cancelled"
