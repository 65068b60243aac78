import csv
import json
import subprocess
import sys
from io import StringIO
from threading import Timer

import av
import cv2
import numpy as np
import pytest

HALTS_S = {"a": (4, 10), "b": (7, 13)}


def write_walk(path, halt_s, seconds=16):
    """A camera that pans over a texture, except during the halt."""
    coarse = np.random.default_rng(0).integers(0, 255, (8, 80, 3), np.uint8)
    texture = cv2.resize(coarse, (640, 60), interpolation=cv2.INTER_CUBIC)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "h264", 15, width=80, height=60, options={"tune": "zerolatency", "g": "15"}
        )
        shift = 0
        for frame in range(15 * seconds):
            shift += 0 if halt_s[0] <= frame / 15 < halt_s[1] else 2
            picture = av.VideoFrame.from_ndarray(texture[:, shift : shift + 80].copy(), "rgb24")
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walks")
    for name, halt_s in HALTS_S.items():
        write_walk(folder / f"{name}.mp4", halt_s)
    (folder / "videos.csv").write_text("video,recorder,Room\na.mp4,Ada,east\nb.mp4,Bo,west\n")
    (folder / "labels.csv").write_text("video,annotator,start,end\na,ann,4,10\nb,ann,7,13\n")
    return folder


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def intervals(result):
    return [
        (row["video"], float(row["start"]), float(row["end"]))
        for row in csv.DictReader(StringIO(result.stdout))
    ]


def near(seconds):
    return pytest.approx(seconds, abs=0.6)


def test_train_predict_and_score_follow_each_other(linger, tmp_path):
    model, predicted = tmp_path / "model", tmp_path / "predicted.csv"
    assert (
        "0.5 labelled minutes of 2 videos" in linger("train", "videos.csv", "labels.csv", "-o", model).stderr
    )
    linger("predict", "a.mp4", "b.mp4", "--model", model, "-o", predicted)
    scores = linger("score", predicted, "labels.csv", "--videos", "videos.csv", "--json")
    assert json.loads(scores.stdout)["frame_f1"] > 0.95

    lines = linger("predict", "a.mp4", "--model", model, "--stream").stdout.splitlines()
    events = [(line["event"], line["time"]) for line in map(json.loads, lines)]
    assert events == [("onset", near(4)), ("end", near(10))]


def test_all_labels_are_learned_and_a_useless_model_or_strange_video_is_named(linger, tmp_path):
    rows = "a,ann,halt,4,10\nb,ann,halt,7,13\na,ann,pan,0,4\nb,ann,pan,0,7\na,ann,tap,2,2\n"
    (tmp_path / "labels.csv").write_text("video,annotator,label,start,end\n" + rows)
    training = ("train", "videos.csv", tmp_path / "labels.csv", "-o", tmp_path / "model")
    said = linger(*training, "--exclusive", "all", "--method", "always").stderr
    assert "halt, pan: accuracy" in said
    result = linger("predict", write_walk(tmp_path / "rest.mp4", (0, 9), 9), "--model", tmp_path / "model")
    assert {row["label"] for row in csv.DictReader(StringIO(result.stdout)) if row["start"]} == {
        "halt",
        "tap",
    }
    assert "does not beat the trivial answer" in result.stderr
    assert "rest.mp4 is unlike all the video that the model trained on" in result.stderr


def test_predict_without_a_model_says_so_and_gives_an_empty_row_for_no_rest(linger, tmp_path):
    result = linger("predict", "a.mp4")
    assert "stillness" in result.stderr
    assert intervals(result) == [("a.mp4", near(4), near(10))]
    restless = linger("predict", write_walk(tmp_path / "restless.mp4", (0, 0), seconds=5))
    assert restless.stdout.splitlines()[1].startswith("restless.mp4,stillness,,")


def test_a_pipe_gets_its_onset_before_more_than_the_delay_has_been_sent(tmp_path):
    path = write_walk(tmp_path / "live.ts", (4, 10))
    with av.open(str(path)) as container:
        starts = [packet.pos for packet in container.demux() if packet.size]
    data, cut = path.read_bytes(), starts[15 * 6 + 3]  # the onset is at 4.2 s at the latest
    command = [sys.executable, "-m", "annotator.cli", "predict", "--stream", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        (watchdog := Timer(60, process.kill)).start()
        process.stdin.write(data[:cut])
        process.stdin.flush()
        first = process.stdout.readline()
        watchdog.cancel()
        assert json.loads(first)["time"] == near(4)
        rest, _ = process.communicate(data[cut:])
    assert json.loads(rest)["event"] == "end"


def test_any_column_of_the_table_is_a_split(linger):
    result = linger("evaluate", "videos.csv", "labels.csv", "--split", "room", "--method", "always", "--json")
    assert [fold["name"] for fold in json.loads(result.stdout)["folds"]] == ["east", "west"]


def test_evaluate_writes_json_csv_and_plots(linger, tmp_path):
    options = ["--split", "recorder", "--json", "-o", tmp_path / "table.csv", "--plots", tmp_path / "plots"]
    methods = json.loads(linger("evaluate", "videos.csv", "labels.csv", *options).stdout)["methods"]
    assert list(methods) == ["temporal", "stillness", "always"]
    assert methods["temporal"]["frame_f1"] > methods["always"]["frame_f1"] == pytest.approx(6 / 11)
    assert "always,pooled,Ada,0.5455" in (tmp_path / "table.csv").read_text()
    assert [cv2.imread(str(plot)).ndim for plot in (tmp_path / "plots").iterdir()] == [3, 3, 3]


def test_evaluate_tests_on_another_corpus_with_a_picture_baseline(linger, folder, tmp_path):
    (tmp_path / "test.csv").write_text(f"video\n{folder / 'b.mp4'}\n")
    options = ["--test", tmp_path / "test.csv", "labels.csv", "--method", "video-attention"]
    table = linger("evaluate", "videos.csv", "labels.csv", *options).stdout
    assert "On other videos. Each figure is taken over all the time in 1 video." in " ".join(table.split())
    assert "video-attention" in table


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate videos.csv labels.csv", "Give either --split"),
        ("evaluate videos.csv labels.csv --split scenario", "scenario, and it is missing for 2 of 2"),
        ("evaluate videos.csv labels.csv --split floor", "one of: recorder, scenario, both, video, Room"),
        ("train videos.csv labels.csv -o labels.csv", "also an input"),
        ("train videos.csv labels.csv -o a.mp4", "also an input"),
        ("train videos.csv labels.csv -o absent/model", "no folder absent"),
        ("predict a.mp4 --model labels.csv", "labels.csv is not a Linger model"),
        ("predict labels.csv", "labels.csv"),
        ("predict -", "only with --stream"),
        ("predict a.mp4 b.mp4 --stream", "takes one video"),
    ],
)
def test_a_mistake_gets_its_cause(linger, arguments, message):
    result = linger(*arguments.split())
    assert result.exit_code
    assert message in result.stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("video\na.mp4\n", "no file for a.mp4"),
        ("video\nother.mp4\n", "None of the videos"),
        ("video,duration\n{folder}/a.mp4,600\n", "said to last 600 s, but its pictures end after 16 s"),
    ],
)
def test_a_table_that_does_not_fit_the_files_is_refused(linger, folder, tmp_path, table, message):
    (tmp_path / "videos.csv").write_text(table.format(folder=folder))
    assert message in linger("train", tmp_path / "videos.csv", "labels.csv", "-o", tmp_path / "model").stderr
    assert not (tmp_path / "model").exists()
