import csv
import io

import pytest

from engine.errors import InputError
from engine.formats import load_labels, read_labels
from engine.formats.bundle import Bundle
from engine.formats.registry import labels_bytes, read_scheme
from engine.intervals import Interval
from engine.marks import Mark, Point, Role, VideoInfo, Viewing
from engine.scheme import Kind
from tests.support.label_files import REPORTS, boris_project, marked, read, source, workbook

HEADER = "Observation id,Source,Time offset (s),Media duration (s),"
HEADER += "Behavior,Behavior type,Start (s),Stop (s),Media file name\n"
CHAPTERS = "player #1:a.mp4;b.mp4|player #2:side.mp4"
OLD = """Observation id,Media file,Total length,Behavior,Behavior type,Start (s),Stop (s)
day,a.mp4,100,feed,STATE,1,2
day,b.mp4,100,feed,STATE,70,80
"""


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("day,player #1:a.mp4,100.0,60,feed,STATE,110,120,Not found", [("a.mp4", 10, 20)]),
        ("day,player #1:a.mp4,-30,60,feed,STATE,-20,-10,Not found", [("a.mp4", 10, 20)]),
        ("day,player #1:a.mp4,1700000000,60,feed,POINT,1700000001.5,1700000001.5,NA", [("a.mp4", 1.5, 1.5)]),
        (f"day,{CHAPTERS},5,60;60|9,feed,STATE,55,75,a.mp4", [("a.mp4", 50, 60), ("b.mp4", 0, 10)]),
        (f"day,{CHAPTERS},0,60;60|9,feed,POINT,60,60,b.mp4", [("b.mp4", 0, 0)]),
        (f"day,{CHAPTERS},0,NA;NA|9,feed,STATE,70,80,Not found", [("day", 70, 80)]),
        ("live one,NA,0,NA,feed,STATE,1,2,NA", [("live one", 1, 2)]),
    ],
)
def test_times_are_those_of_each_video(row, expected):
    assert marked(read(HEADER + row)) == expected


CHAINED = [
    HEADER.strip().split(","),
    ["día", "player #1:a.mp4;b.mp4", 2.5, "60.5;1500", "feed", "STATE", 53, 73.125, "a.mp4"],
    ["día", "player #1:a.mp4;b.mp4", 2.5, "60.5;1500", "peck", "POINT", 1263.5, 1263.5, "b.mp4"],
]


def saved_as_text(rows, separator=",", decimal=".", encoding="utf-8"):
    cells = (
        [cell if isinstance(cell, str) else str(cell).replace(".", decimal) for cell in row] for row in rows
    )
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(cells)
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(saved_as_text(CHAINED, ";", ",", "cp1252"), id="semicolons and decimal commas"),
        pytest.param(saved_as_text(CHAINED, "\t", encoding="utf-16"), id="unicode text"),
        pytest.param(saved_as_text([["Hens"], [], *CHAINED, [""] * 9], encoding="utf-8-sig"), id="a title"),
        pytest.param(saved_as_text(row[::-1] for row in [CHAINED[0], *CHAINED[:0:-1]]), id="another order"),
        pytest.param(workbook(CHAINED), id="a workbook"),
    ],
)
def test_an_export_that_a_spreadsheet_saved_again_reads_the_same(content):
    expected = [("a.mp4", 50.5, 60.5), ("b.mp4", 0, 10.125), ("b.mp4", 1200.5, 1200.5)]
    assert sorted(marked(read(content))) == expected


def test_times_that_are_dates_are_refused():
    with pytest.raises(InputError, match="as a date would"):
        read(HEADER + "day,player #1:a.mp4,0,60,feed,STATE,1700000010,1700000020,a.mp4")


def test_an_old_export_of_chapters_needs_their_lengths():
    corpus = load_labels([source(OLD)])
    assert marked(corpus.viewings) == [("day", 1, 2), ("day", 70, 80)]
    assert "read as one video" in corpus.warnings[0].finding
    videos = [VideoInfo("a.mp4", None, 60_000), VideoInfo("b.mp4", None, 40_000)]
    assert marked(load_labels([source(OLD)], videos=videos).viewings) == [("a.mp4", 1, 2), ("b.mp4", 10, 20)]


def test_coders_come_from_a_variable_or_from_the_names_of_observations():
    assert [viewing.annotator for viewing in read_labels(REPORTS / "boris_two_coders_two_paths.csv")] == [
        "ann",
        "ben",
    ]
    named = "Observer," + HEADER + "cy,one,player #1:a.mp4,0,60,feed,STATE,1,2,a.mp4"
    assert read(named)[0].annotator == "cy"


def test_every_set_of_modifiers_is_kept():
    [viewing] = read_labels(REPORTS / "boris_two_modifiers.csv")
    assert viewing.marks[0].answers == {"modifiers": "left hand", "modifiers 2": "apple"}


def test_tabular_events_pair_up_by_subject_under_an_old_preamble(caplog):
    content = (
        "Observation id,day\n\nTime offset (s),1.0\n\nTime,Media file path,Subject,Behavior,Comment,Status\n"
        "2,a.mp4,cat,feed,,START\n3,a.mp4,dog,feed,,START\n4,a.mp4,cat,feed,full,STOP\n5,a.mp4,,bark,,POINT\n"
    )
    feed, bark = read(content)
    assert feed.marks == (Mark(1000, 3000, answers={"subject": "cat", "comment stop": "full"}),)
    assert bark.points == (Point(4000),)
    assert "'feed' starts and never stops" in caplog.text
    assert marked(read_labels(REPORTS / "boris_tabular.csv")) == [("walk.mp4", 10, 20)]


def test_a_project_gives_each_player_its_own_clock():
    sit, peck = read(boris_project(), "study.boris")
    assert marked([sit, peck]) == [("room.mp4", 10, 20), ("room.mp4", 15, 15)]
    assert (sit.annotator, sit.marks[0].answers) == ("ann", {"subject": "hen", "Where": "perch"})
    assert marked(read(boris_project(), video="head")) == [("head", 6, 16), ("head", 11, 11)]


def test_an_ethogram_is_a_scheme():
    sit, walk, peck = read_scheme(source(boris_project()))
    assert (sit.group, walk.group, peck.group, peck.kind) == ("Posture", "Posture", "", Kind.POINT)
    assert (sit.hotkey, sit.colour) == ("s", "#ff0000")
    assert [(question["text"], question["choices"]) for question in sit.questions] == [
        ("Subject", ["hen"]),
        ("Where", ["perch", "floor"]),
    ]
    assert read_scheme(source("start,end\n1,2")) is None


def test_written_events_come_back():
    answers = {"subject": "hen", "modifiers": "perch", "comment": "calm"}
    written = [
        Viewing("a.mp4", "ann", (Mark(1500, 2000, answers=answers),), Interval(0, 9000), label="sit"),
        Viewing("a.mp4", "ann", (), Interval(0, 9000), label="peck", points=(Point(3000),)),
        Viewing("a.mp4", "ben", (Mark(0, 10),), role=Role.REJECTED, label="sit"),
        Viewing("a.mp4", "ben", role=Role.REJECTED, label="peck"),
    ]
    assert read(labels_bytes(Bundle.of(written), "boris")) == written
