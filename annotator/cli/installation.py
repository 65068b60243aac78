"""What the commands that work on an installation share."""

import os
from pathlib import Path

import click

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for database, secret key and media.  [default: LINGER_DATA, or your user data folder]",
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one."
)


def load_settings(data: Path | None) -> None:
    from annotator.processes import start_django

    if data:
        os.environ["LINGER_DATA"] = str(data.resolve())  # child processes inherit it
    start_django()


def open_installation(data: Path | None, *, on_a_full_disk: bool = False) -> None:
    """Call this before importing anything that uses Django's models."""
    load_settings(data)
    from annotator.server import checks, schema
    from annotator.storage.reserve import make_room

    if on_a_full_disk:  # opening a database writes a little
        make_room()
    checks.check_database()
    checks.check_storage()
    schema.migrate()
