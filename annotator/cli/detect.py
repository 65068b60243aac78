"""Training, running and comparing detectors."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.inputs import exclusive_option, reading_options
from annotator.cli.terminal import (
    EXISTING_FILE,
    NEW_FILE,
    json_option,
    print_json,
    print_table,
    progress_bar,
)
from engine.detection import registry
from engine.files import check_output

if TYPE_CHECKING:
    from engine.detection.model import Model

trees_option = click.option(
    "--trees",
    type=click.IntRange(1, registry.MAX_TREES),
    default=registry.DEFAULT_TREES,
    help="The size of each random forest, in the methods that have one.",
)
pictures_option = click.option(
    "--no-pictures", is_flag=True, help="Learn from motion alone, which is quicker and downloads nothing."
)


@click.command()
@click.argument("videos", type=EXISTING_FILE)
@click.argument("labels", type=EXISTING_FILE, nargs=-1, required=True)
@click.option("-o", "--output", type=NEW_FILE, required=True, help="The model file to write.")
@click.option("--method", type=click.Choice(registry.TRAINABLE), default=registry.DEFAULT_METHOD)
@exclusive_option
@pictures_option
@trees_option
@reading_options
def train(
    videos: Path,
    labels: Sequence[Path],
    output: Path,
    method: str,
    exclusive: Sequence[str],
    no_pictures: bool,
    trees: int,
    **reading: Any,
) -> None:
    """Train a detector on the VIDEOS table's videos and the consensus of their LABELS."""
    from engine.detection.model_file import save_model
    from engine.operations import detection

    corpus = detection.labelled_videos(labels, videos, exclusive, **reading)
    check_output(output, videos, *labels, *(video.path for video in corpus.videos))
    model = detection.train(corpus, method, trees, not no_pictures, progress_bar, _warn)
    save_model(model, output)
    click.echo("\n".join([f"Wrote {output}: {model.summary}.", *detection.held_out_results(model)]), err=True)


@click.command()
@click.argument(
    "videos",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    nargs=-1,
    required=True,
    metavar="VIDEO...",
)
@click.option("--model", "model_path", type=EXISTING_FILE, help="A file from `linger train` or from the app.")
@click.option("-o", "--output", type=NEW_FILE, help="Write here, not to standard output.")
@click.option(
    "--stream",
    is_flag=True,
    help="Print each onset and end as a JSON line, at most 2 s of video after it. VIDEO may be a pipe, or -.",
)
def predict(videos: Sequence[Path], model_path: Path | None, output: Path | None, stream: bool) -> None:
    """Mark each VIDEO with a model's labels."""
    from engine.formats.registry import write_bundle
    from engine.operations import detection

    if stream and (output or len(videos) > 1):
        raise click.UsageError("--stream takes one video, and prints to standard output.")
    if not stream and not all(video.is_file() for video in videos):
        raise click.UsageError("A pipe can be read only with --stream.")
    check_output(output, model_path, *videos)
    model = _model_or_notice(model_path)
    if stream:
        detection.warn_of(model, _warn)
        _print_events(model, videos[0])
    else:
        write_bundle(detection.predict(model, videos, progress_bar, _warn), output)


@click.command()
@click.argument("videos", type=EXISTING_FILE)
@click.argument("labels", type=EXISTING_FILE, nargs=-1, required=True)
@click.option(
    "--split",
    metavar="COLUMN",
    help="What to leave out of training in turn: recorder, scenario, both, video, or any column of VIDEOS.",
)
@click.option("--test", type=EXISTING_FILE, nargs=2, metavar="VIDEOS LABELS", help="Test on these instead.")
@click.option(
    "--method",
    "methods",
    type=click.Choice(list(registry.METHODS)),
    multiple=True,
    default=registry.DEFAULT_COMPARISON,
    help="Repeat it to compare several.",
)
@exclusive_option
@pictures_option
@trees_option
@click.option("-o", "--output", type=NEW_FILE, help="Also write every figure, by fold, to this CSV file.")
@click.option("--plots", type=click.Path(file_okay=False, path_type=Path), help="Draw curves in this folder.")
@json_option
@reading_options
def evaluate(
    videos: Path,
    labels: Sequence[Path],
    split: str | None,
    test: tuple[Path, Path] | None,
    methods: Sequence[str],
    exclusive: Sequence[str],
    no_pictures: bool,
    trees: int,
    output: Path | None,
    plots: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Compare detectors on videos that they did not train on."""
    if bool(split) == bool(test):
        raise click.UsageError(
            "Give either --split recorder|scenario|both|video|COLUMN, or --test VIDEOS LABELS."
        )
    from engine.detection import evaluation, figures, splits
    from engine.formats import write_table
    from engine.operations.detection import download_for, labelled_videos

    corpus = labelled_videos(labels, videos, exclusive, **reading)
    if split:
        splits.require_split(corpus.videos, split)
    held_out = labelled_videos(test[1:], test[0], (), **reading) if test else str(split)
    check_output(output, videos, *labels, *(test or ()), *(video.path for video in corpus.videos))
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
    download_for([] if no_pictures else methods, progress_bar)
    with progress_bar("Evaluating") as progress:
        result = evaluation.evaluate(
            corpus, held_out, methods, trees, progress, pictures=not no_pictures
        ).figures()
    if as_json:
        print_json(result)
    else:
        print_table(*figures.summary_table(result), figures.caption(result))
        if (by_label := figures.label_table(result))[1]:
            print_table(*by_label, "F1 for each label")
        click.echo("\n".join(figures.remarks(result)))
    if output:
        write_table(figures.LONG_HEADER, figures.long_rows(result), output)
    if plots:
        for name, plot in figures.plots(result).items():
            plot.save(plots / f"{name}.png")


def _warn(text: str) -> None:
    click.echo(f"Warning: {text}", err=True)


def _model_or_notice(path: Path | None) -> Model | None:
    from engine.detection.model_file import load_model

    if path:
        return load_model(path)
    click.echo("No --model given, so predicting by stillness alone. `linger train` makes a model.", err=True)
    return None


def _print_events(model: Model | None, path: Path) -> None:
    from engine.detection.model import stream
    from engine.video.motion import stream_motion

    source = sys.stdin.buffer if path == Path("-") else path
    for event in stream(model, stream_motion(source)):
        line = {"event": event.kind, "time": event.time_ms / 1000, "score": round(event.score, 3)}
        click.echo(json.dumps(line))


COMMANDS: list[click.Command] = [train, predict, evaluate]
