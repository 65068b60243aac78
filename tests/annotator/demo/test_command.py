"""`linger demo` as a real process, on a plan of two short walks."""

import re
import sqlite3
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import pairwise, product
from statistics import median

import httpx
import pytest

from annotator.accounts.models import User
from annotator.demo import plan
from annotator.demo.building import EMAIL, demo_studies
from annotator.demo.coders import LABELS, code
from annotator.demo.folder import claim_folder
from annotator.demo.script import SCENARIOS
from annotator.work.marks import Origin, read_marks
from engine.chunks import plan_chunks
from engine.errors import InputError
from tests.support.editor import page_data
from tests.support.installation import Installation
from tests.support.services import Service, wait_for

SMALL_DEMO = """
from annotator.cli import main
from annotator.demo import plan
plan.SHOTS[:] = [
    plan.Shot("market", "recorder-1", 20, (8,), 96, 4),
    plan.Shot("mall", "recorder-2", 20, (7,), 96, 3),
]
main()
"""


@contextmanager
def small_demo(installation, name):
    command = [sys.executable, "-c", SMALL_DEMO, "demo", "--port", installation.port]
    elsewhere = {"DATABASE_URL": "not even an address", "LINGER_PUBLIC_URL": "nor this"}
    demo = Service(
        command, installation.folder / f"{name}.log", env=installation.environment | elsewhere
    ).start()
    try:
        yield demo
    finally:
        demo.stop()


def link(demo, title):
    printed = re.compile(rf"^{title}: (\S+)$", re.M)
    wait_for(lambda: demo.process.poll() or printed.search(demo.log.read_text()), title, timeout_s=300)
    return printed.search(demo.log.read_text())[1]


def links(demo):
    return link(demo, "Researcher"), link(demo, "Annotate")


def count(installation, rows):
    database = installation.folder / "data/linger.sqlite3"
    try:
        with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
            return connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
    except sqlite3.OperationalError:  # not made yet
        return 0


def test_the_demo_survives_a_kill_is_built_once_and_lets_visitors_in(tmp_path):
    with Installation(tmp_path) as installation, httpx.Client(follow_redirects=True, timeout=60) as browser:
        with small_demo(installation, "killed") as demo:
            assert browser.get(link(demo, "Researcher")).url.path == "/studies/1/"
            assert "still being built" in browser.post(f"{installation.url}/studies/1/links/").text
            wait_for(lambda: count(installation, "studies_video"), "the first video")
            demo.kill()

        with small_demo(installation, "resumed") as demo:
            researcher, annotate = links(demo)
            landing = browser.get(researcher)
            assert landing.url.path.startswith("/studies/1/timelines/")
            assert "Simulated" in landing.text
            data = browser.get(installation.url + re.search(r"/api/[^\"]+/timeline/", landing.text)[0]).json()
            assert [layer["kind"] for layer in data["layers"]] == [
                "consensus",
                "model",
                "recorder",
                *["annotator"] * 4,
            ]
            assert data["layers"][1]["held_out"]
            assert "data:image/svg+xml" in browser.get(f"{installation.url}/api/studies/1/report/").text
            assert "Begin" in httpx.get(annotate).text
            assert page_data(httpx.post(annotate, follow_redirects=True).text)["task"]
            coding = re.search(r"can be coded at (\S+)", demo.log.read_text())[1]
            labels = page_data(httpx.post(coding, follow_redirects=True).text)["task"]["labels"]
            assert [label["kind"] for label in labels] == ["state"] * 3 + ["point"]
            assert ",walking" in browser.get(f"{installation.url}/api/studies/2/exports/predictions/").text
        built = count(installation, "jobs_job WHERE lane = 'long'")

        with small_demo(installation, "again") as demo:
            researcher, same_link = links(demo)
            assert same_link == annotate
            assert (
                count(installation, "studies_video"),
                count(installation, "jobs_job WHERE lane = 'long'"),
            ) == (4, built)

        installation.start()
        assert httpx.get(researcher).status_code == 404


def test_the_demo_opens_no_door_where_others_have_accounts(study):
    User.objects.create(email=EMAIL)
    with pytest.raises(InputError, match="holds a real installation"):
        demo_studies()


@pytest.mark.parametrize("name", ["linger.sqlite3", "secret-key", "media"])
def test_the_demo_leaves_a_real_installations_folder_untouched(tmp_path, monkeypatch, name):
    (tmp_path / name).touch()
    monkeypatch.setenv("LINGER_DATA", str(tmp_path))
    before = set(tmp_path.iterdir())
    with pytest.raises(InputError, match="holds a real installation"):
        claim_folder(None)
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_plan_has_the_papers_statistics(scenario):
    walks = [shot.walk for shot in plan.SHOTS if shot.scenario == scenario]
    lengths_s = [interval.length_ms / 1000 for walk in walks for interval in walk.truth]
    total_s = sum(walk.duration_ms for walk in walks) / 1000
    found = (sum(lengths_s) / total_s, 60 * len(lengths_s) / total_s, median(lengths_s))
    assert found == pytest.approx(SCENARIOS[scenario][:3], rel=0.1)


def test_the_coders_tile_each_chunk_and_use_every_label():
    specs, used = [replace(label, key=label.name) for label in LABELS], set()
    for shot, person in product(plan.SHOTS, plan.CODERS):
        for chunk in plan_chunks(shot.walk.duration_ms):
            marks = read_marks(code(shot.walk, person, chunk), specs, chunk, Origin.RESEARCHER)
            assert sum(mark["end_ms"] - mark["start_ms"] for mark in marks) == chunk.length_ms
            used |= {mark["label"] for mark in marks}
    assert used == {"walking", "waiting", "handling", "glance"}


def test_the_plan_shows_seams_complete_videos_and_leaves_seats():
    wanted = plan.DESIGN["annotators_per_chunk"]
    landing = plan.SHOTS[0]
    assert len(plan_chunks(landing.walk.duration_ms)) > 1
    assert any(person.spammer for person in plan.CROWD[: landing.people])
    assert any(act.start_ms < 1000 * plan.LANDING_S < act.end_ms for act in landing.walk.engaged)
    assert len({shot.walk.name for shot in plan.SHOTS}) == len(plan.SHOTS)
    assert all(first.people >= second.people for first, second in pairwise(plan.SHOTS))
    assert {shot.people < wanted for shot in plan.SHOTS} == {True, False}
