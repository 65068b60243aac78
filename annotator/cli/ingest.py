"""The command that brings videos into a study."""

from __future__ import annotations

import sys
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

    Files = dict[Path, VideoInfo]


@click.command()
@click.argument("study_name", metavar="STUDY")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(True, path_type=Path))
@click.option("--table", type=EXISTING_FILE, help="A table with the columns video, recorder and scenario.")
@click.option("--release", is_flag=True, help="Let annotators see the videos as soon as they are ready.")
@click.option("--join", is_flag=True, help="Make one video of all these files, in the order given.")
@click.option("--separate", is_flag=True, help="Do not join files that look like chapters of one recording.")
@data_option
def ingest(
    study_name: str,
    paths: tuple[Path],
    table: Path | None,
    release: bool,
    join: bool,
    separate: bool,
    data: Path | None,
) -> None:
    """Copy videos, or folders of them, into a study, and wait until they are ready.

    A new name makes a new study. No server need be running. A video that the study has is not added again.
    The chapters into which a GoPro or DJI camera cut a recording become one video.
    """
    if join and separate:
        raise click.UsageError("Give either --join or --separate.")
    open_installation(data)
    from annotator.jobs.worker import background_worker
    from annotator.studies.lifecycle import study_named
    from annotator.studies.videos.batch import find_videos
    from engine.formats import read_videos

    files = find_videos(paths, read_videos(table) if table else ())
    study = study_named(study_name)
    recordings = [list(files)] if join else [] if separate else _accepted_chapters(study, files)
    with background_worker():
        videos, refused = _copy(study, _grouped(files, recordings), release, may_split=not join)
        failed = _wait_for(videos)
    for video in study.videos.filter(pk__in=[video.pk for video in videos], state="ready"):
        click.echo(f"{video.name}: ready, {video.duration_ms / 1000:.1f} s")
    if problems := refused + failed:
        count = f"{len(problems)} of {len(files)} files could not be ingested."
        raise InputError("\n".join([count, *problems]) if len(files) > 1 else problems[0])


def _accepted_chapters(study: Study, files: Files) -> list[list[Path]]:
    """The chapters to join.

    At a terminal the user is asked about each recording; in a script all are joined.
    """
    from annotator.studies.videos.batch import find_chapters

    accepted = []
    for chapters in find_chapters(study, files):
        found = f"{', '.join(files[file].name for file in chapters)} are chapters of one recording."
        if not sys.stdin.isatty():
            click.echo(f"{found} They make one video, unless you give --separate.", err=True)
        elif not click.confirm(f"{found} Make one video of them?", default=True, err=True):
            continue
        accepted.append(chapters)
    return accepted


def _grouped(files: Files, recordings: list[list[Path]]) -> list[Files]:
    """The files of each video."""
    joined = {file for chapters in recordings for file in chapters}
    groups = [*recordings, *([file] for file in files if file not in joined)]
    return [{file: files[file] for file in group} for group in groups]


def _copy(study: Study, groups: list[Files], release: bool, may_split: bool) -> tuple[list[Video], list[str]]:
    from annotator.studies.videos.batch import ingest_files
    from annotator.studies.videos.library import PartlyKnownError

    videos, refused, notes = [], [], []
    with progress_bar("Copying") as progress:
        for number, group in enumerate(groups):
            progress(number / len(groups))
            file, info = next(iter(group.items()))
            try:
                video, is_new = ingest_files(study, group, release)
            except InputError as error:
                if may_split and isinstance(error, PartlyKnownError):
                    groups += _grouped(group, [])
                    notes.append(f"{info.name} is not joined to its chapters, as the study has some of them.")
                else:
                    refused.append(str(error))
            except OSError as error:
                refused.append(f"{file} could not be copied: {error.strerror}.")
            else:
                videos.append(video)
                notes += [] if is_new else [f"{info.name} is already in the study, as {video.name}."]
    for line in notes:
        click.echo(line, err=True)
    return videos, refused


def _wait_for(videos: list[Video]) -> list[str]:
    """Wait for the videos to be prepared, and return the reasons why any were not."""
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
