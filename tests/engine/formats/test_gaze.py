import numpy as np
import pytest

from engine.errors import InputError
from engine.formats.gaze import ViewedVideo, read_gaze
from tests.support.label_files import REPORTS, source


@pytest.fixture
def gaze(tmp_path):
    def read(content):
        (tmp_path / "gaze.csv").write_text(content)
        return read_gaze(tmp_path / "gaze.csv")

    return read


def test_a_frame_has_any_number_of_points(gaze):
    found = gaze("frame,x,y\n2,0.5,0.25\n0,,\n1,0.1,0.2\n2,0.75,1\n3,1.5,0.5\n")
    assert found.frames.tolist() == [1, 2, 2]
    assert found.at(2).tolist() == [[0.5, 0.25], [0.75, 1]]
    assert found.at(0).shape == (0, 2)


@pytest.mark.parametrize("index", ["world_index", "index"])
def test_pupil_counts_from_the_bottom_and_drops_unsure_points(gaze, index):
    found = gaze(f"{index},confidence,norm_pos_x,norm_pos_y\n0,0.6,0.5,0.25\n1,0.59,0.5,0.5\n")
    assert found.points.tolist() == [[0.5, 0.75]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("0,320,240", "Divide pixels"), ("0.5,0.1,0.1", "row 2: the frame"), ("0,,", "no usable")],
)
def test_gaze_in_other_units_is_refused(gaze, rows, message):
    with pytest.raises(InputError, match=message):
        gaze(f"frame,x,y\n{rows}\n")


def scene():
    """Two seconds at 30 frames a second."""
    return ViewedVideo(np.arange(61) * 1000 / 30, 160, 120)


def test_ego4d_is_placed_by_its_canonical_time_and_not_its_index():
    found = read_gaze(REPORTS / "ego4d_gaze.csv", scene)
    assert found.frames.tolist() == list(range(60))
    assert found.at(30) == pytest.approx(np.array([[0.1, 0.1]]))


@pytest.mark.parametrize("name", ["neon_gaze.csv", "tobii.tsv"])
def test_timestamps_and_pixels_become_frames_and_shares(name):
    found = read_gaze(REPORTS / name, scene)
    assert found.frames.tolist() == list(range(0, 60, 6))
    assert (found.points == 0.5).all()


@pytest.mark.parametrize(
    ("unit", "times"), [("", (1000, 1020)), ("", (1_000_000, 1_020_000)), (" [μs]", (1_000_000, 1_000_100))]
)
def test_tobii_counts_from_the_start_of_the_recording_in_either_unit(unit, times):
    header = f"Recording timestamp{unit};Gaze point X [MCS px];Gaze point Y [MCS px];Recording media width;"
    rows = "".join(f"{time};480;270;1920;1080\n" for time in times)
    found = read_gaze(source(f"{header}Recording media height\n0;;;;\n{rows}"), scene)
    assert (found.frames.tolist(), found.points[0].tolist()) == ([30, 30], [0.25, 0.25])


def test_neon_is_aligned_by_the_scene_timestamps_beside_it(tmp_path):
    start_ns = 1_700_000_000_000_000_000
    stamps = "".join(f"{start_ns + frame * 33_333_333}\n" for frame in range(60))
    (tmp_path / "world_timestamps.csv").write_text(f"timestamp [ns]\n{stamps}")
    rows = [(-50, 1, ""), (510, 1, ""), (600, 0, ""), (700, 1, 4)]
    lines = "".join(f"{start_ns + ms * 10**6},80,60,{worn},{blink}\n" for ms, worn, blink in rows)
    (tmp_path / "gaze.csv").write_text(f"timestamp [ns],gaze x [px],gaze y [px],worn,blink id\n{lines}")
    found = read_gaze(tmp_path / "gaze.csv", scene)
    assert (found.frames.tolist(), found.warnings) == ([15], ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("world_index,eye_id,confidence,norm_pos_x,norm_pos_y\n0,1,1,0.5,0.5", "eye camera"),
        ("Recording timestamp,Presented Stimulus name,Gaze point X,Gaze point Y\n0,a,1,1", "on a screen"),
        ("Recording timestamp,Recording name,Gaze point X,Gaze point Y\n0,a,1,1\n0,b,1,1", "'a', 'b'"),
        ("timestamp [ns],gaze x [px],gaze y [px]\n5,800,600", "its own size"),
    ],
)
def test_what_is_not_gaze_in_this_scene_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_gaze(source(content), scene)
