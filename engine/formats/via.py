"""VIA 3, the VGG Image Annotator: a project in JSON, or its export as CSV."""

import json
import math
import re
from typing import Any

from engine.formats.found import Found
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.table import Table, find_table
from engine.formats.values import json_seconds, tidy, to_ms
from engine.marks import Mark, Viewing

HEADERS = {
    "files": ["file list"],
    "times": ["temporal coordinates"],
    "start": ["temporal segment start"],
    "end": ["temporal segment end"],
    "values": ["metadata"],
}
CHECKBOX = "2"

_COMMENT = re.compile(r"(?<![^\r\n])# (?!CSV_HEADER)[^\r\n]*")
_ATTRIBUTES_LINE = re.compile(r"(?<![^\r\n])# ATTRIBUTES? = (\{[^\r\n]*\})")


def read(source: InputFile, options: ReadOptions) -> Found | None:
    project = source.json
    if isinstance(project, dict) and {"metadata", "file"} <= project.keys():
        return _read_project(Found(source.name), project)
    # The comments above the header hold JSON, whose quotation marks are not CSV's.
    commented = source.begins_with("# Exported using VGG")
    rows = InputFile(source.name, _COMMENT.sub("", source.text).encode()) if commented else source
    table = find_table(rows, HEADERS, ["files", "values"])
    return _read_export(source, table) if table else None


def _read_project(found: Found, project: dict[str, Any]) -> Found:
    for entry in project["metadata"].values():
        file = project["file"][str(project["view"][str(entry["vid"])]["fid_list"][0])]
        video = file.get("fname") or file["src"]
        _add(found, video, entry.get("z", []), entry.get("av", {}), project.get("attribute", {}))
    return found


def _read_export(source: InputFile, table: Table) -> Found:
    found = Found(source.name)
    line = _ATTRIBUTES_LINE.search(source.head)
    attributes = json.loads(line[1]) if line else {}
    with table.reading() as rows:
        for cells in rows:
            if "times" in table.columns:
                times_s = _json_cell(table, cells, "times")
            else:
                times_ms = (table.time_ms(cells, "start"), table.time_ms(cells, "end"))
                times_s = [time_ms / 1000 for time_ms in times_ms if time_ms is not None]
            video = _json_cell(table, cells, "files")[0]
            _add(found, video, times_s, _json_cell(table, cells, "values"), attributes)
    return found


def _json_cell(table: Table, cells: list[str], column: str) -> Any:
    try:
        return json.loads(table.text(cells, column), strict=False)
    except ValueError:
        name = table.header[table.position(column)].strip()
        raise ValueError(
            f"its {name} is not as VIA writes it. Export it again, or give the project."
        ) from None


def _add(
    found: Found, video: str, times_s: list[float], values: dict[str, Any], attributes: dict[str, Any]
) -> None:
    """The first attribute is the label, and the others are answers."""
    if not times_s:
        found.looked(Viewing(tidy(video), ""))
        return
    temporal = [key for key, kind in attributes.items() if "Z2" in _anchor(kind)]
    first = min(temporal or values, key=_id_order, default=None)
    answers = dict(_answer(key, values[key], attributes.get(key)) for key in values if key != first)
    label = _answer(first, values[first], attributes.get(first))[1] if first in values else ""
    mark = Mark(
        to_ms(json_seconds(times_s[0])),
        to_ms(json_seconds(times_s[-1])),
        answers={q: a for q, a in answers.items() if a},
    )
    found.add(Viewing(tidy(video), "", label=label), mark)


def _id_order(key: str) -> float:
    """Sorts attributes as they were made. Another program that saved the file may have reordered them."""
    return int(key) if key.isdecimal() else math.inf


def _anchor(attribute: Any) -> str:
    return attribute.get("anchor_id", "") if isinstance(attribute, dict) else ""


def _answer(key: str, value: Any, attribute: Any) -> tuple[str, str]:
    """The attribute's name, and its value with option ids spelled out. Older exports give only the name."""
    if not isinstance(attribute, dict):
        return tidy(attribute or key), tidy(str(value))
    option_ids = str(value).split(",") if str(attribute.get("type")) == CHECKBOX else [str(value)]
    options = attribute.get("options") or {}
    return tidy(attribute.get("aname") or key), tidy(", ".join(options.get(id_, id_) for id_ in option_ids))
