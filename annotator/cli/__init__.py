"""The `linger` command. Commands import what they need when they run, which keeps `--help` quick."""

import logging
import os
from typing import Any

import click

from annotator.cli import app, convert, demo, detect, gaze, ingest, labels, video
from engine.errors import InputError


class Linger(click.Group):
    """Shows the errors that a user can put right without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise  # click handles these, and ends quietly when the reader, such as `head`, has gone
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error
        except Exception as error:
            from annotator.storage.space import FULL_DISK, is_full_disk

            if is_full_disk(error):
                raise click.ClickException(FULL_DISK) from error
            raise


@click.group(cls=Linger, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="linger-video")
def main() -> None:
    """Turn long first-person videos into trusted time intervals. To look around, run `linger demo`."""
    logging.basicConfig(format="Warning: %(message)s", level=logging.WARNING)
    # Our matrices are small, so further BLAS threads only spin. Child processes inherit this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


for module in (app, convert, demo, detect, gaze, ingest, labels, video):
    for command in module.COMMANDS:
        main.add_command(command)
