"""Writing CSV that a spreadsheet opens safely: no text in it is run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.files import deliver

_FORMULA = re.compile(r"['\s]*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_VIDEO_ID = re.compile(r"-[\w.-]+")


def guard(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which `unguard` takes off."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV in UTF-8. None gives an empty cell, and text stays text in a spreadsheet."""
    # Leave a leading hyphen in a video id unguarded. YouTube ids have them, scripts join on them, and they
    # are harmless.
    guards = [_guard_video if name == "video" else guard for name in header]
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(guard, header))
    writer.writerows(
        [
            guarded(cell.replace("\r\n", "\n").replace("\r", "\n")) if isinstance(cell, str) else cell
            for guarded, cell in zip(guards, row, strict=True)
        ]
        for row in rows
    )
    return output.getvalue().encode(errors="replace")


def _guard_video(name: str) -> str:
    return name if _VIDEO_ID.fullmatch(name) else guard(name)


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]], destination: Path | None) -> None:
    """`table_bytes` to a file, or with no destination, to standard output."""
    deliver(table_bytes(header, rows), destination)
