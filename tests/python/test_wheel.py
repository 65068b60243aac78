"""A whole study by the manual's own scripts, with the server and the client installed from a wheel."""

import json
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support.installation import ROOT, Installation
from tests.support.manual import examples

# After the manual's study, the rest of a study's life. What it prints last is checked below.
ENDING = """
import json
import annotator, engine

walk = study.videos().set_index("video").id["walk.mp4"]
before = {
    "kappa": study.agreement().table.kappa.to_dict(),
    "rest_s": study.summary(label="rest").set_index("condition").total_s.to_dict(),
    "predicted": linger.score(study.predictions(), study.consensus())["frame_f1"],
    "duties": len(study.table("duties/")),
}
longer = {"label": "rest", "start_ms": 3000, "end_ms": 8000}
study.put(f"videos/{walk}/correction/", stretches=[longer], marks=[longer])
study.post(f"videos/{walk}/private/", add=[[10_000, 12_000]])
study.wait(timeout=60)
truth = study.final(video_id=walk).dropna(subset="start").sort_values("start")
print(json.dumps(before | {
    "truth": truth[["label", "start", "end"]].values.tolist(),
    "methods": sorted(set(study.evaluate(methods=["always"], split="video").method)),
    "packages": [package.__file__ for package in (linger, annotator, engine)],
}))
"""


class FromWheel(Installation):
    """In an environment that has the wheel and this one's libraries, and cannot import the checkout."""

    def __init__(self, folder):
        super().__init__(folder, NO_PROXY="127.0.0.1")
        del self.environment["PYTHONPATH"]
        venv.create(folder / "venv", symlinks=True)
        self.python = folder / "venv/bin/python"
        [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder))
        install = [
            "pip",
            "install",
            "--quiet",
            "--offline",
            "--no-deps",
            "--no-cache",
            "--python",
            self.python,
        ]
        subprocess.run([sys.executable, "-m", "uv", *install, wheel], check=True)
        [packages] = folder.glob("venv/lib/*/site-packages")
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def script(self, *command):
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.support.installation.LINGER", [tmp_path / "installed/venv/bin/linger"])
    with FromWheel(tmp_path / "installed") as server:
        token = server.start().sign_up().headers["Authorization"].removeprefix("Bearer ")
        server.environment |= {"LINGER_URL": server.url, "LINGER_TOKEN": token}
        yield server


def test_a_whole_study_from_python_and_its_time_budget_from_r(folder, server, program):
    scripts = [example for example in examples("python") if "Client(" in example]
    printed = server.script(server.python, "-c", "\n".join([*scripts, ENDING]))
    assert len(re.findall(rf"{server.url}/(a|invitation)/", printed)) == 3
    assert "Walks" in Path("report.html").read_text()
    found = json.loads(printed.splitlines()[-1])
    assert all(Path(path).is_relative_to(server.folder) for path in found.pop("packages"))
    assert found.pop("predicted") > 0.7
    assert found == {
        "kappa": {"rest": 1, "walk": 1},
        "rest_s": {"calm": 4, "busy": 5},
        "duties": 4,
        "truth": [["walk", 0, 4], ["rest", 3, 8], ["walk", 8, 10]],
        "methods": ["always", "one annotator against the others"],
    }

    assert "/manual/timeline.png" in httpx.get(f"{server.url}/manual/results", trust_env=False).text
    assert httpx.get(f"{server.url}/manual/timeline.png", trust_env=False).content.startswith(b"\x89PNG")

    [r_script] = examples("r")
    Path("budget.R").write_text(r_script + 'cat(round(shares["rest", c("busy", "calm")], 3))')
    assert server.script(program("Rscript"), "budget.R") == "0.417 0.5"
    assert Path("budget.pdf").read_bytes().startswith(b"%PDF")
