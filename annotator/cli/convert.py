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
    type=click.Choice(["csv", "elan", "activitynet", "vtt"], case_sensitive=False),
    help="The format to write. By default that of the output's extension, else CSV.",
)
@videos_option
@reading_options
def convert(
    files: tuple[Path, ...], output: Path | None, to: str | None, videos: Path | None, **reading: Any
) -> None:
    """Turn label files into another format.

    Reads CSV, TSV, Excel, ELAN, BORIS, VIA 3, Label Studio and ActivityNet, and keeps every label.
    """
    from engine.formats import corpus, read_videos, write_labels

    check_output(output, *files, videos)
    table = read_videos(videos) if videos else []
    [found] = corpus.read_sets([files], [video.name for video in table], all_labels=True, **reading)
    durations_ms = corpus.stated_durations_ms(found) | {v.name: v.duration_ms for v in table if v.duration_ms}
    write_labels(corpus.viewings_of(found), output, to, durations_ms)


COMMANDS: list[click.Command] = [convert]
