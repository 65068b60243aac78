"""Reading an import's files as the commands do, with messages worded for the page."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

from annotator.results.exchange.chapters import on_joined_videos
from annotator.results.exchange.options import TITLES, ImportOptions
from annotator.studies.models import Study, Video
from engine.errors import InputError
from engine.formats.found import Found
from engine.formats.input_file import MAX_UNPACKED_BYTES, MB, InputFile
from engine.formats.names import KnownVideos
from engine.formats.notices import FileError, Notice
from engine.formats.options import ReadOptions
from engine.formats.reading import collector_paused, settle, unpacked
from engine.formats.registry import read_file
from engine.marks import Viewing
from engine.progress import Progress, silent
from engine.scheme import LabelSpec

MAX_MARKS = 10_000_000


class FileSummary(TypedDict):
    """`needs_attention` is for a file that could not be read, or that was warned about."""

    name: str
    marks: int
    videos: int
    needs_attention: bool


@dataclass
class ImportContents:
    """`definitions` is what the files say of their labels, and `tiers` where in ELAN each came from."""

    viewings: list[Viewing] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    files: list[FileSummary] = field(default_factory=list)
    definitions: dict[str, LabelSpec] = field(default_factory=dict)
    tiers: dict[str, tuple[str, str]] = field(default_factory=dict)
    durations_ms: dict[str, int] = field(default_factory=dict)  # those that the files state
    others_unseen: bool = False

    @property
    def mark_count(self) -> int:
        return sum(file["marks"] for file in self.files)


@collector_paused()
def read_uploads(
    study: Study,
    uploads: Iterable[InputFile],
    options: ImportOptions,
    total_bytes: int,
    progress: Progress = silent,
) -> ImportContents:
    """Read every file, even if an earlier one has a problem. `total_bytes` is the size of the uploads."""
    contents, found, by_file = ImportContents(), [], {}
    rows = study.videos.values_list("name", "state", "duration_ms")
    videos = KnownVideos({name: ms if state == Video.State.READY else None for name, state, ms in rows})
    marks = 0
    try:
        for source in _sources(uploads, total_bytes, progress, contents):
            file_options = options.get("by_file", {}).get(storable(source.name), {})
            by_file[source.name] = _engine_options({**options, **file_options}, videos)
            if file := _read(source, by_file[source.name], file_options.get("skip", False), contents):
                found.append(file)
            if (marks := marks + contents.files[-1]["marks"]) > MAX_MARKS:
                raise InputError(f"One import holds at most {MAX_MARKS:,} marks. Split the files up.")
        if not contents.problems:
            _settle(
                found,
                replace(_engine_options({}, videos), label=options.get("label") or None),
                by_file,
                contents,
            )
            contents.viewings = on_joined_videos(study, contents.viewings, contents.durations_ms)
    except InputError as error:
        contents.problems.append(_worded(error))
    return contents


def _sources(
    uploads: Iterable[InputFile], total_bytes: int, progress: Progress, contents: ImportContents
) -> Iterator[InputFile]:
    done_bytes = unpacked_bytes = 0
    for upload in uploads:
        size, read_bytes = max(1, upload.unpacked_bytes), 0
        limit_unpacked(unpacked_bytes := unpacked_bytes + size)
        for source in unpacked(upload):
            yield source
            read_bytes += len(source.data)
            progress((done_bytes + len(upload.data) * min(1, read_bytes / size)) / max(1, total_bytes))
        done_bytes += len(upload.data)
        contents.warnings += map(_for_the_page, upload.warnings)


def limit_unpacked(size_bytes: int) -> None:
    if size_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"One import holds at most {MAX_UNPACKED_BYTES // MB} MB, unpacked. Split the files up."
        )


def _engine_options(file_options: Mapping[str, Any], videos: KnownVideos) -> ReadOptions:
    return ReadOptions(videos=videos, **{name: file_options.get(name) or None for name in TITLES})


def _read(source: InputFile, options: ReadOptions, skip: bool, contents: ImportContents) -> Found | None:
    summary = FileSummary(name=storable(source.name), marks=0, videos=0, needs_attention=False)
    contents.files.append(summary)
    if skip:
        return None
    try:
        file = read_file(source, options)
    except InputError as error:
        contents.problems.append(_worded(error))
        summary["needs_attention"] = True
        return None
    summary["marks"] = sum(map(len, file.marks.values()))
    summary["videos"] = len({viewing.video for viewing in file.marks})
    return file


def _settle(
    found: list[Found],
    options: ReadOptions,
    by_file: dict[str, ReadOptions],
    contents: ImportContents,
) -> None:
    settled = settle([found], options, by_file)
    contents.viewings, contents.durations_ms = settled.viewings(), settled.durations_ms
    contents.warnings += map(_for_the_page, settled.warnings)
    contents.definitions = {label.name: label for label in settled.definitions}
    contents.tiers = {label: tier for file in found for label, tier in file.tiers.items()}
    contents.others_unseen = bool(options.label) or any(file.others_unseen for file in found)
    warned = {storable(notice.file) for notice in settled.warnings}
    for summary in contents.files:
        summary["needs_attention"] |= summary["name"] in warned


def _worded(error: InputError) -> str:
    return _for_the_page(error.notice) if isinstance(error, FileError) else storable(str(error))


def _for_the_page(notice: Notice) -> str:
    return storable(notice.worded(lambda option: f"the option “{TITLES[option]}”"))


def storable(text: str) -> str:
    """The text without NULs or lone surrogates, which PostgreSQL cannot store."""
    return text if text.isprintable() else text.replace("\0", "").encode(errors="replace").decode()
