"""The command that brings videos into a study."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.cli.installation import data_option, open_installation
from annotator.cli.terminal import EXISTING_FILE, progress_bar
from engine.errors import InputError

if TYPE_CHECKING:
    from annotator.studies.models import Study, Video
    from engine.marks import VideoInfo


@click.command()
@click.argument("study_name", metavar="STUDY")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(True, path_type=Path))
@click.option("--table", type=EXISTING_FILE, help="A table with the columns video, recorder and scenario.")
@click.option("--release", is_flag=True, help="Let annotators see the videos as soon as they are ready.")
@data_option
def ingest(study_name: str, paths: tuple[Path], table: Path | None, release: bool, data: Path | None) -> None:
    """Copy videos, or folders of them, into a study, and wait until they are ready.

    A new name makes a new study. No server need be running. A video that the study has is not added again.
    """
    open_installation(data)
    from annotator.jobs.worker import background_worker
    from annotator.studies.lifecycle import study_named
    from annotator.studies.videos.batch import find_videos
    from engine.formats import read_videos

    files = find_videos(paths, read_videos(table) if table else ())
    study = study_named(study_name)
    with background_worker():
        videos, refused = _copy(study, files, release)
        failed = _wait_for(videos)
    for video in study.videos.filter(pk__in=[video.pk for video in videos], state="ready"):
        click.echo(f"{video.name}: ready, {video.duration_ms / 1000:.1f} s")
    if problems := refused + failed:
        count = f"{len(problems)} of {len(files)} files could not be ingested."
        raise InputError("\n".join([count, *problems]) if len(files) > 1 else problems[0])


def _copy(study: Study, files: dict[Path, VideoInfo], release: bool) -> tuple[list[Video], list[str]]:
    from annotator.studies.videos.batch import ingest_file

    videos, refused, known = [], [], []
    with progress_bar("Copying") as progress:
        for number, (file, info) in enumerate(files.items()):
            progress(number / len(files))
            try:
                video, is_new = ingest_file(study, file, info, release)
            except InputError as error:
                refused.append(str(error))
            except OSError as error:
                refused.append(f"{file} could not be copied: {error.strerror}.")
            else:
                videos.append(video)
                known += [] if is_new else [f"{info.name} is already in the study, as {video.name}."]
    for line in known:
        click.echo(line, err=True)
    return videos, refused


def _wait_for(videos: list[Video]) -> list[str]:
    """Returns why some did not become ready."""
    from annotator.studies.videos.jobs import preparing_jobs

    with progress_bar("Preparing") as progress:
        while True:
            jobs = preparing_jobs(videos).values()
            left = [1 - job.progress for job in jobs if job.unfinished]
            if not left:
                return [job.error or f"{job.title} was cancelled." for job in jobs]
            progress(1 - sum(left) / len(videos))
            time.sleep(0.2)


COMMANDS: list[click.Command] = [ingest]
