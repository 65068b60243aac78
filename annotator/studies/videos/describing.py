"""Changing the details of many videos at once."""

from collections.abc import Sequence
from typing import NamedTuple

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.studies.locking import lock_study
from annotator.studies.models import Study, Video
from annotator.studies.videos.columns import ensure_columns
from annotator.studies.videos.library import edit_video, set_length
from engine.errors import InputError
from engine.formats import match_names, read_videos
from engine.formats.input_file import MB, InputFile
from engine.formats.values import listed
from engine.marks import VideoInfo

MAX_DETAIL = 100
MAX_TABLE_BYTES = 10 * MB


class TableOutcome(NamedTuple):
    videos: int
    unknown: list[str]  # the rows that name no video of the study


def check_row(row: VideoInfo) -> None:
    if max(len(row.recorder), len(row.scenario)) > MAX_DETAIL:
        raise InputError(
            f"The recorder or scenario of {row.name} is over {MAX_DETAIL} characters. Shorten it."
        )


@transaction.atomic
def apply_table(study: Study, table: Sequence[VideoInfo]) -> TableOutcome:
    """Set the videos' details from a table. An empty cell changes nothing."""
    lock_study(study.pk)
    videos = {video.name: video for video in study.videos.all()}
    names = match_names([row.name for row in table], videos)
    rows = [row for row in table if names[row.name] in videos]
    if not rows:
        raise InputError(
            f"The table names none of the study's videos{': it has ' * bool(table)}"
            f"{listed(names, most=3)}. Add the videos first, or correct the names."
        )
    spellings = ensure_columns(study, dict.fromkeys(name for row in rows for name in row.columns))
    for row in rows:
        check_row(row)
        video = videos[names[row.name]]
        built_in = {"recorder": row.recorder, "scenario": row.scenario}
        changes = {name: text for name, text in built_in.items() if text not in ("", video.detail(name))}
        new_values = {
            name: text
            for name, text in row.columns.items()
            if text not in ("", video.detail(spellings[name]))
        }
        if video.state == Video.State.AWAITED and row.duration_ms and row.duration_ms != video.duration_ms:
            set_length(video, row.duration_ms)
        if changes or new_values:
            edit_video(video, columns=new_values, **changes)
    return TableOutcome(len(rows), [row.name for row in table if names[row.name] not in videos])


@transaction.atomic
def add_column(study: Study, name: str) -> None:
    lock_study(study.pk)
    ensure_columns(study, [name])


@transaction.atomic
def remove_column(study: Study, name: str) -> None:
    lock_study(study.pk)
    study.columns.filter(name=name).delete()
    videos = [video for video in study.videos.only("study", "columns") if video.columns.pop(name, None)]
    Video.objects.bulk_update(videos, ["columns"])


def apply_file(study: Study, file: UploadedFile) -> TableOutcome:
    source = InputFile(file.name or "table", file.read(MAX_TABLE_BYTES + 1))
    source.limit_size(MAX_TABLE_BYTES)
    return apply_table(study, read_videos(source))
