import pytest

from annotator.studies.videos.batch import find_chapters, find_videos, ingest_files
from engine.errors import InputError
from engine.formats import read_videos
from engine.marks import VideoInfo
from tests.support.videos import write_video


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_folders_are_searched_and_matched_with_the_table(tmp_path, caplog):
    touch(tmp_path, "in/p1/world.mp4", "in/p2/world.mp4", "in/Shop.MOV", "in/._Shop.MOV", "in/notes.txt")
    (tmp_path / "videos.csv").write_text("video,recorder,scenario\np2/world,Ben,mall\nshop,Ann,\n")
    found = find_videos([tmp_path / "in"], read_videos(tmp_path / "videos.csv"))
    assert [(info.name, info.recorder) for info in found.values()] == [
        ("Shop.MOV", "Ann"),
        ("p1/world.mp4", ""),
        ("p2/world.mp4", "Ben"),
    ]
    assert "does not list 'p1/world.mp4'" in caplog.text.replace('"', "'")


def test_namesakes_are_told_apart_by_their_folders(tmp_path):
    touch(tmp_path, "p1/world.mp4", "p2/world.mp4")
    found = find_videos([tmp_path / "p1", tmp_path / "p2/world.mp4", tmp_path / "p1/world.mp4"])
    assert [info.name for info in found.values()] == ["p1/world.mp4", "p2/world.mp4"]


def test_a_folder_without_videos_is_refused(tmp_path):
    with pytest.raises(InputError, match="There are no videos"):
        find_videos([tmp_path])


def test_ingesting_again_fills_blanks_but_overwrites_nothing(study, tmp_path, caplog):
    file = write_video(tmp_path / "walk.mp4", 0.2)
    ingest_files(study, {file: VideoInfo("walk.mp4", recorder="Ann")}, release=True)
    ingest_files(study, {file: VideoInfo("walk.mp4", recorder="Ben", scenario="mall")}, release=False)
    assert list(study.videos.values_list("recorder", "scenario", "released")) == [("Ann", "mall", True)]
    assert "keeps its recorder" in caplog.text


def test_chapters_are_one_video_unless_they_are_known_or_described_as_several(study, tmp_path):
    first, second = (write_video(tmp_path / f"GH0{n}0001.MP4", 0.2, first=n) for n in (1, 2))
    files = {first: VideoInfo(first.name, recorder="Ann"), second: VideoInfo(second.name)}
    assert find_chapters(study, files) == [[first, second]]
    assert find_chapters(study, files | {second: VideoInfo(second.name, scenario="mall")}) == []

    video, _ = ingest_files(study, files, release=False)
    assert ingest_files(study, files, release=False) == (video, False)
    assert (video.recorder, video.chapters.count()) == ("Ann", 2)
    study.videos.create(name="GH020001", state="awaited")
    assert find_chapters(study, files) == []
