import csv
import io
import json
import subprocess
import sys

import pytest

CROWD = """video,annotator,start,end,touched,description
walk,ana,10,20,Yes,a cup
walk,ben,10,20,Yes,mug
walk,cy,10,20,No,mug
walk,cy,50,60,No,door
hall,ana,,,,
hall,ben,,,,
"""


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def videos(file):
    return file("videos.csv", "video,duration,scenario\nwalk.mp4,100,park\nhall.mp4,50,mall\n")


def test_consensus_prints_intervals_answers_and_empty_videos(linger, file, caplog):
    result = linger("consensus", file("crowd.csv", CROWD))
    walk, hall = sorted(
        csv.DictReader(io.StringIO(result.stdout)), key=lambda row: row["video"], reverse=True
    )
    assert [float(walk[key]) for key in ("start", "end", "score", "start_spread")] == [10, 20, 1, 0]
    assert (walk["touched"], walk["description"], hall["start"]) == ("Yes", "mug | a cup", "")
    assert "duration" in caplog.text


def test_consensus_says_which_stretches_were_seen(linger, file):
    labels = file("part.csv", "video,annotator,start,end,seen_start,seen_end\nv,a,1,5,0,10\nv,b,,,20,30\n")
    rows = csv.DictReader(io.StringIO(linger("consensus", labels).stdout))
    assert [(float(row["seen_start"]), float(row["seen_end"])) for row in rows] == [(0, 10), (20, 30)]


def test_consensus_of_a_first_chunk_says_nothing_of_the_rest(linger, file, tmp_path):
    labels = file("part.csv", "video,annotator,start,end,seen_start,seen_end\nv,a,1,5,0,10\n")
    linger("consensus", labels, "-o", tmp_path / "out.csv")
    truth = file("truth.csv", "video,annotator,start,end\nv,me,1,5\nv,me,20,30\n")
    assert json.loads(linger("score", tmp_path / "out.csv", truth, "--json").stdout)["frame_f1"] == 1


@pytest.mark.parametrize("name", ["out.json", "out.eaf"])
def test_consensus_does_not_pass_a_guessed_duration_on(linger, file, tmp_path, name):
    linger("consensus", file("one.csv", "video,annotator,start,end\nv,a,0,10\n"), "-o", tmp_path / name)
    truth = file("truth.csv", "video,annotator,start,end\nv,me,0,20\n")
    assert json.loads(linger("score", tmp_path / name, truth, "--json").stdout)["frame_recall"] == 0.5


def test_a_refusal_loads_no_django():
    command = [sys.executable, "-X", "importtime", "-m", "annotator.cli", "consensus", "absent.csv"]
    errors = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert "does not exist" in errors
    assert "django" not in errors


def test_consensus_is_an_input_to_score(linger, file, tmp_path):
    linger("consensus", file("crowd.csv", CROWD), "--rule", "majority", "-o", tmp_path / "out.csv")
    truth = file("truth.csv", "video,annotator,start,end\nwalk,me,10,30\nhall,me,,\n")
    figures = json.loads(linger("score", tmp_path / "out.csv", truth, "--json").stdout)
    assert figures["frame_f1"] == pytest.approx((2 / 3 + 1) / 2)
    assert "boundary" in linger("score", tmp_path / "out.csv", truth).stdout


def test_agreement_gives_the_contracts_keys(linger, file, videos):
    arguments = (file("crowd.csv", CROWD), "--videos", videos)
    reference = file("reference.csv", "video,annotator,start,end\nwalk,me,10,20\n")
    figures = json.loads(linger("agreement", *arguments, "--reference", reference, "--json").stdout)
    assert figures["reference"]["frame_f1"] == pytest.approx((1 + 1 + 2 / 3) / 3)
    assert 0 < figures["alpha"] < 1
    assert {"frame_f1", "boundary_f1", "presence_f1"} <= figures.keys()
    assert (list(figures["scenarios"]), list(figures["questions"])) == (["mall", "park"], ["touched"])
    assert "Random against consensus" in linger("agreement", *arguments).stdout


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        (["consensus"], "video,annotator,start,end,role\nv,a,1,2,rejected\n", "nobody to count"),
        (["consensus", "--min-length", "nan"], CROWD, "seconds"),
        (["agreement"], "video,annotator,start,end\nv,a,1,2\n", "two annotators"),
    ],
)
def test_refusals_name_the_cause(linger, file, command, text, message):
    result = linger(*command, file("labels.csv", text))
    assert result.exit_code
    assert message in result.stderr


def test_consensus_never_overwrites_its_input(linger, file):
    labels = file("crowd.csv", CROWD)
    assert linger("consensus", labels, "-o", labels).exit_code
    assert labels.read_text() == CROWD
