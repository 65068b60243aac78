"""Small label files in each tool's format, written for these tests, and a way to read them by eye."""

import io
import json
import zipfile
from pathlib import Path

import openpyxl

from engine.formats import read_labels
from engine.formats.bundle import marks_and_points
from engine.formats.input_file import InputFile

# Small files of the kinds that people have reported trouble with in other tools.
REPORTS = Path(__file__).parents[1] / "engine/formats/reports"

TABLE = """video,annotator,start,end,description
walk.mp4,Zoë,1.5,12.25,a shelf
walk.mp4,ben,1234.5,1300.125,"tea, green"
mall.mp4,ben,,,
"""

BORIS = r"""Observation id,Media file,Total length,Subject,Behavior,Behavior type,Start (s),Stop (s)
first,C:\clips\walk.mp4,90.5,child,look,STATE,1.800,8.125
first,C:\clips\walk.mp4,90.5,No focal subject,blink,POINT,9.000,9.000
"""

ELAN_ROWS = (
    "default\t\t00:00:02.500\t2.5\t00:01:04.000\t64.0\t00:01:01.500\t61.5\tlook\n"
    "default\t\t00:01:10.000\t70.0\t00:01:11.001\t71.001\t00:00:01.001\t1.001\tlook\n"
)

EAF = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" FORMAT="3.0" VERSION="3.0">
<HEADER TIME_UNITS="milliseconds">
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/clips/walk.wav" MIME_TYPE="audio/x-wav"/>
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/clips/my%20walk.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="500"/>
</HEADER>
<TIME_ORDER>
  <TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="2000"/>
  <TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="4000"/>
</TIME_ORDER>
<TIER TIER_ID="gaze" LINGUISTIC_TYPE_REF="aligned" ANNOTATOR="ann"><ANNOTATION>
  <ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t3">
  <ANNOTATION_VALUE>shelf</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="hand" LINGUISTIC_TYPE_REF="inside" PARENT_REF="gaze"><ANNOTATION>
  <ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="t2" TIME_SLOT_REF2="t3">
  <ANNOTATION_VALUE/></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="clear" LINGUISTIC_TYPE_REF="about" PARENT_REF="gaze"><ANNOTATION>
  <REF_ANNOTATION ANNOTATION_ID="a3" ANNOTATION_REF="a1">
  <ANNOTATION_VALUE>yes</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="aligned" TIME_ALIGNABLE="true"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="inside" TIME_ALIGNABLE="true" CONSTRAINTS="Included_In"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="about" TIME_ALIGNABLE="false" CONSTRAINTS="Symbolic_Association"/>
</ANNOTATION_DOCUMENT>
"""

VIA_ATTRIBUTES = {
    "1": {"aname": "event", "anchor_id": "FILE1_Z2_XY0", "type": 4, "options": {"0": "look"}},
    "2": {"aname": "hands", "anchor_id": "FILE1_Z2_XY0", "type": 2, "options": {"0": "left", "1": "right"}},
}
VIA_PROJECT = {
    "attribute": VIA_ATTRIBUTES,
    "file": {"7": {"fname": "walk.mp4"}},
    "view": {"3": {"fid_list": [7]}},
    "metadata": {
        "a": {"vid": "3", "z": [1.25, 3.5], "av": {"1": "0", "2": "0,1"}},
        "b": {"vid": "3", "z": [4], "av": {"1": "0"}},
    },
}
VIA_EXPORT = f"""# Exported using VGG Image Annotator
# ATTRIBUTE = {json.dumps(VIA_ATTRIBUTES)}
# CSV_HEADER = metadata_id,file_list,flags,temporal_coordinates,spatial_coordinates,metadata
"a","[""walk.mp4""]",0,"[1.25,3.5]","[]","{{""1"":""0"",""2"":""0,1""}}"
"""

_REGION = {"id": "r", "type": "timelinelabels", "from_name": "event"}
_RESULTS = [
    {**_REGION, "value": {"ranges": [{"start": 1, "end": 10}], "timelinelabels": ["look"]}},
    {"id": "r", "type": "choices", "from_name": "touched", "value": {"choices": ["yes"]}},
]
LABEL_STUDIO = [
    {
        "data": {"video": "/data/upload/1/0a1b2c3d-walk.mp4"},
        "annotations": [
            {"completed_by": 4, "result": _RESULTS},
            {"completed_by": {"id": 5, "email": "ben@example.org"}, "result": []},
            {"completed_by": 6, "was_cancelled": True, "result": _RESULTS},
        ],
    }
]

ACTIVITYNET = {
    "version": "VERSION 1.3",
    "taxonomy": [],
    "database": {
        "walk": {"duration": 60.5, "annotations": [{"segment": [1.5, 3], "label": "look"}]},
        "withheld": {"duration": 10, "subset": "testing", "annotations": []},
    },
}


def boris_project():
    """Ann watches two cameras. The observation has a time offset, and the second camera starts 4 s late."""
    where = {"0": {"name": "Where", "type": 0, "values": ["perch (p)", "floor"]}}
    state = {"type": "State event", "category": "Posture"}
    observation = {
        "type": "MEDIA",
        "file": {"1": ["room.mp4"], "2": ["head.mp4"], "3": []},
        "time offset": 100.0,
        "media_info": {"length": {"room.mp4": 60.0, "head.mp4": 56.0}, "offset": {"1": 0, "2": 4.0}},
        "independent_variables": {"Coder": "ann"},
        "events": [
            [110, "hen", "sit", "perch", ""],
            [115, "", "peck", "", ""],
            [120, "hen", "sit", "perch", ""],
        ],
    }
    return {
        "subjects_conf": {"0": {"name": "hen"}},
        "behaviors_conf": {
            "0": {
                **state,
                "code": "sit",
                "key": "s",
                "color": "#FF0000",
                "excluded": "walk",
                "modifiers": where,
            },
            "1": {**state, "code": "walk", "key": "w", "excluded": "sit", "modifiers": ""},
            "2": {"type": "Point event", "code": "peck", "key": "p", "excluded": "", "modifiers": {}},
        },
        "observations": {"day": observation},
    }


def source(content, name="labels.csv"):
    """A file from bytes, text or a JSON document."""
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return InputFile(name, text if isinstance(text, bytes) else text.encode())


def read(content, name="labels.csv", **options):
    return read_labels(source(content, name), **options)


def brief(viewings):
    """(video, annotator, label, intervals) for each viewing. A point ends where it starts."""
    return [(v.video, v.annotator, v.label, [mark[:2] for mark in marks_and_points(v)]) for v in viewings]


def marked(viewings):
    """(video, start, end) for each mark and point, in seconds."""
    return [
        (v.video, mark.start_ms / 1000, mark.end_ms / 1000) for v in viewings for mark in marks_and_points(v)
    ]


def workbook(rows, cells=(), merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for address in cells:
        book.active[address] = 1
    for area in merged:
        book.active.merge_cells(area)
    book.save(output := io.BytesIO())
    return output.getvalue()


def archive(files):
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return output.getvalue()
