"""Commands that make a file from a video."""

from pathlib import Path
from typing import Any

import click

from annotator.cli.inputs import protect_inputs, reading_options
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE, progress_bar

video_argument = click.argument("path", metavar="VIDEO", type=EXISTING_FILE)
output_option = click.option("-o", "--output", type=NEW_FILE, required=True, help="The file to write.")


@click.command()
@video_argument
@output_option
@click.option("--fps", type=click.IntRange(1, 60), default=15, help="Frames a second.")
@click.option(
    "--size", type=click.IntRange(64, 1920), default=640, help="The most pixels on the longest side."
)
def proxy(path: Path, output: Path, fps: int, size: int) -> None:
    """Make the small, steady MP4 that annotators see."""
    from engine.video.proxy import make_proxy

    protect_inputs(output, path)
    with progress_bar(path.name) as progress:
        make_proxy(path, output, fps=fps, longest_side=size, progress=progress)


@click.command()
@video_argument
@output_option
def motion(path: Path, output: Path) -> None:
    """Measure how the picture moves.

    Writes an .npz with flow[n, 12, 16, 2]: the (x, y) movement from frame n to n + 1 at 15 frames a
    second, in frame widths.
    """
    from engine.video.motion import save_motion

    protect_inputs(output, path)
    with progress_bar(path.name) as progress:
        save_motion(path, output, progress)


@click.command()
@video_argument
@click.argument("intervals", type=EXISTING_FILE)
@output_option
@click.option("--max-seconds", type=click.FloatRange(1, 1e6), help="Keep only the best that fit.")
@reading_options
def highlights(path: Path, intervals: Path, output: Path, max_seconds: float | None, **reading: Any) -> None:
    """Join the marked stretches of a video into one film, in time order.

    The best have the highest score or, without scores, are the longest. Marks by several annotators
    are first merged into their consensus.
    """
    from engine.formats import read_corpus
    from engine.marks import VideoInfo
    from engine.video.highlights import choose, make_highlights, marks_of

    protect_inputs(output, path, intervals)
    name = reading["video"] or str(path.absolute())
    corpus = read_corpus([intervals], videos=[VideoInfo(name, path)], **reading)
    if {viewing.video for viewing in corpus.viewings} == {intervals.stem}:  # the file names no video
        reading["video"] = name
        corpus = read_corpus([intervals], videos=[VideoInfo(name, path)], **reading)
    marks = marks_of(name, corpus.viewings, corpus.durations_ms[name])
    stretches = choose(marks, None if max_seconds is None else round(1000 * max_seconds))
    if not stretches:
        raise click.ClickException(f"{intervals} marks nothing in {path}, so there is no film to make.")
    with progress_bar(path.name) as progress:
        make_highlights(path, stretches, output, progress=progress)


COMMANDS: list[click.Command] = [proxy, motion, highlights]
