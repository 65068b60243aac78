from click.testing import CliRunner

from annotator.demo.corpus import main
from annotator.demo.script import plan_corpus
from engine.formats import read_labels, read_videos
from engine.video.decode import read_frames


def test_a_corpus_reads_back_as_real_data_would(tmp_path):
    options = ["--minutes", "1", "--recorders", "1", "--width", "64", "--seed", "4"]
    assert CliRunner().invoke(main, [str(tmp_path), *options], catch_exceptions=False).exit_code == 0
    videos = read_videos(tmp_path / "videos.csv")
    assert [video.scenario for video in videos] == ["mall", "market", "museum"]
    assert [frame.shape for frame in read_frames(videos[0].path)] == [(48, 64, 3)] * 300
    truth = {viewing.video: viewing.marked for viewing in read_labels([tmp_path / "truth.csv"])}
    assert truth == {walk.name: walk.truth for walk in plan_corpus(1, seed=4, recorders=1)}
    assert any(truth.values())
    assert len(read_labels([tmp_path / "crowd.csv"])) == 30


def test_a_folder_with_files_in_it_is_left_alone(tmp_path):
    (tmp_path / "truth.csv").write_text("mine")
    assert "is not empty" in CliRunner().invoke(main, [str(tmp_path)]).stderr
    assert (tmp_path / "truth.csv").read_text() == "mine"
