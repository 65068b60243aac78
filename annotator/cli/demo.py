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
    from annotator.demo.building import annotator_path, demo_studies, fill, is_built, researcher_path
    from annotator.demo.looking import LookingOnly
    from annotator.processes import kept_alive
    from annotator.server import serve as server

    listener = server.listen("127.0.0.1", port)
    url, studies = server.local_url(listener), demo_studies()
    looking = LookingOnly(not all(map(is_built, studies)))
    with server.until_stopped(), server.serving_beside(listener, server.web_server(looking.guard)) as serving:
        if looking.is_on:
            click.echo("Open this link now, and watch the study fill in. It takes a few minutes.", err=True)
        click.echo(f"Researcher: {url}{researcher_path(studies.engagement)}")
        fill(studies, progress_bar)
        looking.is_on = False
        click.echo(f"The demo is ready, with its data in {folder}. Ctrl-C stops it.", err=True)
        coding = url + annotator_path(studies.scheme)
        click.echo(f"Its second study, with several labels, can be coded at {coding}", err=True)
        click.echo(f"Annotate: {url}{annotator_path(studies.engagement)}")
        with kept_alive(server.CHILD):
            while serving.is_alive():
                serving.join(0.5)  # one endless wait would miss a signal that reached another thread


COMMANDS: list[click.Command] = [demo]
