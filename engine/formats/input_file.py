"""A file's bytes, with limits on how large they may become when unpacked or parsed."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, TextIO

from charset_normalizer import from_bytes

from engine.formats.notices import FileError, Notice

MB = 1_000_000
MAX_FILE_BYTES = 500 * MB
MAX_TREE_BYTES = 100 * MB
MAX_TREE_NODES = 3_000_000
MAX_UNPACKED_BYTES = 500 * MB
MAX_DOCUMENT_BYTES = 200 * MB
MAX_ARCHIVE_FILES = 10_000
HEAD_CHARACTERS = 200_000


@dataclass(frozen=True)
class InputFile:
    """A file from a disk, an upload or an archive. `name` is what messages call it.

    `durations_ms` carries video lengths that the format has no room for, such as a DataFrame's.
    """

    name: str
    data: bytes = field(repr=False)
    warnings: list[Notice] = field(default_factory=list, compare=False)
    durations_ms: dict[str, int] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, file: InputFile | Path | str) -> InputFile:
        if isinstance(file, InputFile):
            return file
        with Path(file).open("rb") as stream:
            size = Path(file).stat().st_size or MAX_FILE_BYTES  # a pipe states none
            source = cls(str(file), stream.read(min(size, MAX_FILE_BYTES) + 1))
        source.limit_size(MAX_FILE_BYTES)
        return source

    def error(self, problem: str, row: int | None = None, remedy: str = "") -> FileError:
        where = f"{self.name}, row {row}" if row else self.name
        return FileError(Notice(f"{where}: {problem}", remedy, self.name))

    def warn(self, finding: str, remedy: str = "") -> None:
        if (notice := Notice(f"{self.name}: {finding}", remedy, self.name)) not in self.warnings:
            self.warnings.append(notice)

    def limit_size(self, max_bytes: int) -> None:
        if len(self.data) > max_bytes:
            raise self.error(f"it is over {max_bytes // MB} MB, the limit for such a file. Split it up.")

    @cached_property
    def encoding(self) -> str:
        """The first encoding that decodes the file.

        A statistical guess can mistake a short UTF-8 table for cp1252.
        """
        encodings = ["utf_8", "utf_16", "cp1252"]
        matches = from_bytes(self.data, threshold=100, cp_isolation=encodings, preemptive_behaviour=False)
        match = min(matches, key=lambda match: encodings.index(match.encoding), default=None)
        if match is None:
            raise self.error("it is not text that Linger can read. Save it as CSV in UTF-8.")
        return match.encoding.replace("utf_8", "utf_8_sig")

    def open_text(self) -> TextIO:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline="")

    @cached_property
    def head(self) -> str:
        """Enough text to tell the format and find a header in."""
        return "" if self.is_zip else self.open_text().read(HEAD_CHARACTERS)

    @cached_property
    def text(self) -> str:
        return self.open_text().read()

    def begins_with(self, *openings: str) -> bool:
        return self.head.lstrip().startswith(openings)

    def limit_tree(self, openers: str) -> None:
        """Refuse a JSON or XML document that is too large for memory.

        Each character in `openers` begins a node, which takes 100 bytes or more once parsed.
        """
        self.limit_size(MAX_TREE_BYTES)
        if sum(map(self.text.count, openers)) > MAX_TREE_NODES:
            raise self.error(f"it has over {MAX_TREE_NODES:,} parts, the limit for such a file. Split it up.")

    @property
    def is_zip(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @property
    def unpacked_bytes(self) -> int:
        """The size when unpacked, read from the archive's directory."""
        if not self.is_zip:
            return len(self.data)
        with self._archive() as archive:
            return sum(entry.file_size for entry in archive.infolist())

    @cached_property
    def member_names(self) -> list[str]:
        """The names of the files in this zip archive, without the hidden ones that macOS adds."""
        with self._archive() as archive:
            return [entry.filename for entry in _visible(archive)]

    def each_member(self) -> Iterator[InputFile]:
        """Unpack the archive's files one at a time."""
        with self._archive() as archive:
            for entry in _visible(archive):
                # Read only the stated size, so that an entry which lies about it cannot fill the memory.
                yield InputFile(f"{self.name}/{entry.filename}", archive.open(entry).read(entry.file_size))

    @cached_property
    def members(self) -> list[InputFile]:
        """All the parts of one document, such as a workbook."""
        if self.unpacked_bytes > MAX_DOCUMENT_BYTES:
            raise self.error(f"it unpacks to over {MAX_DOCUMENT_BYTES // MB} MB. Save it as CSV.")
        return list(self.each_member())

    @cached_property
    def workbook_sheets(self) -> list[list[list[str]]]:
        """The cells of each sheet. They are cached, as several readers look for their table in them."""
        from engine.formats.workbook import read_sheets

        return read_sheets(self)

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
                self._limit_archive(archive.infolist())
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
            raise self.error("it is damaged or has a password. Save it again.") from error

    def _limit_archive(self, entries: list[zipfile.ZipInfo]) -> None:
        if len(entries) > MAX_ARCHIVE_FILES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise self.error(
                f"it unpacks to over {MAX_UNPACKED_BYTES // MB} MB or {MAX_ARCHIVE_FILES:,} files. "
                "Split it up."
            )
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise self.error("it is packed in an unusual way. Unpack it first.")

    @cached_property
    def json(self) -> Any:
        """The document that this file holds, or None if it does not begin like JSON."""
        if not self.begins_with("{", "["):
            return None
        self.limit_tree("{[")
        try:
            return json.loads(self.text)
        except ValueError as error:
            line = f" in line {error.lineno:,}" if isinstance(error, json.JSONDecodeError) else ""
            raise self.error(f"it is not valid JSON{line}. Export it again.") from error
        except RecursionError as error:
            raise self.error("its JSON is nested far deeper than labels are. Export it again.") from error


def _visible(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePath(member.filename).name.startswith(".")
    ]
