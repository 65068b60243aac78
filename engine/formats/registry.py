"""Every format of labels. A new one is a module with `read` or `write`, and a line here."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from engine.errors import InputError
from engine.files import deliver
from engine.formats import labels_table
from engine.formats.bundle import Bundle
from engine.formats.found import Found
from engine.formats.input_file import InputFile
from engine.formats.names import bare_name
from engine.formats.notices import FileError, Notice
from engine.formats.options import ReadOptions
from engine.formats.table import describe_beginning, refuse_header_past_limits
from engine.marks import Viewing
from engine.progress import Progress, counted, silent
from engine.scheme import LabelSpec

# `read(source, options)` gives None for a file that is not its own. The first to answer wins.
READERS = (
    *("elan.document", "boris.project", "datavyu", "via", "label_studio", "activitynet"),
    *("boris.tables", "elan.text", "labels_table"),
)


class Writer(NamedTuple):
    """`module.write(bundle)` gives the file's bytes."""

    module: str
    title: str
    extension: str
    holds_one_video: bool = False
    is_slow: bool = False  # then `write` also takes a `Progress`


WRITERS = {
    "csv": Writer("labels_table", "CSV", ".csv"),
    "elan": Writer("elan.writer", "ELAN", ".eaf", holds_one_video=True),
    "activitynet": Writer("activitynet", "ActivityNet", ".json"),
    "vtt": Writer("webvtt", "WebVTT", ".vtt", holds_one_video=True),
    "boris": Writer("boris.writer", "BORIS", ".csv"),
    "frames": Writer("frames", "Frames", ".csv", is_slow=True),
}


def _module(name: str) -> ModuleType:
    return import_module(f"engine.formats.{name}")


@contextmanager
def errors_named(source: InputFile) -> Iterator[None]:
    """Add the file's name to any error that is raised while it is read."""
    try:
        yield
    except ValueError as error:
        raise source.error(str(error)) from error
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        # Readers assume the format's structure, so these errors mean that the file does not follow it.
        part = f"its part {error}" if isinstance(error, KeyError) else "a part of it"
        raise source.error(f"{part} is missing or of the wrong kind. Export it again.") from error


def read_file(source: InputFile, options: ReadOptions) -> Found:
    """Read a file of any format. The content decides, since five formats use the extension `.json`."""
    source = replace(source, warnings=[])  # its text and warnings last for this reading only
    with errors_named(source):
        for name in READERS:
            if found := _module(name).read(source, options):
                found.warnings |= dict.fromkeys(source.warnings)
                found.durations_ms |= source.durations_ms
                return found
    refuse_header_past_limits(source, labels_table.HEADERS, ["start", "end"])
    raise source.error(
        f"{describe_beginning(source)}. Give a table with the columns 'start' and 'end', "
        "or a file from ELAN, BORIS, Datavyu, VIA 3, Label Studio or ActivityNet."
    )


def read_scheme(source: InputFile) -> list[LabelSpec] | None:
    """A BORIS project's ethogram or an ELAN template's tiers, as the file has them. None for other files."""
    with errors_named(source):
        labels = _module("boris.project").read_scheme(source)
        return _module("elan.template").read_scheme(source) if labels is None else labels


def labels_bytes(bundle: Bundle, to: str, progress: Progress = silent) -> bytes:
    writer = WRITERS[to]
    count = len({viewing.video for viewing in bundle.viewings})
    if writer.holds_one_video and count > 1:
        finding = f"A file for {writer.title} holds one video, and these labels have {count:,}."
        remedy = "Pick one with {video}, or get a file for each: write a .zip, and name the format with {to}."
        raise FileError(Notice(finding, remedy))
    write = _module(writer.module).write
    return write(bundle, progress) if writer.is_slow else write(bundle)


def archive_bytes(bundle: Bundle, to: str, progress: Progress = silent) -> bytes:
    """A zip archive with a file for each video."""
    output = io.BytesIO()
    taken: defaultdict[str, int] = defaultdict(int)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for video, part in counted(bundle.by_video().items(), progress):
            stem = re.sub(r"[^\w ().-]", "_", bare_name(video)).lstrip(".")[:200] or "video"
            taken[stem.casefold()] += 1
            number = f"~{taken[stem.casefold()]}" if taken[stem.casefold()] > 1 else ""
            archive.writestr(stem + number + WRITERS[to].extension, labels_bytes(part, to))
    return output.getvalue()


def write_bundle(bundle: Bundle, destination: Path | None, to: str | None = None) -> None:
    """Writes in the format `to`, else the one of the destination's extension, else CSV.

    With no destination it writes to standard output. A `.zip` gets a file for each video.
    """
    extension = destination.suffix.lower() if destination else ""
    if extension in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{destination}: Linger writes no workbooks. Use .csv, which spreadsheets open.")
    if extension in (".boris", ".opf"):
        finding = f"{destination}: Linger writes no such projects."
        raise FileError(Notice(finding, "For BORIS, write a .csv, and give {to} the format boris."))
    if to and to not in WRITERS:
        raise InputError(f"Linger writes no format {to!r}. Choose from: {', '.join(WRITERS)}.")
    to = to or next((name for name, writer in WRITERS.items() if writer.extension == extension), "csv")
    render = archive_bytes if extension == ".zip" else labels_bytes
    deliver(render(bundle, to), destination)


def write_labels(
    viewings: Iterable[Viewing],
    destination: Path | None,
    to: str | None = None,
    durations_ms: Mapping[str, int] | None = None,
    definitions: Sequence[LabelSpec] = (),
) -> None:
    """Like `write_bundle`, for viewings in which a missing label means that it was not looked for."""
    write_bundle(Bundle.of(viewings, durations_ms, definitions), destination, to)
