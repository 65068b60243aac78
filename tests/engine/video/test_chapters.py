from datetime import UTC, datetime, timedelta
from fractions import Fraction

import numpy as np
import pytest

from engine.intervals import Intervals
from engine.video.chapters import Part, find_recordings
from engine.video.decode import duration_ms, frame_times_ms
from engine.video.highlights import make_highlights
from engine.video.proxy import make_proxy
from engine.video.sound import SAMPLE, extract_sound
from tests.support.sound import Track, beeps, onsets_s, write_video_with_sound
from tests.support.videos import numbered, numbers_in, write_video


def found(*parts):
    """Each is a name, or a name with its start and length in seconds."""
    noon = datetime(2024, 1, 31, 12, tzinfo=UTC)
    parts = [
        Part(each) if isinstance(each, str) else Part(each[0], noon + timedelta(seconds=each[1]), *each[2:])
        for each in parts
    ]
    return [" ".join(names) for names in find_recordings({part.name: part for part in parts})]


@pytest.mark.parametrize(
    "names",
    [
        "GH010042.MP4 GH020042.MP4 GH030042.MP4",
        "day1/gx090001.mp4 day1/GX100001.MP4",
        "GOPR0042.MP4 GP010042.MP4 GP020042.MP4",
        "GHAA0009.MP4 GHAA0010.MP4",
        "DJI_0042_001.MP4 DJI_0042_002.MP4",
        "Ann_GX010001.MP4 Ann_GX020001.MP4",
    ],
)
def test_names_that_tell_of_chapters(names):
    assert found(*reversed(names.split()), "walk.mp4", "GH010043.MP4") == [names]


@pytest.mark.parametrize(
    "names",
    [
        "GH010042.MP4 GH010043.MP4",
        "GH010042.MP4 GH030042.MP4",
        "GH010042.MP4 GX020042.MP4",
        "GOPR0042.MP4 GOPR0043.MP4",
        "ann/GH010042.MP4 ben/GH020042.MP4",
        "GH010042.MP4 GH020042-2.MP4",
        "DJI_0042.MP4 DJI_0043.MP4",
        "DJI_99999999999999_0001_D.MP4 DJI_99999999999999_0002_D.MP4",
    ],
)
def test_names_that_do_not(names):
    assert found(*names.split()) == []


def test_times_decide_where_names_cannot():
    flights = ("DJI_0001.MP4", 0, 327.4), ("DJI_0002.MP4", 328, 100), ("DJI_0003.MP4", 440, 50)
    assert found(*flights) == ["DJI_0001.MP4 DJI_0002.MP4"]
    first, second, third = (
        f"DJI_20240131{time}_000{n}_D.MP4" for n, time in enumerate(("095500", "100000", "100600"))
    )
    assert found((first, 0, 300.2), (second, 0, 300), (third, 0, 9)) == [f"{first} {second}"]
    assert found(("GX010001.MP4", 0, 500), ("GX020001.MP4", 0, 20)) == ["GX010001.MP4 GX020001.MP4"]
    assert found(("GX010001.MP4", 0, 500), ("GX020001.MP4", 86_400, 20)) == []


def test_a_joined_video_goes_on_from_its_last_chapter():
    assert found(("GX010001.MP4", 0, 900, "GX020001.MP4"), "GX030001.MP4") == ["GX010001.MP4 GX030001.MP4"]


def test_chapters_give_the_frames_and_sound_of_the_uncut_recording(tmp_path):
    """None lasts a whole number of the proxy's frames, and the third has no sound."""
    fps, count = Fraction(30_000, 1001), 37
    seconds, options = count / fps, {"preset": "veryfast", "bf": "2"}
    files = [
        write_video_with_sound(
            tmp_path / f"{n}.mp4", seconds, Track(beeps(0.5)), fps=fps, first=n * count, options=options
        )
        for n in range(6)
    ]
    files[2] = tmp_path / ".silent-2.mp4"
    uncut = write_video(tmp_path / "uncut.mp4", 6 * seconds, fps, (80, 32))
    shown = Intervals([(1000, 1500), (6000, 6400)])

    def made_of(source):
        make_proxy(source, tmp_path / "proxy.mp4", motion=tmp_path / "motion.npy")
        make_highlights(source, shown, tmp_path / "best.mp4")
        films = [numbers_in(tmp_path / name) for name in ("proxy.mp4", "best.mp4")]
        return films, len(np.load(tmp_path / "motion.npy")), duration_ms(source)

    assert made_of(files) == made_of(uncut)
    assert frame_times_ms(files) == pytest.approx(frame_times_ms(uncut), abs=1)
    extract_sound(files, tmp_path / "sound.pcm")
    expected_s = [float(n * seconds) + 0.5 for n in (0, 1, 3, 4, 5)]
    assert onsets_s(np.fromfile(tmp_path / "sound.pcm", SAMPLE) / 32768) == pytest.approx(
        expected_s, abs=0.001
    )


def test_files_of_other_cameras_are_joined_upright(tmp_path):
    turned = write_video(
        tmp_path / "turned.mp4",
        1,
        size=(120, 160),
        draw=lambda number: np.rot90(numbered(number), -1),
        prepare=lambda container, stream: stream.set_display_rotation(90),
    )
    plain = write_video(tmp_path / "plain.mkv", 1, 30, (320, 240), first=100)
    make_proxy([turned, plain, turned], tmp_path / "proxy.mp4")
    assert numbers_in(tmp_path / "proxy.mp4") == [*range(15), *range(100, 130, 2), *range(15)]
