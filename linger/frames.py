"""DataFrames from the engine's tables, and back."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import pandas as pd

from engine.formats import labels_table
from engine.formats.bundle import Bundle
from engine.formats.input_file import InputFile
from engine.formats.safe_csv import unguard
from engine.summaries import BUDGET_COLUMNS

DURATIONS = "durations"
"""The key in `DataFrame.attrs` of the videos' lengths in seconds, for which the table has no column."""

_TIMES = ("start", "end", "seen_start", "seen_end")
_SUPPORT = ("score", "start_spread", "end_spread", "share_seen")
_DECIMALS = {*_TIMES, *_SUPPORT, "duration", "bin_start_s", "bin_end_s", *BUDGET_COLUMNS} - {"count"}


class Figures(dict[str, Any]):
    """What the command prints with --json. `table` has each label's figures."""

    @property
    def table(self) -> pd.DataFrame:
        """A row for each label, and a column for each figure that is one number."""
        rows = {
            label: {name: value for name, value in figures.items() if isinstance(value, int | float | None)}
            for label, figures in self["labels"].items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").apply(pd.to_numeric).rename_axis("label")


def frame_of(header: Sequence[str], rows: Iterable[Sequence[object]]) -> pd.DataFrame:
    return with_numbers(pd.DataFrame(list(rows), columns=list(header)))


def csv_frame(data: bytes) -> pd.DataFrame:
    """Read a server's CSV, and remove the apostrophes that guard its text from spreadsheets."""
    header, *rows = csv.reader(io.StringIO(data.decode(), newline=""))
    frame = frame_of(list(map(unguard, header)), ([unguard(cell) or None for cell in row] for row in rows))
    if ["frame", "time"] in (header[2:4], header[3:5]) and "label" not in header[:3]:  # a table of frames
        for column in range(header.index("frame"), len(header)):
            frame.isetitem(column, pd.to_numeric(frame.iloc[:, column]).to_numpy())
    return frame


def records_frame(records: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """From a server's JSON. Its fields in milliseconds become seconds, so `done_ms` becomes `done_s`."""
    frame = pd.DataFrame(list(records))
    in_ms = [name for name in frame.columns if name.endswith("_ms")]
    frame = frame.assign(**{name: frame[name].astype(float) / 1000 for name in in_ms})
    return frame.rename(columns={name: f"{name.removesuffix('_ms')}_s" for name in in_ms})


def with_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """Make Linger's numeric columns numbers, even if they are empty. Names such as 007 or NA stay text."""
    for name in frame.columns:
        if name in _DECIMALS or name == "count":
            with suppress(ValueError):  # a user's own column may be called "share"
                frame[name] = frame[name].astype(int if name == "count" else float)
    return frame


def labels_frame(bundle: Bundle) -> pd.DataFrame:
    return with_durations(frame_of(*labels_table.as_table(bundle)), bundle.durations_ms)


def with_durations(frame: pd.DataFrame, durations_ms: Mapping[str, int]) -> pd.DataFrame:
    if durations_ms:
        frame.attrs[DURATIONS] = {video: ms / 1000 for video, ms in durations_ms.items()}
    return frame


def table_source(frame: pd.DataFrame, name: str) -> InputFile:
    return InputFile(name, _csv(_flat(frame)))


def labels_source(frame: pd.DataFrame, name: str, in_seconds: bool) -> InputFile:
    frame, durations = _flat(frame), frame.attrs.get(DURATIONS, {})
    videos = set(frame["video"].unique()) if "video" in frame else set()
    durations_ms = {video: round(1000 * seconds) for video, seconds in durations.items() if video in videos}
    if in_seconds:  # name the unit, so that large whole numbers are not suspected of being ms
        frame = frame.rename(columns={time: f"{time} (s)" for time in _TIMES})
    return InputFile(name, _csv(frame), durations_ms=durations_ms)


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with any named index turned into columns, and timedeltas into seconds."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    lengths = frame.select_dtypes("timedelta")
    return frame.assign(**{name: lengths[name].dt.total_seconds() for name in lengths.columns})


def _csv(frame: pd.DataFrame) -> bytes:
    """The frame as CSV. This is quicker than `to_csv`, which is slow to print decimals."""
    columns = (column.to_numpy("object", na_value="").tolist() for _, column in frame.items())
    text = io.StringIO()
    csv.writer(text).writerows(chain([frame.columns], zip(*columns, strict=True)))
    return text.getvalue().encode()
