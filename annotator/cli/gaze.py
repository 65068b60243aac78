"""`linger gaze`: where the wearer probably looked, and how well each method knows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.cli.terminal import (
    EXISTING_FILE,
    NEW_FILE,
    json_option,
    print_json,
    print_table,
    progress_bar,
)
from engine.files import check_output
from engine.saliency.methods import (
    DEFAULT_METHOD,
    DEFAULT_SPARSITY,
    MAX_SPARSITY,
    METHODS,
    STAND_IN,
    make_method,
)

if TYPE_CHECKING:
    from engine.gaze.analysis import GazeAnalysis
    from engine.gaze.comparison import GazeComparison

FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("sources", metavar="VIDEO_OR_FOLDER...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option("-o", "--output", type=NEW_FILE, help="Write the gaze points here.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(list(METHODS)),
    default=[DEFAULT_METHOD],
    help="Repeat it to compare several.",
)
@click.option("--overlay", type=NEW_FILE, help="Write an MP4 that shows the first method's map and point.")
@click.option(
    "--truth",
    "truths",
    multiple=True,
    type=FILE_OR_FOLDER,
    help="True gaze: a file for each video, or a folder of NAME.gaze.csv.",
)
@click.option("--videos", type=EXISTING_FILE, help="A table of videos with recorders, to score by person.")
@click.option("--actions", type=EXISTING_FILE, help="Labelled intervals, to score by label.")
@click.option(
    "--plots", type=click.Path(file_okay=False, path_type=Path), help="Write ROC plots to this folder."
)
@click.option("--sweep", is_flag=True, help="Also score gpsc at every sparsity.")
@click.option(
    "--sparsity",
    type=click.IntRange(1, MAX_SPARSITY),
    default=DEFAULT_SPARSITY,
    help="The most atoms in a code, for gpsc and fused.",
)
@click.option(
    "--fov", type=click.FloatRange(1, 179), default=60, help="The camera's horizontal view in degrees."
)
@click.option(
    "--fps", type=click.FloatRange(0.1, 240), default=15, help="The frame rate of folders of images."
)
@json_option
def gaze(
    sources: Sequence[Path],
    output: Path | None,
    methods: Sequence[str],
    overlay: Path | None,
    truths: Sequence[Path],
    videos: Path | None,
    actions: Path | None,
    plots: Path | None,
    sweep: bool,
    sparsity: int,
    fov: float,
    fps: float,
    as_json: bool,
) -> None:
    """Predict where the wearer looked, in a video or in a folder of images taken in name order.

    Prints frame,x,y. With --truth it prints each method's scores instead.
    """
    from engine.gaze.analysis import analyse
    from engine.gaze.comparison import SWEEP, GazeComparison, ScoredVideo
    from engine.gaze.film import GazeFilm
    from engine.gaze.overlay import overlay_writer
    from engine.gaze.recordings import gaze_files, read_recordings

    if not truths and any((videos, actions, plots, sweep, as_json)):
        raise click.UsageError(
            "--videos, --actions, --plots, --sweep and --json are for scores. Add --truth."
        )
    if overlay and len(sources) > 1:
        raise click.UsageError("--overlay shows one video. Run the command once for each.")
    if output and overlay and output.resolve() == overlay.resolve():
        raise click.UsageError("-o and --overlay name the same file. Give each its own.")
    films = [GazeFilm(source, fps) for source in dict.fromkeys(sources)]
    truths = gaze_files(films, truths)
    for destination in (output, overlay):
        check_output(destination, *sources, *truths, videos, actions)
    if plots:
        plots.mkdir(parents=True, exist_ok=True)

    recordings = read_recordings(films, truths, videos, actions)
    note = _lack_of_weights() if DEFAULT_METHOD in methods else None
    methods = list(dict.fromkeys(STAND_IN if note and name == DEFAULT_METHOD else name for name in methods))

    analyses, scored = {}, []
    for recording in recordings:
        film, name = recording.film, str(recording.film.path)
        chosen = {method: make_method(method, sparsity) for method in methods}
        chosen |= {run: make_method("gpsc", atoms) for run, atoms in SWEEP.items() if sweep}
        with progress_bar(film.name) as progress, overlay_writer(overlay, film.fps) as watch:
            analyses[name] = analyse(
                film, chosen, recording.truth, field_of_view_degrees=fov, watch=watch, progress=progress
            )
        scored.append(ScoredVideo(name, analyses[name].scores, recording.person, recording.actions))
    if output or not truths:
        _write_points(analyses, methods, output)
    if truths:
        _report(GazeComparison(scored), plots, as_json, note)


def _lack_of_weights() -> str | None:
    """Download the weights for `learned`. If that fails, print a warning and return it."""
    from engine.pictures.weights import NoWeightsError, fetch_picture_weights

    try:
        fetch_picture_weights(progress_bar)
    except NoWeightsError as error:
        note = f"{STAND_IN} stands in for {DEFAULT_METHOD}. {error}"
        click.echo(f"Warning: {note}", err=True)
        return note
    return None


def _write_points(analyses: Mapping[str, GazeAnalysis], methods: Sequence[str], output: Path | None) -> None:
    """The columns `video` and `method` appear only if there are several."""
    from itertools import compress

    from engine.formats import write_table

    shown = (True, True, True, len(methods) > 1, len(analyses) > 1)
    rows = (
        list(compress((frame, round(float(x), 4), round(float(y), 4), method, video), shown))
        for video, analysis in analyses.items()
        for method in methods
        for frame, (x, y) in enumerate(analysis.points[method])
    )
    write_table(list(compress(("frame", "x", "y", "method", "video"), shown)), rows, output)


def _report(comparison: GazeComparison, plots: Path | None, as_json: bool, note: str | None) -> None:
    if plots:
        for stem, plot in comparison.plots().items():
            plot.save(plots / f"{stem}.png")
    if as_json:
        print_json(comparison.as_dict() | ({"note": note} if note else {}))
        return
    header = ("Method", "AUC", "AAE (degrees)", "Points")
    print_table(header, [(name, *each.as_dict().values()) for name, each in comparison.overall.items()])
    for kind, groups in comparison.groups.items():
        if len(groups) > (1 if kind == "video" else 0):
            rows = [
                (group, name, *each.as_dict().values())
                for group, scores in groups.items()
                for name, each in scores.items()
            ]
            print_table((kind.title(), *header), rows)
    if comparison.sweep:
        print_table(("Sparsity", "AUC of gpsc"), comparison.sweep.items())


COMMANDS: list[click.Command] = [gaze]
