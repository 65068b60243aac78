from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from annotator.cli.inputs import check_output, reading_options, videos_option
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("-o", "--output", type=NEW_FILE, help="Where to write. A .zip gets a file for each video.")
@click.option(
    "--to",
    type=click.Choice(["csv", "elan", "boris", "activitynet", "vtt", "frames"], case_sensitive=False),
    help="The format to write. By default that of the output's extension, else CSV.",
)
@videos_option
@reading_options
def convert(
    files: tuple[Path, ...], output: Path | None, to: str | None, videos: Path | None, **reading: Any
) -> None:
    """Turn label files into another format.

    Reads CSV, TSV, Excel, ELAN, BORIS, Datavyu, VIA 3, Label Studio and ActivityNet, and keeps every
    label. `--to frames` writes a row for each frame, and needs --fps.
    """
    from engine.formats import read_videos
    from engine.formats.corpus import known_videos, log_warnings
    from engine.formats.options import Options
    from engine.formats.reading import read_sets
    from engine.formats.registry import write_bundle

    check_output(output, *files, videos)
    table = read_videos(videos) if videos else []
    read = read_sets([files], Options(videos=known_videos(table), **reading), keep_spellings=True)
    log_warnings(read.warnings)
    durations_ms = read.durations_ms | {video.name: video.duration_ms for video in table if video.duration_ms}
    write_bundle(replace(read.as_written(), durations_ms=durations_ms, fps=reading["fps"]), output, to)


COMMANDS: list[click.Command] = [convert]
