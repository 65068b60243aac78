"""The manual holds: its examples run as they are printed, and it lists the real commands."""

import re
import time
from pathlib import Path

import numpy as np
import pytest

from annotator.cli import main
from engine.formats import read_labels
from tests.support.cast import run_jobs
from tests.support.videos import write_video

MANUAL = Path(__file__).parents[3] / "docs" / "api.md"
SCRIPT, NOTEBOOK = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
MARKS = """video,annotator,start,end
walk,ann,20,40
walk,ben,20,40
walk,cy,20,40
walk,cy,50,55
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A minute of panning that rests from 20 to 40 s, which three people marked."""
    wall = np.random.default_rng(1).integers(0, 255, (12, 16, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    resting = range(20 * 15, 40 * 15)
    pan = lambda frame: np.roll(wall, resting.start if frame in resting else frame, axis=1)  # noqa: E731
    write_video(tmp_path / "walk.mp4", seconds=60, size=(64, 48), draw=pan)
    (tmp_path / "marks.csv").write_text(MARKS)
    (tmp_path / "videos.csv").write_text("video\nwalk.mp4\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def marked(path):
    [viewing] = read_labels(path)
    return list(viewing.marked)


def test_the_script(folder, live, owner, monkeypatch, capsys):
    monkeypatch.setenv("LINGER_URL", live)
    monkeypatch.setenv("LINGER_TOKEN", owner.user.new_token())
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    sleep = time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: run_jobs() if seconds == 1 else sleep(seconds))
    exec(SCRIPT, {})
    assert capsys.readouterr().out.startswith("4 intervals")
    assert marked("consensus.csv") == [(20_000, 40_000)]
    assert marked("predictions.csv") == [pytest.approx((20_000, 40_000), abs=2000)]


def test_the_notebook(folder, capsys):
    exec(NOTEBOOK, {})
    assert "20000 40000" in capsys.readouterr().out
    assert marked("walk.eaf") == [pytest.approx((20_000, 40_000), abs=2000)]


@pytest.mark.parametrize("name", main.commands)
def test_the_reference_lists_each_command_with_its_options(name):
    lines = (MANUAL.parent / "commands.md").read_text(encoding="utf-8").splitlines()
    [row] = [line for line in lines if re.match(rf"\| `linger {name}\b", line)]
    reading = ("--label", "--label-column", "--video", "--annotator", "--time-unit", "--fps")
    shared = {"--data", *(reading if "` *" in row else ())}
    options = {option.opts[0] for option in main.commands[name].params if option.opts[0].startswith("-")}
    assert set(re.findall(r"`(--?[a-z][a-z-]*)", row)) == options - shared
