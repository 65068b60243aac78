"""Tables as people save them, found by their header."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice

from engine.formats.input_file import InputFile
from engine.formats.safe_csv import unguard
from engine.formats.values import (
    Clock,
    NoFrameRateError,
    TimeRangeError,
    doubtful_number,
    folded,
    listed,
    quoted,
    tidy,
)

MAX_ROWS = 5_000_000
MAX_COLUMNS = 500
MAX_LINE_CHARACTERS = 1_000_000
HEADER_SEARCH_ROWS = 40
UNITS_MS = {"ms": 1, "s": 1000, "min": 60_000}

Headers = Mapping[str, Sequence[str]]
"""For each column that a reader wants, the headers that people give it, best first, as `header_key`s."""

Sheet = Callable[[], Iterator[list[str]]]

_UNITS = re.compile(
    r"(?: in)? (s|secs?|seconds?|ms|msecs?|milliseconds?|mins?|minutes?|(?:h?h )?mm ss(?: ms| fff)?|ss msec)$"
)
_GIVE_FPS = "Give the frame rate with {fps}."
_TOTALS = {"Total", "Totals", "Total:", "TOTAL", "total", "Sum", "SUM"}


@lru_cache(maxsize=4096)
def words_of(header: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200]))))


def header_key(header: str) -> str:
    """`Start_Time (s)` and `startTime` both give `start time`."""
    return _UNITS.sub("", words_of(header))


def stated_unit(header: str) -> str | None:
    """The unit that the header of a column of times names: s, ms, min or frames."""
    words = words_of(header)
    if unit := _UNITS.search(words):
        return "ms" if unit[1].startswith(("ms", "milli")) else "min" if unit[1].startswith("min") else "s"
    return "frames" if {"frame", "frames"} & set(words.split()) else None


@dataclass
class Table:
    """The rows under a header. `columns` gives the position of each wanted column that is there."""

    source: InputFile
    sheet: Sheet
    header: list[str]
    header_row: int
    columns: dict[str, int]
    row: int = 0
    time_unit: str | None = None
    fps: float | None = None
    asks_for_unit: bool = False
    _clocks: dict[str, Clock] = field(default_factory=dict)

    def position(self, column: str) -> int:
        """The column's index in a row. For a missing column it is -1, where every row has an empty cell."""
        return self.columns.get(column, -1)

    def other_columns(self) -> dict[str, int]:
        """The positions of the columns that the reader has no use for, by name."""
        used = set(self.columns.values())
        return {
            clean(name): position
            for position, name in enumerate(self.header)
            if name.strip() and position not in used
        }

    def text(self, cells: list[str], column: str) -> str:
        return clean(cells[self.position(column)])

    def time_ms(self, cells: list[str], column: str) -> int | None:
        return self.clock(column)(cells[self.position(column)])

    def unit(self, column: str) -> str | None:
        """The unit of a column of times, if its header or the user gives one."""
        return (
            stated_unit(self.header[self.columns[column]]) or self.time_unit
            if column in self.columns
            else None
        )

    def clock(self, column: str, is_shifted: bool = False) -> Callable[[str], int | None]:
        """The parser for a column of times. Unless something says otherwise, they are seconds."""
        if column not in self._clocks:
            is_whole = self.unit(column) == "frames"
            self._clocks[column] = Clock(self._unit_ms(column), self.fps, is_shifted, is_whole)
        clock = self._clocks[column]
        return clock.parse_whole if clock.is_whole else clock.parse

    def _unit_ms(self, column: str) -> float:
        if (unit := self.unit(column) or "s") != "frames":
            return UNITS_MS[unit]
        if not self.fps:
            raise self.source.error("its times count frames.", remedy=_GIVE_FPS)
        return 1000 / self.fps

    @contextmanager
    def reading(self) -> Iterator[Iterator[list[str]]]:
        """The rows that hold something. A ValueError inside the block is reported with its row."""
        try:
            yield self._rows()
        except csv.Error as error:
            problem = "a cell is far too long, or quotation marks do not pair up. Correct it."
            raise self.source.error(problem, self.row + 1) from error
        except NoFrameRateError as error:
            raise self.source.error(str(error), self.row, _GIVE_FPS) from error
        except TimeRangeError as error:
            remedy = (
                "If the times are milliseconds or frames, give {time_unit}." if self.asks_for_unit else ""
            )
            raise self.source.error(str(error), self.row, remedy) from error
        except ValueError as error:
            raise self.source.error(str(error), self.row) from error
        if any(clock.met_comma for clock in self._clocks.values()):
            self._refuse_doubtful_times()

    def _refuse_doubtful_times(self) -> None:
        positions = [self.position(column) for column, clock in self._clocks.items() if clock.unit_ms == 1000]
        rows = {cells[position]: self.row for cells in self._rows() for position in positions}
        if text := doubtful_number(rows):
            raise self.source.error(
                f"{quoted(text)} may mean thousands or decimals, as the times mix points and commas. "
                "Use one decimal sign, and no thousands separator.",
                rows[text],
            )

    def _rows(self) -> Iterator[list[str]]:
        header, width = self.header, len(self.header)
        self.row = self.header_row
        rows = islice(self.sheet(), self.header_row, None)
        for self.row, cells in enumerate(islice(rows, MAX_ROWS), self.header_row + 1):  # noqa: B020
            if len(cells) != width:
                cells = self._fitted(cells)
            if cells[0] in _TOTALS:
                raise ValueError("it holds totals, which are not data. Delete the row.")
            # Files that were joined end to end repeat their header.
            if cells != header and (cells[0].strip() or "".join(cells).strip()):
                cells.append("")
                yield cells
        if next(rows, None) is not None:
            raise ValueError(f"a table may have at most {MAX_ROWS:,} rows. Split it up.")

    def _fitted(self, cells: list[str]) -> list[str]:
        width = len(self.header)
        if cells and cells[0].startswith(("#", "```")) and not "".join(cells[1:]).strip():
            return [""] * width
        if "".join(cells[width:]).strip():
            raise ValueError(
                f"it has {len(cells)} cells, but the header has {width}. "
                "Put quotation marks around any text or number that holds the separator."
            )
        return cells[:width] + [""] * (width - len(cells))


def find_tables(source: InputFile, headers: Headers, required: Collection[str]) -> list[Table]:
    """The table whose header has the `required` columns, whatever its separator and title rows.

    A workbook may have one on each sheet.
    """
    found = []
    for sheet, first_rows in sheets(source):
        tables = (
            Table(source, sheet, cells, row, _columns(cells, headers))
            for row, cells in enumerate(first_rows, 1)
            if len(required) <= len(cells) <= MAX_COLUMNS
        )
        fitting = [table for table in tables if all(column in table.columns for column in required)]
        found += sorted(fitting, key=lambda table: -len(table.columns))[:1]
    found.sort(key=lambda table: -len(table.columns))
    found = found if source.is_zip else found[:1]
    for table in found:
        _refuse_twin_columns(table)
    return found


def find_table(source: InputFile, headers: Headers, required: Collection[str]) -> Table | None:
    found = find_tables(source, headers, required)
    if len(found) > 1:
        source.warn(f"only one of its {len(found)} sheets was read. Save each as a file.")
    return found[0] if found else None


def require_table(source: InputFile, headers: Headers, required: Collection[str]) -> Table:
    table = find_table(source, headers, required)
    if table is None:
        refuse_header_past_limits(source, headers, required)
        raise source.error(f"{describe_beginning(source)}. It needs a header row with {listed(required)}.")
    return table


def refuse_header_past_limits(source: InputFile, headers: Headers, required: Collection[str]) -> None:
    """Explain a header that is too wide or too far down, which would otherwise be reported as missing."""
    for _, rows in sheets(source, 25 * HEADER_SEARCH_ROWS):
        for row, cells in enumerate(rows, 1):
            if len(cells) < len(required) or not _columns(cells, headers).keys() >= set(required):
                continue
            if len(cells) > MAX_COLUMNS:
                problem = f"it has {len(cells):,} columns, and the limit is {MAX_COLUMNS}. Delete some."
                raise source.error(problem)
            raise source.error(
                f"its header is in row {row}, and must be within the first {HEADER_SEARCH_ROWS} rows. "
                "Delete the rows above it."
            )


def describe_beginning(source: InputFile) -> str:
    """Say how the file begins, for the message about a missing header."""
    rows = (cells for _, first_rows in sheets(source) for cells in first_rows if "".join(cells).strip())
    first = next(rows, None)
    return f"it begins with {quoted(','.join(first))}" if first else "it is empty"


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _all_rows(source: InputFile, delimiter: str) -> Iterator[list[str]]:
    return _split(_lines(source), delimiter)


def _lines(source: InputFile) -> Iterator[str]:
    for line in source.open_text():
        if len(line) > MAX_LINE_CHARACTERS:
            raise source.error(
                f"a line has over {MAX_LINE_CHARACTERS:,} characters. Check that it is a table."
            )
        yield line


def sheets(source: InputFile, count: int = HEADER_SEARCH_ROWS) -> Iterator[tuple[Sheet, list[list[str]]]]:
    """Each way to cut the file into cells, with the first rows that it gives."""
    if source.is_zip:
        for rows in source.workbook_sheets:
            yield partial(map, list.copy, rows), rows[:count]
        return
    for delimiter in ",;\t|":
        first_rows: list[list[str]] = []
        with suppress(csv.Error):
            first_rows.extend(islice(_split(io.StringIO(source.head, ""), delimiter), count))
        yield partial(_all_rows, source, delimiter), first_rows


def _columns(cells: list[str], headers: Headers) -> dict[str, int]:
    positions = {header_key(cell): position for position, cell in reversed(list(enumerate(cells)))}
    found = (
        (column, [positions[key] for key in keys if key in positions]) for column, keys in headers.items()
    )
    return {column: matches[0] for column, matches in found if matches}


def _refuse_twin_columns(table: Table) -> None:
    names = [folded(cell) for cell in table.header]
    for position in table.columns.values():
        if names.count(names[position]) > 1:
            problem = f"two columns are called {quoted(table.header[position])}. Rename or delete one."
            raise table.source.error(problem, table.header_row)


@lru_cache(maxsize=4096)
def clean(cell: str) -> str:
    """A name without its guarding apostrophe or odd characters."""
    return unguard(tidy(cell))
