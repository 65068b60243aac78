"""Excel workbooks, as rows of text."""

import datetime
import io
import re
from functools import reduce

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from engine.formats.input_file import MB, InputFile

MAX_CELLS = 10_000_000
MAX_TEXT_BYTES = 500 * MB

_ADDRESS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]{0,12})0*(\d{1,12})""")
_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
_UNADDRESSED = re.compile(rb"<(?:\w+:)?(?:c|row)(?:[/>]|\s(?![^<>]*\br\s*=))")
_ROW_END = re.compile(rb"</(?:\w+:)?row\s*>|<(?:\w+:)?row\b[^<>]*/>")
_SHARED_END = re.compile(rb"</(?:\w+:)?si\s*>")
# Excel shows a time as a day of 1900 once it reaches 24 hours.
_DAY_ZERO = datetime.datetime(1899, 12, 31)


def is_workbook(source: InputFile) -> bool:
    return source.is_zip and "xl/workbook.xml" in source.member_names


def read_sheets(source: InputFile) -> list[list[list[str]]]:
    """The visible sheets."""
    if not is_workbook(source):
        raise source.error("it is not an Excel workbook. Save it as .xlsx or CSV.")
    if sum(map(_cells_spanned, source.members)) > MAX_CELLS:
        raise source.error(f"its sheets span over {MAX_CELLS:,} cells. Save the one with the table as CSV.")
    if _text_copied(source.members) > MAX_TEXT_BYTES:
        raise source.error("it has too many cells for the length of its longest text. Save it as CSV.")
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        sheets = [
            _cells(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        raise source.error("the workbook is damaged. Save it again.") from error
    if any(b't="e"' in member.data for member in source.members):
        source.warn("cells that show an error, such as #REF!, are read as empty.")
    return sheets


def _cells(sheet: CalamineSheet) -> list[list[str]]:
    """A cell that is merged down over several rows, as a video's name often is, counts for each."""
    rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    filled_to: dict[int, int] = {}
    for (top, column), (bottom, _) in sorted(sheet.merged_cell_ranges or []):
        if filled_to.get(column, -1) < top < len(rows) and column < len(rows[top]):
            filled_to[column] = bottom
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    return rows


def _cells_spanned(part: InputFile) -> int:
    """The area of a sheet. Calamine fills all of it, so one far-off cell could take all memory."""
    columns, height = set(), 0
    for address in _ADDRESS.finditer(part.data):
        columns.add(address[1].upper())
        height = max(height, int(address[2]))
    numbers = (reduce(lambda number, letter: 26 * number + letter - 64, column, 0) for column in columns)
    width = max(numbers, default=0)
    if _UNADDRESSED.search(part.data):  # such a cell or row follows the one before it
        rows = _ROW_END.split(part.data)
        height += len(rows)
        width += max(len(_CELL.findall(row)) for row in rows)
    return height * width


def _text_copied(parts: list[InputFile]) -> int:
    """An upper bound on the bytes in all cells, as each may be a copy of the longest shared text."""
    shared = (part.data for part in parts if part.name.lower().endswith("sharedstrings.xml"))
    longest = max((len(text) for data in shared for text in _SHARED_END.split(data)), default=0)
    return longest * sum(len(_CELL.findall(part.data)) for part in parts)


def _text(cell: object) -> str:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(_DAY_ZERO, cell)
    if isinstance(cell, datetime.datetime) and cell.year <= 1900:
        cell = cell - _DAY_ZERO
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes:.0f}:{seconds:09.6f}"
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
