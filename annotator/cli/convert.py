from pathlib import Path
from typing import Any

import click

from annotator.cli.inputs import reading_options, videos_option
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE
from engine.files import check_output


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
    from engine.formats.registry import write_bundle
    from engine.operations.labels import as_written

    check_output(output, *files, videos)
    write_bundle(as_written(files, videos, **reading), output, to)


COMMANDS: list[click.Command] = [convert]
