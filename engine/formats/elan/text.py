"""ELAN's tab-delimited export: a column for each tier under a header, or bare rows."""

import re
from itertools import product
from typing import NamedTuple
from urllib.parse import unquote

from engine.formats.elan.tiers import Tier, add_tiers
from engine.formats.found import Found
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.table import Table, find_table, sheets
from engine.formats.values import parse_time, tidy
from engine.marks import Mark

HEADERS = {
    "start": ["begin time"],
    "end": ["end time"],
    "file": ["file"],
    "path": ["file path"],
    "tier": ["tier"],
}
# Clock time, seconds, milliseconds and time code.
TIME_FORMATS = 4

_TIME_HEADER = re.compile(r"(begin time|end time|duration)\s+-", re.IGNORECASE)
_MEDIA_LINE = re.compile(r"#(?:file://)?(.+?) -- offset(?:: (-?\d+))?")


class _Layout(NamedTuple):
    """The columns of a row with no header.

    There are `first` columns of names, then `formats` columns each for the begin time, the end time and
    perhaps the duration, and then the value.
    """

    has_duration: bool
    formats: int
    first: int
    unit_ms: int

    @property
    def value_at(self) -> int:
        return self.first + self.formats * (3 if self.has_duration else 2)

    def times_ms(self, cells: list[str]) -> list[int | None]:
        positions = range(self.first, self.value_at, self.formats)
        return [parse_time(cells[position], self.unit_ms) for position in positions]


def read(source: InputFile, options: ReadOptions) -> Found | None:
    table = find_table(source, HEADERS, ["start", "end"])
    if table and _TIME_HEADER.match(table.header[table.position("start")].strip()):
        table.fps = options.fps
        return _found(source, _tiers_under_header(table))
    for sheet, first_rows in sheets(source):
        rows = [cells for cells in first_rows if sum(map(bool, cells)) > 2]  # not titles or comments
        if rows and (layout := _find_layout(rows)):
            table = Table(source, sheet, [""] * (max(map(len, rows)) + 1), first_rows.index(rows[0]), {})
            return _found(source, _tiers_of_bare_rows(table, layout))
    return None


def _found(source: InputFile, tiers: list[Tier]) -> Found:
    media = _MEDIA_LINE.search(source.head[:2000])
    for tier in tiers:
        tier.video = tier.video or (tidy(unquote(media[1])) if media else "")
    found = Found(source.name)
    if media and int(media[2] or 0):
        found.warn(
            f"its video has an offset of {media[2]} ms, and the export does not say whether "
            "its times include that. They are read as written. The .eaf file leaves no doubt."
        )
    add_tiers(found, tiers)
    return found


def _mark(start_ms: int | None, end_ms: int | None) -> Mark:
    if start_ms is None or end_ms is None or end_ms < start_ms:
        raise ValueError("it needs a begin time and a later end time. Correct them, or delete the row.")
    return Mark(start_ms, end_ms)


def _tiers_under_header(table: Table) -> list[Tier]:
    columns = {
        position: tidy(name)
        for position, name in enumerate(table.header)
        if name.strip() and position not in table.columns.values() and not _TIME_HEADER.match(name.strip())
    }
    only_tier = next(iter(columns.values())) if len(columns) == 1 else ""
    tiers: dict[tuple[str, str], Tier] = {}
    with table.reading() as rows:
        for cells in rows:
            mark = _mark(table.time_ms(cells, "start"), table.time_ms(cells, "end"))
            video = table.text(cells, "file").removesuffix(".eaf")  # an export of many files names each
            values = {name: value for position, name in columns.items() if (value := tidy(cells[position]))}
            if "tier" in table.columns:
                values = {table.text(cells, "tier"): tidy(cells[max(columns, default=-1)])}
            for name, value in (values or {only_tier: ""}).items():
                tiers.setdefault((video, name), Tier(name, video)).annotations.append((value, mark))
    return list(tiers.values())


def _tiers_of_bare_rows(table: Table, layout: _Layout) -> list[Tier]:
    tiers: dict[tuple[str, str], Tier] = {}
    with table.reading() as rows:
        for cells in rows:
            name, file = tidy(cells[0]), tidy(cells[layout.value_at + 1])
            video = file.removesuffix(".eaf") if file.endswith(".eaf") else ""
            mark = _mark(*layout.times_ms(cells)[:2])
            if layout.first == 2 and (participant := tidy(cells[1])):
                mark = mark._replace(answers={"participant": participant})
            tier = tiers.setdefault((video, name), Tier(name, video))
            tier.annotations.append((tidy(cells[layout.value_at]), mark))
    return list(tiers.values())


def _find_layout(rows: list[list[str]]) -> _Layout | None:
    """The layout that fits the most rows.

    Counting numeric columns would fail, as values may be numbers too.
    """
    layouts = [
        _Layout(has_duration, formats, first, _unit_ms(rows, first, formats))
        for has_duration, formats, first in product((True, False), range(TIME_FORMATS, 0, -1), (1, 2))
    ]
    fitting = (
        layout
        for layout in layouts
        # The first row must fit: one that does not is a header, and the table is not ELAN's.
        if _fits(rows[0], layout) and 2 * sum(_fits(cells, layout) for cells in rows) > len(rows)
    )
    return next(fitting, None)


def _unit_ms(rows: list[list[str]], first: int, formats: int) -> int:
    """ELAN writes seconds with a point, so whole numbers throughout are milliseconds."""
    cells = (cell for cells in rows for cell in cells[first : first + 2 * formats : formats])
    return 1 if all(cell.strip().isdigit() for cell in cells) else 1000


def _fits(cells: list[str], layout: _Layout) -> bool:
    if len(cells) < layout.value_at:
        return False
    try:
        start_ms, end_ms, *duration_ms = layout.times_ms(cells)
        same_start = layout.formats == 1 or _same_time(cells[layout.first + 1], start_ms)
    except ValueError:
        return False
    if start_ms is None or end_ms is None or end_ms < start_ms or not same_start:
        return False
    if layout.has_duration:
        return duration_ms == [end_ms - start_ms]
    # With so little to check, `video, annotator, start, end` without its header would fit too.
    unnamed = layout.first == 1 or not cells[1].strip()
    return len(cells) > layout.value_at and (layout.formats > 1 or unnamed or ":" in cells[layout.first])


def _same_time(text: str, time_ms: int | None) -> bool:
    is_time_code = text.count(":") == 3
    return is_time_code or text.strip() == str(time_ms) or parse_time(text) == time_ms
