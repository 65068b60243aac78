"""`import linger` gives what the commands give, from paths and from DataFrames."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from click.testing import CliRunner

import linger
from annotator.cli import main
from tests.support.installation import ROOT

MARKS = """video,annotator,start,end,label,note
007,NA,1,5.001,sit,=1+1
007,NA,6,9,walk,
007,NA,7,7,glance,
007,ben,2,5,sit,"a, b"
007,ben,5,9.5,walk,
007,ben,7.4,7.4,glance,
mall,NA,,,sit,
mall,ben,0.001,3,sit,
"""
VIDEOS = "video,duration,condition\n007,20,calm\nmall,10,busy\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("marks.csv").write_text(MARKS)
    Path("videos.csv").write_text(VIDEOS)


def printed(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False).stdout


def table(text):
    frame = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    return frame.map(lambda cell: cell.removeprefix("'"))


@pytest.mark.parametrize("as_frames", [False, True])
def test_each_function_gives_what_its_command_prints(as_frames):
    marks, videos = ("marks.csv", Path("videos.csv"))
    if as_frames:
        marks, videos = linger.read_labels(marks), pd.read_csv(videos)
    for command, frame in {
        "convert": linger.read_labels(marks, videos),
        "consensus --exclusive sit,walk": linger.consensus(marks, videos, exclusive=["sit", "walk"]),
        "consensus --rule majority --min-length 3.2": linger.consensus(
            marks, videos, rule="majority", min_length=3.2
        ),
        "summary --bin 5 --label sit --by note": linger.summary(marks, videos, bin=5, label="sit", by="note"),
        "summary --transitions --exclusive all": linger.summary(
            marks, videos, transitions=True, exclusive="all"
        ),
    }.items():
        assert table(frame.to_csv(index=False)).equals(
            table(printed(f"{command} marks.csv --videos videos.csv"))
        )
    for command, figures in {
        "agreement --tolerance 0.3": linger.agreement(marks, videos, tolerance=0.3),
        "score marks.csv": linger.score(marks, marks, videos),
    }.items():
        expected = json.loads(printed(f"{command} marks.csv --videos videos.csv --json"))
        assert json.loads(json.dumps(figures)) == expected
        assert figures.table.loc["glance", "event_f1"] == expected["labels"]["glance"]["event_f1"]


def test_the_spreads_of_a_consensus_are_numbers():
    marks = pd.DataFrame({"video": "a", "annotator": ["ann", "ben"], "start": 1, "end": [4, 5]})
    assert linger.consensus(marks).start_spread.tolist() == [0]


def test_a_dataframe_keeps_names_as_text_and_the_lengths_that_its_file_stated():
    linger.write_labels("marks.csv", "marks.json", videos="videos.csv")
    marks = linger.read_labels("marks.json")
    assert (set(marks.video), set(marks.annotator)) == ({"007", "mall"}, {"NA", "ben"})
    summary = linger.summary(marks[marks.video == "mall"], label="sit").set_index("annotator")
    assert summary.share.to_dict() == {"NA": 0, "ben": 0.2999}
    assert linger.read_labels(marks[marks.start.isna()]).start.dtype == float


def test_a_dataframe_is_in_seconds_however_it_holds_them():
    night = pd.DataFrame({"video": ["night"], "start": [20_000], "end": [30_000]})
    lengths = night.assign(start=pd.to_timedelta(night.start, "s"), end=pd.to_timedelta(night.end, "s"))
    for frame in (night, lengths, night.set_index("video")):
        assert linger.read_labels(frame).loc[0, ["video", "start", "end"]].tolist() == [
            "night",
            20_000,
            30_000,
        ]
    assert linger.read_labels(night, time_unit="ms").end[0] == 30
    assert list(night) == ["video", "start", "end"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: linger.consensus("marks.csv", rule="mean"), "weighted or majority"),
        (lambda: linger.consensus("marks.csv", tolerance=float("nan")), "Give tolerance= a number"),
        (lambda: linger.consensus([]), "list of labels is empty"),
        (lambda: linger.summary("marks.csv", transitions=True), "transitions= needs exclusive="),
        (lambda: linger.read_labels("marks.csv", time_unit="h"), "s, ms or frames"),
        (lambda: linger.read_labels("marks.csv", time_unit="frames"), "frame rate with fps="),
        (
            lambda: linger.read_labels(pd.DataFrame({"start": [5], "end": [2]})),
            "DataFrame, row 2: an interval",
        ),
        (lambda: linger.write_labels("marks.csv", "marks.csv"), "also an input"),
        (lambda: linger.write_labels("marks.csv", "marks.eaf"), "Pick one with video="),
        (lambda: linger.write_labels("marks.csv", "out", to="excel"), "Choose from: csv"),
        (lambda: linger.timeline("marks.csv", start=60), "no time to draw"),
        (lambda: linger.train("marks.csv", "videos.csv"), "no file for 007"),
    ],
)
def test_bad_input_is_refused_in_the_words_of_python(call, words):
    with pytest.raises(linger.InputError, match=words):
        call()
    assert Path("marks.csv").read_text() == MARKS


def test_a_misspelt_argument_is_refused_and_a_guess_is_warned_of(caplog):
    with pytest.raises(TypeError, match="no argument 'lable'"):
        linger.summary("marks.csv", lable="sit")
    linger.summary("marks.csv")
    assert "(videos=)" in caplog.text


def test_a_timeline_draws_each_mark_where_it_lies():
    marks = linger.read_labels("marks.csv").replace({"ben": "<b>&\x01"})
    linger.timeline(marks, "videos.csv", video="007", label="walk", start=5, end=15).save("walk.svg")
    picture = ElementTree.parse("walk.svg")
    assert "<b>&" in picture.getroot().itertext()
    bars = {"".join(bar.itertext()): bar.get("d") for bar in picture.iterfind(".//*[@class='mark']")}
    assert bars == {
        "6.0 s to 9.0 s": "M294.6 0H488.4V14H294.6z",
        "5.0 s to 9.5 s": "M230.0 0H520.7V14H230.0z",
    }


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


def test_the_import_loads_no_library():
    loaded = python("-c", "import linger, sys; print(*sys.modules)").stdout.split()
    assert "linger" in loaded
    assert not {"pandas", "numpy", "httpx", "django", "engine"} & set(loaded)


def test_a_module_that_hides_ours_is_named_and_not_run(tmp_path):
    Path("annotator").mkdir()
    Path("annotator/__init__.py").write_text("print('mine')")
    assert python("-c", "import linger").returncode == 0
    assert f"{tmp_path / 'annotator'} hides the package" in python("-m", "linger", "--help").stderr
    Path("engine.py").write_text("print('mine')")
    done = python("-c", "import linger")
    assert f"{tmp_path / 'engine.py'} hides the package" in done.stderr
    assert done.stdout == ""
