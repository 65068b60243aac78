"""Datavyu: a spreadsheet (`.opf`), or its export by cells, by frames or as JSON.

A column is a label, a cell a mark, and the cell's codes are its answers. Times are milliseconds.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.formats.cameras import CameraFile, CameraFiles, choose_camera, on_video_clocks
from engine.formats.found import Found, checked_order
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.table import Table, clean, sheets
from engine.formats.values import parse_time, quoted, tidy, ungrouped
from engine.marks import Mark, Viewing

_VERSION = re.compile(r"#[234]\s*[\r\n]")
# In a spreadsheet's own text, a backslash escapes the character after it.
_LINE = re.compile(r"(?:\\.|[^\\\r\n])+", re.DOTALL)
_FIELD = re.compile(r"(?:^|,)((?:\\.|[^\\,])*)", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_COLUMN = re.compile(r"(?P<name>.+?) \((?P<kind>[A-Z_]+)(?:,[^()]*)?\)(?:-(?P<codes>.*))?", re.DOTALL)
_CELL = re.compile(r"(?P<onset>[\d:]+),(?P<offset>[\d:]+),(?P<value>.*)", re.DOTALL)


class _Cell(NamedTuple):
    column: str
    onset: str
    offset: str
    codes: tuple[tuple[str, str], ...]


def is_spreadsheet(source: InputFile) -> bool:
    return source.is_zip and {"db", "project"} <= set(source.member_names)


def _parts(source: InputFile) -> dict[str, InputFile]:
    return {member.name.removeprefix(f"{source.name}/"): member for member in source.members}


def read(source: InputFile, options: ReadOptions) -> Found | None:
    found, cameras = Found(source.name), []
    if is_spreadsheet(source):
        parts = _parts(source)
        cells, cameras = _saved_cells(parts["db"].text), list(_cameras(parts))
    elif _VERSION.match(source.head):
        cells = _saved_cells(source.text)
    elif isinstance(source.json, dict) and "passes" in source.json:
        cells = _json_cells(source.json["passes"])
    elif table := _find_export(source):
        cells = _exported_cells(table)
    else:
        return None
    _add(found, cells, choose_camera(cameras or [[CameraFile("")]], options, found))
    return found


def _add(found: Found, cells: Iterable[_Cell], camera: CameraFiles) -> None:
    found.looked(Viewing(camera[0].video, ""))
    for cell in cells:
        onset_ms, offset_ms = (parse_time(ungrouped(text), 1) for text in (cell.onset, cell.offset))
        if onset_ms is None:
            raise ValueError(f"a cell of {quoted(cell.column)} has no onset. Fill it in.")
        if not (onset_ms or offset_ms):
            found.warn(f"the column {quoted(cell.column)} has a cell without times, which is left out.")
            continue
        answers = {code: text for code, value in cell.codes if (text := tidy(value)) not in ("", f"<{code}>")}
        # A cell whose offset was never set has 0 there.
        whole = checked_order(Mark(onset_ms, offset_ms or onset_ms, answers=answers))
        for video, mark in on_video_clocks(whole, camera, found):
            found.add(Viewing(video, "", label=tidy(cell.column)), mark)


def _find_export(source: InputFile) -> Table | None:
    for sheet, first_rows in sheets(source):
        for row, cells in enumerate(first_rows, 1):
            if _export_columns(cells):
                return Table(source, sheet, cells, row, {})
    return None


def _export_columns(header: list[str]) -> dict[str, dict[str, int]]:
    """For each Datavyu column, the positions of its `onset`, `offset` and codes in the header."""
    positions: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for at, name in enumerate(header):
        column, _, part = clean(name).rpartition(".")
        positions[column][part.lower() if part.lower() in ("onset", "offset", "ordinal") else part] = at
    return {
        column: parts for column, parts in positions.items() if column and {"onset", "offset"} <= parts.keys()
    }


def _exported_cells(table: Table) -> Iterator[_Cell]:
    """Yield each cell once, although an export by frames or by nesting repeats it on many rows."""
    columns = _export_columns(table.header)
    known = set()
    with table.reading() as rows:
        for cells in rows:
            for column, positions in columns.items():
                values = {part: clean(cells[at]) for part, at in positions.items()}
                ordinal, onset, offset = (values.pop(part, "") for part in ("ordinal", "onset", "offset"))
                cell = _Cell(column, onset, offset, tuple(values.items()))
                is_there = parse_time(onset, 1) is not None or parse_time(offset, 1) is not None
                if is_there and (ordinal, cell) not in known:
                    known.add((ordinal, cell))
                    yield cell


def _json_cells(passes: list[dict]) -> Iterator[_Cell]:
    for column in passes:
        codes = list(column.get("arguments") or ["value"])
        for cell in column["cells"]:
            yield _Cell(
                column["name"], cell["onset"], cell["offset"], tuple(zip(codes, cell["values"], strict=False))
            )


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(r"\1", text)


def _saved_cells(text: str) -> Iterator[_Cell]:
    name, codes = "", list[str]()
    for line in _LINE.findall(text):
        if name and (cell := _CELL.fullmatch(line)):
            values = _FIELD.findall(cell["value"].strip()[1:-1]) if codes else [cell["value"]]
            pairs = zip(codes or ["value"], map(_unescaped, values), strict=False)
            yield _Cell(name, cell["onset"], cell["offset"], tuple(pairs))
        elif column := _COLUMN.fullmatch(line):
            name = _unescaped(column["name"])
            codes = [
                _unescaped(code.rpartition("|")[0]) for code in _FIELD.findall(column["codes"] or "") if code
            ]
        elif name and line.strip():
            raise ValueError(f"{quoted(line)} is neither a column nor a cell. Save it again in Datavyu.")


def _cameras(parts: dict[str, InputFile]) -> Iterator[CameraFiles]:
    """The project lists its videos in YAML. A video's offset is there, or in a part of its own."""
    for entry in re.split(r"^- !vs\b", parts["project"].text, flags=re.MULTILINE)[1:]:
        settings = _settings(entry, ":")
        if settings_part := parts.get(settings.get("settingsId", "")):
            settings |= _settings(settings_part.text, "=")
        if video := settings.get("feed"):
            yield [CameraFile(tidy(video), int(settings.get("offset") or 0))]


def _settings(text: str, separator: str) -> dict[str, str]:
    lines = re.findall(rf"^ *(\w+){separator}(.*(?:\n {{4,}}(?!\w+:).*)*)", text, re.MULTILINE)
    return {key: re.sub(r"\s*\n\s*", " ", value).strip().strip("'\"") for key, value in reversed(lines)}
