import pytest

from engine.formats import read_labels
from tests.support.label_files import REPORTS, archive, brief, marked, read

SAVED = r"""#4
look (MATRIX,true,)-target|NOMINAL,hand|NOMINAL
00:00:10:200,00:00:15:400,(toy\, red,<hand>)
cry (TEXT,true,)
00:00:20:000,00:00:00:000,loud
"""
BY_FRAMES = """nFrame,time,look.ordinal,look.onset,look.offset,look.target,look.hand,\
cry.ordinal,cry.onset,cry.offset,cry.value,
1,10200,1,10200,15400,"toy, red","",,,,,
2,10233,1,10200,15400,"toy, red","",,,,,
3,20000,,,,,,1,20000,20000,"loud",
"""
PASSES = {
    "passes": [
        {
            "name": "look",
            "arguments": {"target": "NOMINAL", "hand": "NOMINAL"},
            "cells": [{"onset": "00:00:10:200", "offset": "00:00:15:400", "values": ["toy, red", ""]}],
        },
        {"name": "cry", "cells": [{"onset": "00:00:20:000", "offset": "00:00:20:000", "values": ["loud"]}]},
    ]
}


@pytest.mark.parametrize("content", [SAVED, BY_FRAMES, PASSES])
def test_a_column_is_a_label_and_its_codes_are_answers(content):
    look, cry = read(content)
    assert [row[2:] for row in brief([look, cry])] == [
        ("look", [(10_200, 15_400)]),
        ("cry", [(20_000, 20_000)]),
    ]
    assert (look.marks[0].answers, cry.points[0].answers) == ({"target": "toy, red"}, {"value": "loud"})


def test_a_spreadsheet_names_its_video_and_the_offset():
    project = "!project\nviewerSettings:\n- !vs\n  feed: /lab/my\n    baby.mp4\n  settingsId: '1'\n"
    content = archive({"db": SAVED, "project": project, "1": "#settings\noffset=200\n"})
    assert marked(read(content, "baby.opf")) == [("my baby.mp4", 10, 15.2), ("my baby.mp4", 19.8, 19.8)]


@pytest.mark.parametrize("column", ["target", "look.target"])
def test_a_code_can_give_the_labels(column):
    viewings = read_labels(REPORTS / "datavyu_export.csv", label_column=column)
    assert [row[2:] for row in brief(viewings)] == [
        ("toy", [(10_200, 15_400)]),
        ("parent", [(31_000, 42_500)]),
    ]
