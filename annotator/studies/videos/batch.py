"""Ingesting files and folders from a command."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from annotator.studies.faces.guards import awaits_blurring
from annotator.studies.models import Study, Video
from annotator.studies.videos.describing import check_row
from annotator.studies.videos.jobs import request_preparing
from annotator.studies.videos.library import Added, add_video, edit_video, read_part
from engine.errors import InputError
from engine.formats import match_names
from engine.formats.values import listed, name_key
from engine.marks import VideoInfo
from engine.video import VIDEO_SUFFIXES
from engine.video.chapters import find_recordings

log = logging.getLogger(__name__)


def find_videos(paths: Sequence[Path], table: Sequence[VideoInfo] = ()) -> dict[Path, VideoInfo]:
    """The files to ingest, each with its name and what the table says of it.

    A file is named by its path inside the folder given; namesakes also get the folder that they are in.
    """
    names = {file.resolve(): name for path in paths for file, name in _search(path)}
    if not names:
        raise InputError(f"There are no videos in {listed(map(str, paths))}. Name a file to try it anyway.")
    uses = Counter(names.values())
    for file, name in names.items():
        if uses[name] > 1:
            names[file] = "/".join(file.parts[-name.count("/") - 2 :])
    rows = _rows_by_file(list(names), table)
    if table and (unlisted := [name for file, name in names.items() if file not in rows]):
        log.warning("The table does not list %s.", listed(unlisted, most=3))
    return {file: replace(rows.get(file, VideoInfo(name)), name=name) for file, name in names.items()}


def _search(path: Path) -> Iterator[tuple[Path, str]]:
    if not path.is_dir():
        yield path, path.name
        return
    for file in sorted(path.rglob("*")):
        inside = file.relative_to(path)
        hidden = any(part.startswith(".") for part in inside.parts)  # such as macOS's ._walk.mp4
        if file.suffix.lower() in VIDEO_SUFFIXES and not hidden and file.is_file():
            yield file, inside.as_posix()


def _rows_by_file(files: list[Path], table: Sequence[VideoInfo]) -> dict[Path, VideoInfo]:
    known = {str(file): file for file in files}
    matched = match_names(
        [row.name for row in table if not row.path or row.path.resolve() not in files], known
    )
    rows = {}
    for row in table:
        check_row(row)
        if file := known.get(matched.get(row.name) or str(row.path and row.path.resolve())):
            rows[file] = row
    return rows


def find_chapters(study: Study, files: dict[Path, VideoInfo]) -> list[list[Path]]:
    """The files that continue one recording, unless the study or the table treats them as several videos."""
    parts = {}
    for file, info in files.items():
        with suppress(InputError, OSError):  # the error is reported when the file is ingested
            parts[file] = read_part(file, info.name)
    known = list(study.videos.values_list("name", flat=True))

    def is_separate_video(info: VideoInfo, first: VideoInfo) -> bool:
        has_other_details = _details(info) not in ({}, _details(first))
        return has_other_details or match_names([info.name], known)[info.name] in known

    return [
        chapters
        for chapters in find_recordings(parts)
        if not any(is_separate_video(files[later], files[chapters[0]]) for later in chapters[1:])
    ]


def _details(info: VideoInfo) -> dict[str, str]:
    details = {"recorder": info.recorder, "scenario": info.scenario, **info.columns}
    return {name: text for name, text in details.items() if text}


def ingest_files(study: Study, chapters: dict[Path, VideoInfo], release: bool) -> Added:
    """Add the files to the study.

    For a video that it has already, only fill in blank details and resume its jobs.
    """
    info, named = next(iter(chapters.values())), {file: chapter.name for file, chapter in chapters.items()}
    details = {"recorder": info.recorder, "scenario": info.scenario}
    video, is_new = added = add_video(study, named, released=release and not study.blur_faces, **details)  # type: ignore[arg-type]
    filled = {name_key(name): text for name, text in video.columns.items()}
    edit_video(video, {name: filled.get(name_key(name), text) for name, text in info.columns.items()})
    if release and not video.released and awaits_blurring(video):
        log.warning("%s is not released: check its faces once they are blurred, and release it.", video.name)
        release = False
    if is_new:
        return added
    for field, value in {**details, **info.columns}.items():
        kept = filled.get(name_key(field)) or video.detail(field)
        if not kept and field in details:
            edit_video(video, None, **{field: value})
        elif kept and value not in ("", kept):
            log.warning("%s keeps its %s “%s”. Change it on the Videos page.", video.name, field, kept)
    if release:
        edit_video(video, released=True)
    if video.state != Video.State.READY:
        request_preparing(video)
    return added
