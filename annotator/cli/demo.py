"""The command that shows Linger at work, on simulated data."""

from pathlib import Path

import click

from annotator.cli.installation import data_option, open_installation, port_option
from annotator.cli.terminal import progress_bar


@click.command()
@data_option
@port_option
def demo(data: Path | None, port: int) -> None:
    """Build a study of simulated walks, once, and serve it on this machine.

    Unless told otherwise, it keeps its data in a folder of its own.
    """
    from annotator.demo.folder import claim_folder

    folder = claim_folder(data)
    open_installation(folder)
    from annotator.demo.building import demo_study, visitor_paths
    from annotator.server import serve as server

    listener = server.listen("127.0.0.1", port)  # a port that is taken is reported before the wait
    researcher, annotator = visitor_paths(demo_study(progress_bar))
    url = server.local_url(listener)
    click.echo(f"The demo is ready, with its data in {folder}. Ctrl-C stops it.", err=True)
    click.echo(f"Researcher: {url}{researcher}\nAnnotate: {url}{annotator}")
    server.serve(listener)


COMMANDS: list[click.Command] = [demo]
