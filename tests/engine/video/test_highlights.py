import pytest

from engine.errors import InputError
from engine.highlights import choose
from engine.intervals import Intervals
from engine.marks import Mark
from engine.video.highlights import make_highlights
from tests.support.videos import numbers_in, write_video

MARKS = [Mark(0, 4000, 0.5), Mark(10_000, 13_000, 0.9), Mark(20_000, 22_000, 0.7)]


def test_the_best_come_first_and_the_last_is_cut_to_fit():
    assert choose(MARKS).total_ms == 9000
    assert choose(MARKS, 5400) == Intervals([(10_000, 13_000), (20_000, 22_000)])
    assert choose(MARKS, 6500) == Intervals([(0, 1500), (10_000, 13_000), (20_000, 22_000)])
    assert choose(MARKS, 500) == Intervals([(10_000, 10_500)])


def test_without_scores_the_longest_are_best():
    assert choose([Mark(0, 2000), Mark(5000, 9000)], 4000) == Intervals([(5000, 9000)])


def test_private_time_is_left_out_and_takes_up_no_room():
    chosen = choose(MARKS, 4000, private=Intervals([(11_000, 12_000)]))
    assert chosen == Intervals([(10_000, 11_000), (12_000, 13_000), (20_000, 22_000)])


@pytest.mark.parametrize("suffix", ["mp4", "ts", "avi"])
@pytest.mark.parametrize("open_gop", [0, 1])
def test_the_film_holds_exactly_the_chosen_frames_of_the_source(tmp_path, suffix, open_gop):
    options = {"preset": "veryfast", "x264-params": f"keyint=45:scenecut=0:b-adapt=0:open-gop={open_gop}"}
    video = write_video(tmp_path / f"a.{suffix}", 16, 30, (80, 32), options=options)
    stretches = Intervals([(4400, 5000), (10_500, 11_100), (15_800, 99_000)])
    assert make_highlights(video, stretches, tmp_path / "film.mp4") == 1400
    assert numbers_in(tmp_path / "film.mp4") == [*range(132, 150), *range(315, 333), *range(474, 480)]


def test_a_stretch_inside_a_stall_shows_the_held_picture(tmp_path):
    video = write_video(tmp_path / "a.mkv", times_ms=[*range(0, 4000, 100), 20_000], fps=10)
    make_highlights(video, Intervals([(10_000, 10_300)]), tmp_path / "film.mp4")
    assert numbers_in(tmp_path / "film.mp4") == [39] * 3


def test_intervals_past_the_end_are_refused(tmp_path):
    with pytest.raises(InputError, match="ends before the first interval"):
        make_highlights(write_video(tmp_path / "a.mp4"), Intervals([(9000, 9900)]), tmp_path / "film.mp4")
    assert not (tmp_path / "film.mp4").exists()
