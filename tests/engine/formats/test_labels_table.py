import csv
import datetime
import io

import pytest

from engine.errors import InputError
from engine.formats import load_labels, read_labels
from engine.formats.bundle import Bundle
from engine.formats.registry import labels_bytes
from engine.formats.safe_csv import table_bytes
from engine.intervals import Interval
from engine.marks import Mark, Point, Role, VideoInfo, Viewing
from tests.support.label_files import REPORTS, TABLE, brief, read, source, workbook

CLEAN = [
    Viewing("walk.mp4", "Zoë", (Mark(1500, 12250, answers={"description": "a shelf"}),)),
    Viewing("walk.mp4", "ben", (Mark(1234500, 1300125, answers={"description": "tea, green"}),)),
    Viewing("mall.mp4", "ben"),
]
SEMICOLONS = """video;annotator;start;end;description
walk.mp4;Zoë;1,5;12,25;a shelf
walk.mp4;ben;1.234,5;1 300,125;tea, green
mall.mp4;ben;;;
"""
AS_SAVED = {
    "clean": TABLE,
    "windows": TABLE.replace("\n", "\r\n").encode("cp1252"),
    "byte order mark": TABLE.encode("utf-8-sig"),
    "utf-16": TABLE.encode("utf-16"),
    "old mac": TABLE.replace("\n", "\r"),
    "decimal commas": SEMICOLONS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "title and blank rows": "Marks of May\n\n" + TABLE + ",,,,\n\n",
    "other headers": TABLE.replace("video,annotator,start,end", "File, Coder ID ,Onset (s),stopTime"),
    "clock times": TABLE.replace("1234.5,1300.125", "20:34.5,0:21:40.125"),
    "units in cells": TABLE.replace("1.5,", "1.5 s,"),
    "fenced, with a comment": f"```csv\n{TABLE}# checked\n```\n",
    "from R": TABLE.replace("ben,,,", "ben,NA,NA,"),
    "joined files": TABLE.replace("mall", TABLE.splitlines()[0] + "\nmall"),
    "split accents": TABLE.replace("ë", "e\u0308"),
}


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(content):
    assert read(content) == CLEAN


@pytest.mark.parametrize("text", ["Zoë", "Деви", "Ã©tÃ©", "另茨 👨‍🔬", "°±§ €€€ ¿¡", "charset=cp1252 é"])
def test_utf8_is_never_taken_for_another_encoding(text):
    assert read(f"video\tannotator\tstart\tend\nw.mp4\t{text}\t80.97\t100\n")[0].annotator == text


def test_a_workbook_may_hold_numbers_times_and_merged_cells():
    content = workbook(
        [
            ["Marks of May"],
            ["video", "annotator", "start", "end"],
            [12, "ann", 1.5, datetime.time(0, 1, 2, 250_000)],
            [None, "ann", datetime.timedelta(hours=24), "24:00:01"],
        ],
        merged=["A3:A4"],
    )
    assert brief(read(content)) == [("12", "ann", "", [(1500, 62250), (86_400_000, 86_401_000)])]


@pytest.mark.parametrize(
    "content", ["start_ms,end_ms\n1500,4000", "start,duration\n1.5,2.5", 'start (ms),end (s)\n"1,500",4']
)
def test_headers_say_how_times_are_given(content):
    assert brief(read(content)) == [("labels", "labels", "", [(1500, 4000)])]


def test_optional_columns():
    header = "video,annotator,start,end,label,score,seen_start,seen_end,role\n"
    assert read(header + "walk,ann,1,2,look,0.5,0,180,Recorder") == [
        Viewing("walk", "ann", (Mark(1000, 2000, 0.5),), Interval(0, 180_000), Role.RECORDER, "look")
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("walk,ann,soon,2", "'soon' is not a time"),
        ("walk,ann,inf,2", "'inf' is not a time"),
        ("walk,ann,1:75,200", "'1:75' is not a time"),
        ("walk,ann,-1,2", "not between 0 and"),
        ("walk,ann,5,2", "before its start"),
        ("walk,ann,5,", "the end is missing"),
        ("walk,,1,2", "some rows name the annotator"),
        ("Total,ann,1,2", "totals"),
        ("walk,ann,1,5,2,5", "6 cells"),
        ('walk,ann,"1,234",2000', "thousands or decimals"),
        ('walk,"ann,1,2\nwalk,ann,3,4', "quotation marks"),
    ],
)
def test_a_bad_row_is_refused_by_its_number(row, message):
    with pytest.raises(InputError, match=f"labels.csv, row 3: .*{message}"):
        read(f"video,annotator,start,end\nwalk,ann,0.5,1\n{row}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "empty"), ("walk,ann,1,2\n", "begins with 'walk,ann,1,2'"), ("start,end,end\n", "two columns")],
)
def test_a_table_without_a_clear_header_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_point_among_decimal_commas_may_mean_thousands():
    with pytest.raises(InputError, match=r"row 2: '1.200' may mean thousands"):
        read("start;end\n1.200;1.234,5\n")


def test_a_row_that_ends_where_it_starts_is_a_point():
    [viewing] = read("start,end,what\n2,2,\n1,1,tea\n")
    assert (viewing.marks, viewing.points) == ((), (Point(1000, answers={"what": "tea"}), Point(2000)))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=quoted", "＝1+1"])
def test_a_formula_stays_text_and_returns_unchanged(text):
    viewings = [Viewing(text, text, (Mark(0, 1, answers={text: text}),), label=text)]
    written = labels_bytes(Bundle.of(viewings), "csv")
    cells = [cell for row in csv.reader(io.StringIO(written.decode())) for cell in row]
    assert cells.count(f"'{text}") == 5
    assert read(written) == viewings


def test_numbers_and_video_ids_need_no_guard():
    assert table_bytes(["video", "x", "y"], [["-aB_3", -1.5, "-2"]]) == b"video,x,y\n-aB_3,-1.5,-2\n"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("onset,offset\n10200,15400", {"time_unit": "ms"}),
        ("onset (ms),offset (ms)\n10200,15400", {"time_unit": "s"}),
        ("start_frame,end_frame\n306,462", {"fps": 30}),
        ("start frame;end frame\n3.060;4.620", {"fps": 300}),
        ("start,end\n306,462", {"time_unit": "frames", "fps": 30}),
        ("start_frame,stop_frame,start_timestamp,stop_timestamp\n1,2,00:00:10.2,00:00:15.4", {}),
        ("start,end\n00:00:10:05,00:00:15:10", {"fps": 25}),
        ("start,end\n00:00:10:200,00:00:15:400", {}),
    ],
)
def test_times_in_other_units(content, options):
    assert read(content, **options)[0].marks[0].interval == (10_200, 15_400)


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("onset,offset\n10200,15400\n31000,42500", "--time-unit"),
        ("onset,offset\n3700000,3700500", "--time-unit"),
        ("start_frame,end_frame\n306,462", "--fps"),
        ("start,end\n00:00:10:05,00:00:15:10", "--fps"),
    ],
)
def test_a_unit_that_cannot_be_told_is_refused_and_the_option_named(content, option):
    with pytest.raises(InputError, match=option):
        read(content)


def test_a_known_duration_settles_whether_whole_numbers_can_be_seconds():
    day = [VideoInfo("a", None, 86_400_000)]
    assert load_labels([source("video,start,end\na,10200,15400")], videos=day).viewings[0].marks
    with pytest.raises(InputError, match="--time-unit"):
        load_labels([source("video,start,end\na,1500,1600")], videos=[VideoInfo("a", None, 60_000)])


def test_a_label_is_not_picked_from_a_table_that_has_no_label_column():
    with pytest.raises(InputError, match=r"may be in 'verb'.*--label-column"):
        read_labels(REPORTS / "kitchen_verbs.csv", label="wash")
    with pytest.raises(InputError, match="nothing in a column 'noun'"):
        read_labels(REPORTS / "kitchen_verbs.csv", label_column="noun")
    viewings = read_labels(REPORTS / "kitchen_verbs.csv", label="wash", label_column="Verb")
    assert brief(viewings) == [("K01", "kitchen_verbs", "wash", [(10_000, 14_000)])]


@pytest.mark.parametrize(
    ("content", "message"),
    [("start,end" + ",x" * 499 + "\n1,2", "501 columns"), ("note\n" * 40 + "start,end\n1,2", "in row 41")],
    ids=["wide", "low"],
)
def test_a_header_past_the_limits_is_not_called_missing(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
