"""Whatever a file holds, reading it ends in labels or in an InputError."""

import contextlib
import copy
import random

import pytest

from engine.errors import InputError
from engine.formats import input_file as limits
from engine.formats import table
from engine.formats.bundle import Bundle
from engine.formats.registry import WRITERS, archive_bytes
from tests.support import label_files as files
from tests.support.label_files import archive, read, source, workbook

DOCUMENTS = {
    "via": files.VIA_PROJECT,
    "label studio": files.LABEL_STUDIO,
    "activitynet": files.ACTIVITYNET,
    "boris project": files.boris_project(),
}
SAMPLES = {
    **DOCUMENTS,
    "table": files.TABLE,
    "boris": files.BORIS,
    "elan": files.EAF,
    **{
        name: (files.REPORTS / name).read_text()
        for name in ("boris_second_chapter.csv", "datavyu_export.csv")
    },
    "elan rows": files.ELAN_ROWS,
    "via export": files.VIA_EXPORT,
    "own elan": archive_bytes(Bundle.of(read(files.TABLE)[:2]), "elan"),
    "workbook": workbook([["start", "end"], [1, 2]]),
}
SCRAPS = [b"", b'"', b",", b"\n", b"\t", b"\0", b"\xff", b"-", b"<", b"[", b"1e999", b"9" * 400, b"\\ud800"]
VALUES = [None, True, -1, 1e308, float("nan"), 10**400, "", "x", "\ud800", [], {}, [[]], [1, 2, 3], {"a": 1}]
TRIES = 150


def read_and_write(content):
    with contextlib.suppress(InputError):
        viewings = read(content, fps=15)
        assert all(0 <= mark.start_ms < mark.end_ms for viewing in viewings for mark in viewing.marks)
        for to in WRITERS:
            archive_bytes(Bundle.of(viewings), to)


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_bytes(name):
    chance, sample = random.Random(1), source(SAMPLES[name]).data
    if name == "own elan":
        sample = source(sample).members[0].data
    for _ in range(TRIES):
        data = bytearray(sample)
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(data))
            data[place : place + chance.choice([0, 1, 1, 8])] = chance.choice(SCRAPS)
        read_and_write(bytes(data))


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@pytest.mark.parametrize("name", DOCUMENTS)
def test_values_of_the_wrong_kind(name):
    chance = random.Random(2)
    for _ in range(TRIES):
        document = copy.deepcopy(DOCUMENTS[name])
        node, key = chance.choice(list(places(document)))
        node[key] = chance.choice(VALUES)
        read_and_write(document)


ENTITIES = '<!DOCTYPE x [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]>'


def with_parts(sheet, shared=""):
    """A workbook with this XML for its rows and its shared texts."""
    return archive(
        {
            "xl/workbook.xml": "<workbook/>",
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{sheet}</sheetData></worksheet>",
            "xl/sharedStrings.xml": f"<sst>{shared}</sst>",
        }
    )


WIDE_THEN_TALL = "<row>" + "<c><v>1</v></c>" * 5000 + "</row>" + "<row><c><v>1</v></c></row>" * 5000
REFUSED = {
    "cells without addresses": (with_parts(WIDE_THEN_TALL), "span over"),
    "one text in many cells": (
        with_parts('<c t="s"><v>0</v></c>' * 1000, "<si><t>" + "x" * limits.MB + "</t></si>"),
        "longest text",
    ),
    "entities": (ENTITIES + "<ANNOTATION_DOCUMENT>&b;</ANNOTATION_DOCUMENT>", "not XML as ELAN writes it"),
    "nesting": ("[" * 100_000, "nested"),
    "nodes": ("[" * (limits.MAX_TREE_NODES + 1), "parts"),
    "one far cell": (workbook([["start", "end"]], cells=["XFD1048576"]), "cells"),
    "archive in an archive": (archive({"inner.zip": archive({"a.csv": files.TABLE})}), "inside an archive"),
    "long cell": ("start,end,note\n1,2," + "x" * 200_000, "row 2"),
    "long line": ("start,end\n" + "," * table.MAX_LINE_CHARACTERS + "\n", "a line has over"),
    "wide header": ("start,end" + ",x" * table.MAX_COLUMNS, "columns"),
    "picture": (b"\x89PNG\r\n\x1a\n" + random.Random(3).randbytes(2000), "not text"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_what_would_exhaust_memory_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_an_archive_may_unpack_only_so_far(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        read(archive({"a.csv": "0" * 2 * limits.MB}))


def test_a_table_may_have_only_so_many_rows(monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 3)
    assert len(read(files.TABLE)) == 3
    with pytest.raises(InputError, match="at most 3 rows"):
        read(files.TABLE + "mall.mp4,cy,,,\n")
