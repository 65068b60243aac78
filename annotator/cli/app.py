"""The commands that run an installation."""

import os
from pathlib import Path

import click

from annotator.cli.installation import data_option, load_settings, open_installation, port_option
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE, progress_bar


@click.command()
@data_option
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@port_option
@click.option("--processes", type=click.IntRange(1, 64), default=1, help="How many web processes to run.")
@click.option("--no-worker", is_flag=True, help="Leave jobs to `linger worker`.")
def serve(data: Path | None, host: str, port: int, processes: int, no_worker: bool) -> None:
    """Run the web application and a worker."""
    on_network = host not in ("127.0.0.1", "localhost", "::1")
    if on_network:
        os.environ["LINGER_ON_NETWORK"] = "1"
    open_installation(data, on_a_full_disk=True)
    from django.conf import settings

    from annotator.server import checks
    from annotator.server import serve as server
    from annotator.storage.reserve import keep_reserve
    from annotator.studies.members.joining import first_account_path
    from annotator.studies.restored.links import restore_paths

    if not no_worker:
        checks.check_broker()
    keep_reserve()
    listener = server.listen(host, port)
    url = settings.PUBLIC_URL or server.local_url(listener)
    click.echo(f"Linger is at {url}, with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
    if on_network and not settings.PUBLIC_URL:
        click.echo("This is plain HTTP. Beyond a trusted network, use HTTPS and LINGER_PUBLIC_URL.", err=True)
    if path := first_account_path():
        click.echo(f"Make the first account: {url}{path}")
    for path in restore_paths():
        click.echo(f"Give this link to those who still own the restored studies: {url}{path}")
    server.serve(listener, not no_worker, processes)


@click.command()
@data_option
@click.option("--lane", type=click.Choice(["short", "long"]), help="Take only these jobs.  [default: both]")
def worker(data: Path | None, lane: str | None) -> None:
    """Run a further worker, on this or another machine."""
    from annotator.memory import share_one_heap

    share_one_heap()
    open_installation(data)
    from annotator.jobs.broker import run_worker
    from annotator.jobs.models import Lane
    from annotator.server.checks import check_broker

    check_broker()
    click.echo("The worker is waiting for jobs. Ctrl-C stops it.", err=True)
    run_worker([lane] if lane else Lane.values)


@click.command()
@click.argument("file", type=NEW_FILE)
@data_option
def backup(file: Path, data: Path | None) -> None:
    """Write every study, account and video to one file. The server can go on running."""
    open_installation(data, on_a_full_disk=True)
    from django.conf import settings

    from annotator.server.backup import back_up, is_unused

    if is_unused():  # a mistyped --data must not replace a good backup with an empty one
        raise click.ClickException(f"{settings.DATA_DIR} has no account or study to back up. Check --data.")
    with progress_bar("Backing up") as progress:
        back_up(file, progress)


@click.command()
@click.argument("file", type=EXISTING_FILE)
@data_option
def restore(file: Path, data: Path | None) -> None:
    """Bring a backup into an empty installation, on either database."""
    open_installation(data)
    from annotator.server import backup

    with progress_bar("Restoring") as progress:
        backup.restore(file, progress)
    click.echo(
        "Restored. Links and API tokens are suspended, and videos are held back, since some may have been "
        "revoked or hidden after the backup. `linger serve` prints the link by which owners resume a study.",
        err=True,
    )


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@data_option
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(data: Path | None, arguments: tuple[str, ...]) -> None:
    """Run one of Django's commands, such as `changepassword EMAIL`."""
    load_settings(data)
    from django.conf import settings
    from django.core.management import execute_from_command_line
    from django.db import connection

    if "changepassword" in arguments and not connection.introspection.table_names():
        raise click.ClickException(
            f"{settings.DATA_DIR} holds no accounts. Add the server's data folder: --data FOLDER."
        )
    execute_from_command_line(["linger manage", *arguments])


COMMANDS = [serve, worker, backup, restore, manage]
