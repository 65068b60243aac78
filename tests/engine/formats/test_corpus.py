import pytest

from engine.errors import InputError
from engine.formats import load_labels, match_names, read_labels, read_videos
from engine.formats.videos import videos_bytes
from engine.marks import VideoInfo
from tests.support.label_files import brief, read, source
from tests.support.videos import write_video

TWO_LABELS = "video,annotator,start,end,label\nwalk,ann,1,2,look\nwalk,ben,3,4,touch\n"


@pytest.mark.parametrize(
    ("names", "known", "expected"),
    [
        (["walk", r"D:\x\WALK.MOV"], ["day/walk.mp4"], ["day/walk.mp4"] * 2),
        (["walk.mov"], ["walk.mp4", "walk.mov"], ["walk.mov"]),
        (["/data/b/walk"], ["a/walk.mp4", "b/walk.mp4"], ["b/walk.mp4"]),
        (["a/walk", "b/walk"], ["a/walk.mp4"], ["a/walk.mp4", "b/walk"]),
        (["walk", "walk.mp4"], [], ["walk.mp4"] * 2),
        (["take.1", "take.2"], ["take"], ["take.1", "take.2"]),
        (["C:/ann/walk.mp4", "/Volumes/disk/walk.mp4"], [], ["walk.mp4"] * 2),
        (["/d/p1/world.mp4", "/d/p2/world.mp4"], [], ["/d/p1/world.mp4", "/d/p2/world.mp4"]),
    ],
)
def test_names_match_with_or_without_folder_and_extension(names, known, expected):
    assert list(match_names(names, known).values()) == expected


@pytest.mark.parametrize(
    ("names", "known"),
    [
        (["walk"], ["a/walk.mp4", "b/walk.mp4"]),
        (["a/walk", "b/walk"], ["walk"]),
        (["w", "w.mp4", "w.mov"], []),
    ],
)
def test_a_name_that_matches_two_videos_is_an_error(names, known):
    with pytest.raises(InputError, match="more than one video"):
        match_names(names, known)


def test_whoever_looked_and_has_no_row_for_a_label_found_none_of_it():
    assert sorted(brief(read(TWO_LABELS + "mall,ann,,,"))) == [
        ("mall", "ann", "look", []),
        ("mall", "ann", "touch", []),
        ("walk", "ann", "look", [(1000, 2000)]),
        ("walk", "ann", "touch", []),
        ("walk", "ben", "look", []),
        ("walk", "ben", "touch", [(3000, 4000)]),
    ]


def test_a_point_at_the_very_end_stays_in_the_video():
    corpus = load_labels([source("video,start,end\na,10,10")], videos=[VideoInfo("a", None, 10_000)])
    assert brief(corpus.viewings) == [("a", "labels", "", [(9999, 9999)])]
    assert not corpus.warnings


def test_a_table_of_videos_keeps_its_further_columns():
    content = "video,duration,recorder,scenario,condition,Age\na,1.0,,,control,7\n"
    [video] = read_videos(source(content))
    assert video.columns == {"condition": "control", "Age": "7"}
    assert videos_bytes([video]).decode() == content


def test_labels_are_picked_by_name():
    assert {viewing.label for viewing in read(TWO_LABELS + "a,b,1,2,sit", label=["look", "sit"])} == {
        "look",
        "sit",
    }
    with pytest.raises(InputError, match="no label is 'lok'"):
        read(TWO_LABELS, label="lok")
    assert brief(read(TWO_LABELS, label="look")) == [
        ("walk", "ann", "look", [(1000, 2000)]),
        ("walk", "ben", "look", []),
    ]


def test_a_file_without_labels_fits_any():
    corpus = load_labels([source("video,start,end\nwalk,5,6")], [source(TWO_LABELS)], label="look")
    assert brief(corpus.viewings) == [("walk", "labels", "look", [(5000, 6000)])]


def test_one_file_for_each_coder_works_even_under_one_name():
    files = [source("video,start,end\nwalk,1,2", name) for name in ("a/marks.csv", "b/marks.csv", "cy.csv")]
    assert [viewing.annotator for viewing in read_labels(files)] == ["a/marks", "b/marks", "cy"]


def test_several_files_that_name_nothing_need_a_video_or_an_annotator():
    files = [source("start,end\n1,2", name) for name in ("a.csv", "b.csv")]
    with pytest.raises(InputError, match="--video if"):
        load_labels(files[:1], files[1:])
    assert [(v.video, v.annotator) for v in read_labels(files, video="x")] == [("x", "a"), ("x", "b")]
    assert [(v.video, v.annotator) for v in read_labels(files, annotator="x")] == [("a", "x"), ("b", "x")]


def test_a_choice_picks_from_several_and_replaces_one():
    viewings = read(TWO_LABELS, annotator="ben", video="mall")
    assert brief(viewings) == [("mall", "ben", "touch", [(3000, 4000)])]


def test_one_person_in_two_spellings_has_one_vote(caplog):
    assert len(read("annotator,start,end\nBen,1,2\nben,3,4")) == 1
    assert "the same annotator" in caplog.text


def test_durations_come_from_the_table_then_the_file_then_the_marks(tmp_path, caplog):
    write_video(tmp_path / "b.mp4", seconds=2)
    (tmp_path / "videos.csv").write_text("File;Length;Scenario\na.mp4;1:00,5;Mall\nb;;mall\nc;;\n")
    videos = read_videos(tmp_path / "videos.csv")
    assert videos[1] == VideoInfo("b", tmp_path / "b.mp4", scenario="Mall")
    sets = [source("video,start,end\na,0,1\nb.mp4,0,1\nc,0,7")], [source("video,start,end\nc.mov,0,9")]
    corpus = load_labels(*sets, videos=videos)
    assert corpus.durations_ms == {"a.mp4": 60_500, "b": 2000, "c": 9000}
    assert not caplog.text
    corpus.warn_of_guesses()
    assert "duration of 'c' is unknown" in caplog.text


def test_marks_past_the_end_are_cut_with_a_warning():
    corpus = load_labels([source("video,start,end\na,1,20\na,30,40")], videos=[VideoInfo("a", None, 10_000)])
    assert brief(corpus.viewings) == [("a", "labels", "", [(1000, 10_000)])]
    assert corpus.viewings[0].seen is None
    assert "cut off" in corpus.warnings[0].finding


@pytest.mark.parametrize(
    ("content", "message"),
    [("video,duration\na,1\na,2", "row 3: 'a' is listed twice"), ("a.mp4\nb.mp4", "header row with 'video'")],
)
def test_a_bad_table_of_videos_is_refused(tmp_path, content, message):
    (tmp_path / "videos.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_videos(tmp_path / "videos.csv")


@pytest.mark.parametrize("pattern", ["{video}_{coder}.csv", "{coder} {video}.csv", "lab/{coder}/{video}.csv"])
def test_a_file_for_each_video_and_coder_gives_the_coders(pattern):
    pairs = [("walk", "ann"), ("shop", "ann"), ("walk", "ben")]
    files = [
        source(f"video,start,end\n{video}.mp4,1,2", pattern.format(video=video, coder=coder))
        for video, coder in pairs
    ]
    assert [viewing.annotator for viewing in read_labels(files)] == ["ann", "ann", "ben"]
