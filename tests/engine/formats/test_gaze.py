import pytest

from engine.errors import InputError
from engine.formats.gaze import read_gaze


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
