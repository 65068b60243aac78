"""The options of every command that reads labels."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from annotator.cli.terminal import EXISTING_FILE

Command = TypeVar("Command", bound=Callable[..., Any])

videos_option = click.option("--videos", type=EXISTING_FILE, help="A table of videos, for their durations.")

_READING_OPTIONS = (
    click.option("--label", metavar="NAME", multiple=True, help="Take only this label. Repeat it for more."),
    click.option("--label-column", metavar="NAME", help="The column of a table that holds its labels."),
    click.option("--video", metavar="NAME", help="Name the files' video, or pick one of several."),
    click.option("--annotator", metavar="NAME", help="Name the files' annotator, or pick one of several."),
    click.option(
        "--fps", type=click.FloatRange(0.01, 10_000), help="The frame rate, where frames are counted."
    ),
    click.option(
        "--time-unit",
        type=click.Choice(["s", "ms", "frames"]),
        help="The unit of a table's times, where its header does not say.",
    ),
)

exclusive_option = click.option(
    "--exclusive",
    metavar="A,B,C",
    multiple=True,
    help="Labels that never overlap, or `all`. Repeat it for more groups.",
)


def to_ms(context: click.Context, parameter: click.Parameter, seconds: float | None) -> int | None:
    """The callback of an option that is typed in seconds."""
    if seconds is None:
        return None
    if not 0 <= seconds <= 1_000_000:
        raise click.BadParameter("give a number of seconds, from 0 to a million.")
    return round(1000 * seconds)


tolerance_option = click.option(
    "--tolerance",
    "tolerance_ms",
    type=float,
    default=1.0,
    metavar="S",
    callback=to_ms,
    help="How far two onsets may lie apart and still match.",
)


def reading_options(command: Command) -> Command:
    """Adds the options of `engine.formats.options`. Take them as `**reading`, and pass them on."""
    for option in reversed(_READING_OPTIONS):
        command = option(command)
    return command
