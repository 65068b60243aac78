"""The commands that run an installation."""

from contextlib import nullcontext
from pathlib import Path

import click

from annotator.cli.installation import data_option, load_settings, open_installation, port_option


@click.command()
@data_option
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@port_option
@click.option("--no-worker", is_flag=True, help="Leave jobs to `linger worker`.")
def serve(data: Path | None, host: str, port: int, no_worker: bool) -> None:
    """Run the web application and a worker."""
    open_installation(data)
    from django.conf import settings

    from annotator.server import serve as server
    from annotator.studies.members.joining import first_account_path

    listener = server.listen(host, port)
    url = settings.PUBLIC_URL or server.local_url(listener)
    click.echo(f"Linger is at {url}, with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
    if path := first_account_path():
        click.echo(f"Make the first account: {url}{path}")
    with nullcontext() if no_worker else server.embedded_worker():
        server.serve(listener)


@click.command()
@data_option
@click.option("--lane", type=click.Choice(["short", "long"]), help="Take only these jobs.  [default: both]")
def worker(data: Path | None, lane: str | None) -> None:
    """Run a further worker, on this or another machine."""
    open_installation(data)
    from annotator.jobs.broker import run_worker
    from annotator.jobs.models import Lane

    click.echo("The worker is waiting for jobs. Ctrl-C stops it.", err=True)
    run_worker([lane] if lane else Lane.values)


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@data_option
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(data: Path | None, arguments: tuple[str, ...]) -> None:
    """Run one of Django's commands, such as `changepassword EMAIL`."""
    load_settings(data)
    from django.core.management import execute_from_command_line

    execute_from_command_line(["linger manage", *arguments])


COMMANDS = [serve, worker, manage]
