"""The manual is true: its examples run as printed, and its reference pages list everything."""

import csv
import inspect
import json
import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

import linger
from annotator.cli import main
from annotator.results.exchange.serializers import ImportOptionsSerializer
from annotator.studies.design.serializers import read_wishes
from annotator.web.api import validated
from engine.formats import read_videos
from tests.support.installation import Installation
from tests.support.label_files import boris_project
from tests.support.manual import DOCS, examples, marks_table
from tests.support.videos import write_video

ON_AN_INSTALLATION = ("ingest", "backup", "restore")  # one test runs these, in this order
ONLY_PARSED = {"serve", "worker", "demo"}  # they run until they are stopped, and have tests of their own


def test_the_examples_on_files(folder):
    names = {}
    for example in examples("python"):
        if "Client(" not in example:  # test_wheel.py runs those
            exec(example, names)
    assert names["agreement"].table.kappa.tolist() == [1, 1]
    assert names["budget"].query("label == 'rest'").total_s.tolist() == [5, 4]
    assert sorted(linger.read_labels("walk.eaf").end) == [4, 8, 12]
    assert linger.score(names["found"], "new.csv")["frame_f1"] > 0.7
    assert "had not trained on" in repr(names["model"])
    assert linger.predict(["new.mp4"], "walks.linger").equals(names["found"])


def command_lines():
    """The arguments of each `linger` command in a shell example."""
    text = "".join(examples("sh") + examples("console")).replace("\\\n", " ")
    lines = re.findall(r"^(?:\$ cat \S+ \| |\w+=\S+ )?(?:linger|\./run) (.*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture(scope="module")
def command_files(manual_files, tmp_path_factory):
    """Small files with the names that the commands' examples use. A few frames are enough to run them."""
    folder = tmp_path_factory.mktemp("commands")
    people = [("walk", "Rita", "park"), ("shop", "Sam", "mall"), ("a", "Rita", "mall"), ("b", "Sam", "park")]
    for number, (name, *_) in enumerate(people):
        write_video(folder / f"{name}.mp4", 4, 1, (64, 48), first=100 * number)
        (folder / f"{name}.gaze.csv").write_text("frame,x,y\n0,0.4,0.5\n1,0.5,0.5\n")
    rows = [f"{name}.mp4,{recorder},{scenario}" for name, recorder, scenario in people]
    (folder / "videos.csv").write_text("\n".join(["video,recorder,scenario", *rows]))

    def marks(*annotators):
        times = ("0,1,sit", "1,3,walk", "3,4,run")
        rows = [
            f"{person[0]}.mp4,{name},{mark}" for person in people for name in annotators for mark in times
        ]
        return "\n".join(["video,annotator,start,end,label", *rows])

    for name in ("labels", "marks", "reference", "consensus", "actions", "intervals"):
        (folder / f"{name}.csv").write_text(marks("ann", "ben"))
    for name in ("ann", "ben"):
        (folder / f"{name}.csv").write_text(marks(name))
        linger.write_labels(folder / f"{name}.csv", folder / f"{name}.eaf", video="walk.mp4")
    (folder / "study.boris").write_text(json.dumps(boris_project()))
    shutil.copytree(manual_files, folder / "other")
    (folder / "other/labels.csv").write_text(marks_table(["cy"], ["walk"]).replace("rest", "sit"))
    (folder / "recordings").mkdir()
    for name, *_ in people:
        shutil.copy(folder / f"{name}.mp4", folder / "recordings")
    for number, name in enumerate(("morning-a", "morning-b"), len(people)):
        write_video(folder / f"{name}.mp4", 2, 1, (64, 48), first=100 * number)
    model = linger.train(
        folder / "other/labels.csv", folder / "other/walk.mp4", method="context", label="sit", trees=2
    )
    for name in ("kitchen", "walks"):
        model.save(folder / f"{name}.linger")
    return folder


@pytest.mark.parametrize(
    "arguments", [line for line in command_lines() if line[0] not in ON_AN_INSTALLATION], ids=" ".join
)
def test_a_command_of_the_manual(arguments, command_files, tmp_path, monkeypatch, request):
    """To be quick, detectors get tiny forests, one label, and no network to train."""
    monkeypatch.chdir(shutil.copytree(command_files, tmp_path / "work"))
    name, *rest = arguments
    output = Path(rest[rest.index("-o") + 1]) if "-o" in rest else None
    for path in map(Path, rest):
        if path.suffix.lower() == ".mp4" and not path.exists():
            shutil.copy("walk.mp4", path)
    if name in ONLY_PARSED:
        assert main.commands[name].make_context(name, rest).params
        return
    if "--blur-faces" in rest:
        request.getfixturevalue("face_weights")
    if output:
        output.unlink(missing_ok=True)
    if name in ("train", "evaluate"):
        arguments = [*arguments, "--trees", "2", *([] if "--method" in rest else ["--method", "context"])]
        arguments += [] if "--exclusive" in rest else ["--label", "walk"]
    stream = Path("other/walk.mp4").read_bytes() if "-" in rest else None
    result = CliRunner().invoke(main, arguments, input=stream, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    assert output.stat().st_size if output else result.stdout


def test_the_manuals_commands_fill_back_up_and_restore_an_installation(command_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(command_files, tmp_path / "work"))
    installation = Installation(tmp_path / "installed")
    for name in ON_AN_INSTALLATION:
        for arguments in (line for line in command_lines() if line[0] == name):
            installation.run(*arguments, stdin=subprocess.DEVNULL)
    with closing(sqlite3.connect("restored/linger.sqlite3")) as restored:
        videos = restored.execute("SELECT recorder, duration_ms FROM studies_video").fetchall()
    assert sorted(videos) == [(recorder, 4000) for recorder in ("", "Rita", "Rita", "Sam", "Sam")]


def test_the_tables_and_json_of_the_manual_are_read(tmp_path):
    for example in examples("csv"):
        (path := tmp_path / "table.csv").write_text(example)
        header, *rows = csv.reader(example.splitlines())
        assert len(linger.read_labels(path) if "start" in header else read_videos(path)) == len(rows)
    for example in map(json.loads, examples("json")):
        assert read_wishes(example) if "labels" in example else validated(ImportOptionsSerializer, example)


def test_the_manual_has_no_other_kind_of_example_and_teaches_only_linger():
    text = "".join(path.read_text(encoding="utf-8") for path in DOCS.rglob("*.md"))
    assert set(re.findall(r"^```(\w+)", text, re.MULTILINE)) <= {
        "python",
        "r",
        "sh",
        "console",
        "csv",
        "json",
    }
    assert not re.search(r"(from|import) (engine|annotator)\b", text)


def test_the_reference_lists_each_function_and_method_with_its_arguments():
    page = (DOCS / "python.md").read_text(encoding="utf-8")
    public = {name: getattr(linger, name) for name in linger.__all__ if name.islower()}
    for kind in (linger.Client, linger.Study):
        public |= {
            f"{kind.__name__.lower()}.{name}": member for name, member in vars(kind).items() if name[0] != "_"
        }
    signatures = {name: inspect.signature(member).parameters.values() for name, member in public.items()}
    named = {
        name: ", ".join(
            parameter.name
            for parameter in parameters
            if parameter.kind != parameter.VAR_KEYWORD and parameter.name != "self"
        )
        for name, parameters in signatures.items()
    }
    assert dict(re.findall(r"^\| `([\w.]+)\((.*?)\)` \|", page, re.MULTILINE)) == named
    assert [name for name in linger.__all__ if f"`{name}" not in page] == []


@pytest.mark.parametrize("name", main.commands)
def test_the_reference_lists_each_command_with_its_options(name):
    lines = (DOCS / "commands.md").read_text(encoding="utf-8").splitlines()
    [row] = [line for line in lines if re.match(rf"\| `linger {name}\b", line)]
    reading = ("--label", "--label-column", "--video", "--annotator", "--time-unit", "--fps")
    shared = {"--data", *(reading if "` *" in row else ())}
    options = {option.opts[0] for option in main.commands[name].params if option.opts[0].startswith("-")}
    assert set(re.findall(r"`(--?[a-z][a-z-]*)", row)) == options - shared
