import json

import pytest

from tests.support.label_files import TABLE


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text(TABLE, encoding="utf-8")
    return path


def test_csv_goes_to_standard_output(linger, table):
    assert linger("convert", table).stdout == TABLE


def test_the_extension_chooses_the_format_and_the_table_gives_durations(linger, table, tmp_path):
    (tmp_path / "videos.csv").write_text("video,duration\nwalk,2000\n")
    linger("convert", table, "--videos", tmp_path / "videos.csv", "-o", tmp_path / "out.JSON")
    assert json.loads((tmp_path / "out.JSON").read_text())["database"]["walk"]["duration"] == 2000


def test_elan_holds_one_video_so_several_need_a_choice_or_an_archive(linger, table, tmp_path):
    refused = linger("convert", table, "-o", tmp_path / "out.eaf")
    assert refused.exit_code == 1
    assert "--video" in refused.stderr
    assert list(tmp_path.iterdir()) == [table]

    linger("convert", table, "--video", "walk", "-o", tmp_path / "out.eaf")
    assert linger("convert", tmp_path / "out.eaf").stdout.splitlines() == TABLE.splitlines()[:3]
    linger("convert", table, "--to", "elan", "-o", tmp_path / "out.zip")
    assert linger("convert", tmp_path / "out.zip").stdout == TABLE


def test_an_input_is_never_overwritten(linger, table):
    assert "also an input" in linger("convert", table, "--to", "activitynet", "-o", table).stderr
    assert table.read_text(encoding="utf-8") == TABLE


def test_a_false_alarm_counts_in_a_video_whose_truth_has_only_other_labels(linger, tmp_path):
    (tmp_path / "truth.csv").write_text("video,start,end,label\na,1,2,sit\nb,1,2,run\nc,,,\n")
    rows = "a,1,2,sit,0.5\nb,1,2,sit,0.9\nb,1,2,run,0.5\nc,1,2,run,0.9\n"
    (tmp_path / "found.csv").write_text("video,start,end,label,score\n" + rows)
    assert (
        json.loads(linger("score", tmp_path / "found.csv", tmp_path / "truth.csv", "--json").stdout)["map"]
        == 0.5
    )
