import csv
import io
import json

import cv2
import numpy as np
import pytest

from engine.video.decode import read_frames
from tests.support.stimuli import SIZE, distance, wall, with_disc
from tests.support.videos import write_video

LEFT, RIGHT = (0.3, 0.35), (0.7, 0.65)


def place_at(frame):
    return LEFT if frame < 6 else RIGHT


def draw(frame):
    return with_disc(wall(), place_at(frame))


def write_gaze(path, places):
    path.write_text("frame,x,y\n" + "".join(f"{frame},{x},{y}\n" for frame, (x, y) in enumerate(places)))
    return path


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "walk.mp4", 0.5, 24, SIZE, draw=draw)


@pytest.fixture
def truth(tmp_path):
    return write_gaze(tmp_path / "walk.gaze.csv", map(place_at, range(12)))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "stills").mkdir()
    for frame in range(12):
        cv2.imwrite(str(tmp_path / f"stills/frame{frame}.PNG"), draw(frame)[..., ::-1])
    (tmp_path / "stills/._frame0.PNG").write_text("what macOS leaves behind")
    (tmp_path / "stills/notes.txt").write_text("not a frame")
    return tmp_path / "stills"


@pytest.mark.parametrize("kind", ["video", "folder"])
def test_each_frame_of_the_source_gets_a_point_on_the_object(linger, request, kind):
    rows = table(linger("gaze", request.getfixturevalue(kind)).stdout)
    assert [list(row) for row in rows] == [["frame", "x", "y"]] * 12
    for frame, row in enumerate(rows):
        assert int(row["frame"]) == frame
        assert frame == 6 or distance((float(row["x"]), float(row["y"])), place_at(frame)) < 0.08


def test_its_own_points_score_no_angular_error(linger, video, tmp_path):
    linger("gaze", video, "-o", tmp_path / "own.csv")
    figures = json.loads(linger("gaze", video, "--truth", tmp_path / "own.csv", "--json").stdout)
    assert figures["methods"]["fused"]["aae_degrees"] < 0.01


def test_learned_is_the_default(picture_weights, linger, video, truth):
    result = linger("gaze", video, "--truth", truth, "--json")
    figures = json.loads(result.stdout)
    assert (list(figures["methods"]), "note" in figures) == (["learned"], False)
    assert figures["methods"]["learned"]["auc"] > 0.95
    assert "Warning" not in result.stderr


def test_with_no_weights_fused_stands_in_and_says_so(linger, video, truth):
    result = linger("gaze", video, "--truth", truth, "--json", "--method", "learned", "--method", "fused")
    figures = json.loads(result.stdout)
    assert list(figures["methods"]) == ["fused"]
    assert "fused stands in for learned" in figures["note"]
    assert figures["note"] in result.stderr


def test_several_methods_are_told_apart(linger, video):
    rows = table(linger("gaze", video, "--method", "centre", "--method", "itti").stdout)
    assert [row["method"] for row in rows] == ["centre"] * 12 + ["itti"] * 12


def test_pupil_gaze_scores_like_plain_gaze(linger, video, truth, tmp_path):
    pupil = tmp_path / "gaze_positions.csv"
    rows = [f"{frame},0.9,{place_at(frame)[0]},{1 - place_at(frame)[1]}" for frame in range(12)]
    pupil.write_text("\n".join(["world_index,confidence,norm_pos_x,norm_pos_y", *rows, "11,0.1,0,0"]))
    plain, exported = (
        json.loads(linger("gaze", video, "--truth", path, "--json").stdout)["methods"]["fused"]
        for path in (truth, pupil)
    )
    assert exported == pytest.approx(plain)
    assert plain["auc"] > 0.95


def test_scores_by_video_person_and_action_with_plots(linger, video, truth, folder, tmp_path):
    write_gaze(tmp_path / "stills.gaze.csv", [(0.02, 0.02)] * 4)
    (tmp_path / "videos.csv").write_text("video,recorder\nwalk,ann\nstills,bo\n")
    (tmp_path / "actions.csv").write_text(
        "video,annotator,start,end,label\nwalk,a,0,0.25,take\nwalk,b,0,0.2,take\nstills,a,0.5,0.8,no gaze\n"
    )
    options = ["--videos", tmp_path / "videos.csv", "--actions", tmp_path / "actions.csv", "--json"]
    result = linger("gaze", video, folder, "--truth", tmp_path, "--plots", tmp_path / "plots", *options)
    figures = json.loads(result.stdout)
    ann, bo = (figures["by_person"][name]["fused"] for name in ("ann", "bo"))
    assert ann["auc"] > 0.9 > 0.3 > bo["auc"]
    assert figures["by_video"][str(video)]["fused"] == ann
    assert figures["methods"]["fused"]["auc"] == pytest.approx((12 * ann["auc"] + 4 * bo["auc"]) / 16)
    assert {action: each["fused"]["points"] for action, each in figures["by_action"].items()} == {"take": 6}
    plots = {path.name for path in (tmp_path / "plots").iterdir()}
    assert plots == {"roc.png", "roc-fused-by-video.png", "roc-fused-by-person.png"}


def test_the_sweep_runs_gpsc_at_every_sparsity(linger, video, truth):
    options = ["--method", "gpsc", "--sparsity", "2", "--sweep", "--json"]
    figures = json.loads(linger("gaze", video, "--truth", truth, *options).stdout)
    assert list(figures["methods"]) == ["gpsc"]
    assert list(figures["auc_by_sparsity"]) == [str(atoms) for atoms in range(1, 12)]
    assert figures["auc_by_sparsity"]["2"] == figures["methods"]["gpsc"]["auc"]
    assert len(set(figures["auc_by_sparsity"].values())) > 1


def test_the_overlay_shows_heat_and_true_gaze(linger, video, tmp_path):
    truth = write_gaze(tmp_path / "far.csv", [(0.8, 0.2)] * 12)
    assert "AUC" in linger("gaze", video, "--truth", truth, "--overlay", tmp_path / "out.mp4").stdout
    frames = list(read_frames(tmp_path / "out.mp4", fps=None))
    assert len(frames) == 12
    first, plain = frames[0].astype(int), draw(0)
    assert np.abs(first - plain)[45:65, 57:77].mean() > 30
    assert np.abs(first - plain)[130:, :30].mean() < 5
    assert first[32, 179, 2] > first[32, 179, 0] + 60


def test_gaze_past_the_end_is_left_out_with_a_warning(linger, video, tmp_path, caplog):
    result = linger("gaze", video, "--truth", write_gaze(tmp_path / "long.csv", [LEFT] * 20), "--json")
    assert json.loads(result.stdout)["methods"]["fused"]["points"] == 12
    assert "Left out 8 gaze points" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("walk.mp4 --overlay walk.mp4", "also an input"),
        ("walk.mp4 --truth . -o walk.gaze.csv", "also an input"),
        ("walk.mp4 --truth late.csv --overlay out.mp4", "belong together"),
        ("walk.mp4 stills --truth walk.gaze.csv", "once for each"),
        ("walk.mp4 --sweep", "Add --truth"),
        ("walk.mp4 --sparsity 50", "1<=x<=11"),
        ("walk.mp4 -o nowhere/out.csv", "nowhere"),
        (".", "holds no images"),
        ("stills --overlay out.mp4", "frame99.png is not an image"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(
    linger, video, truth, folder, monkeypatch, arguments, message
):
    monkeypatch.chdir(video.parent)
    (folder / "frame99.png").touch()
    (video.parent / "late.csv").write_text("frame,x,y\n500,0.5,0.5\n")
    before = {path: path.stat().st_mtime_ns for path in video.parent.iterdir()}
    result = linger("gaze", *arguments.split())
    assert result.exit_code != 0
    assert message in result.stderr
    assert {path: path.stat().st_mtime_ns for path in video.parent.iterdir()} == before
