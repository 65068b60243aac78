"""The command that shows Linger at work, on simulated data."""

from pathlib import Path

import click

from annotator.cli.installation import data_option, open_installation, port_option
from annotator.cli.terminal import progress_bar


@click.command()
@data_option
@port_option
def demo(data: Path | None, port: int) -> None:
    """Build two studies of simulated walks, once, and serve them on this machine.

    Unless told otherwise, it keeps its data in a folder of its own.
    """
    from annotator.demo.folder import claim_folder

    folder = claim_folder(data)
    open_installation(folder)
    from annotator.demo.building import annotator_path, demo_studies, researcher_path
    from annotator.server import serve as server

    listener = server.listen("127.0.0.1", port)  # a port that is taken is reported before the wait
    engagement, scheme = demo_studies(progress_bar)
    url = server.local_url(listener)
    click.echo(f"The demo is ready, with its data in {folder}. Ctrl-C stops it.", err=True)
    click.echo(
        f"Its second study, with several labels, can be coded at {url}{annotator_path(scheme)}", err=True
    )
    click.echo(f"Researcher: {url}{researcher_path(engagement)}\nAnnotate: {url}{annotator_path(engagement)}")
    server.serve(listener)


COMMANDS: list[click.Command] = [demo]
