import os

import pytest

from engine.errors import InputError
from engine.files import written_whole


def write(destination, text):
    with written_whole(destination) as aside:
        aside.write_text("half")
        aside.write_text(text)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write(tmp_path / "marks.csv", "old")
    with pytest.raises(TypeError):
        write(tmp_path / "marks.csv", None)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_link_is_written_through_and_a_pipe_is_left_alone(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    write(tmp_path / "link", "new")
    assert (tmp_path / "target").read_text() == "new"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        write(tmp_path / "pipe", "new")
