import numpy as np
import pytest

from tests.support.installation import Installation
from tests.support.sound import Track, beeps, has_track, onsets_s, samples_of, write_video_with_sound
from tests.support.videos import numbers_in, write_video


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "walk.mp4", 8, 30, (80, 32))


def test_proxy_and_motion_write_their_files(linger, video, tmp_path):
    assert linger("proxy", video, "-o", tmp_path / "proxy.mp4").exit_code == 0
    assert numbers_in(tmp_path / "proxy.mp4") == list(range(0, 240, 2))
    assert linger("motion", video, "-o", tmp_path / "flow.npz").exit_code == 0
    assert np.load(tmp_path / "flow.npz")["flow"].shape == (119, 12, 16, 2)


def test_a_proxy_joins_chapters_and_has_sound_only_if_asked(linger, tmp_path):
    files = [
        write_video_with_sound(tmp_path / f"{n}.mp4", 1, Track(beeps(0.5)), first=15 * n) for n in (0, 1)
    ]
    linger("proxy", *files, "-o", film := tmp_path / "proxy.mp4")
    assert not has_track(film)
    assert linger("proxy", *files, "--sound", "-o", film).exit_code == 0
    assert numbers_in(film) == list(range(30))
    assert onsets_s(samples_of(film)) == pytest.approx([0.5, 1.5], abs=0.002)


@pytest.mark.parametrize("command", ["proxy", "motion"])
def test_the_source_is_never_the_output(linger, video, command):
    before = video.read_bytes()
    assert "is also an input" in linger(command, video, "-o", video).stderr
    assert video.read_bytes() == before


@pytest.mark.parametrize(
    ("table", "options", "seconds"),
    [
        ("start,end\n1,2\n5,7\n", [], [1, 5, 6]),
        (
            "video,start,end,score\nwalk,5,6,.9\nwalk,3,4,.1\nwalk,1,2,.8\nshop,6,7,1\n",
            ["--max-seconds", 2],
            [1, 5],
        ),
        ("annotator,start,end\na,1,3\nb,1,3\nc,1,3\nc,5,7\n", [], [1, 2]),
        ("label,start,end\nsit,0,1\nglance,5,5\n", [], [0, 3, 4, 5, 6]),
    ],
)
def test_highlights_come_from_any_labels(linger, video, tmp_path, table, options, seconds):
    (tmp_path / "marks.csv").write_text(table)
    result = linger("highlights", video, tmp_path / "marks.csv", "-o", tmp_path / "film.mp4", *options)
    assert result.exit_code == 0, result.stderr
    assert numbers_in(tmp_path / "film.mp4") == [30 * second + n for second in seconds for n in range(30)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("walk,,\n", "marks nothing"), ("shop,1,2\n", "not walk.mp4"), ("a,1,2\nb,1,2\n", "not walk")],
)
def test_highlights_need_marks_on_this_video(linger, video, tmp_path, rows, cause):
    (tmp_path / "marks.csv").write_text(f"video,start,end\n{rows}")
    result = linger("highlights", video, tmp_path / "marks.csv", "-o", tmp_path / "film.mp4")
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert not (tmp_path / "film.mp4").exists()


def test_ingest_needs_no_server_and_one_bad_file_stops_no_other(video, tmp_path_factory):
    (video.parent / "broken.mp4").touch()
    installation = Installation(tmp_path_factory.mktemp("installation"))
    result = installation.run("ingest", "Walks", video.parent, check=False, timeout=120)
    assert (result.returncode, result.stdout) == (1, "walk.mp4: ready, 8.0 s\n")
    assert "broken.mp4 is empty" in result.stderr
