"""Training, running and comparing detectors."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.inputs import check_output, reading_options
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE, json_option, print_json, print_table, progress_bar
from engine.detection import registry
from engine.errors import InputError

if TYPE_CHECKING:
    from engine.detection.corpus import Corpus
    from engine.detection.model import Model

FEW_INTERVALS = 20

trees_option = click.option(
    "--trees",
    type=click.IntRange(1, registry.MAX_TREES),
    default=registry.DEFAULT_TREES,
    help="The size of each random forest, in the methods that have one.",
)


@click.command()
@click.argument("videos", type=EXISTING_FILE)
@click.argument("labels", type=EXISTING_FILE, nargs=-1, required=True)
@click.option("-o", "--output", type=NEW_FILE, required=True, help="The model file to write.")
@click.option("--method", type=click.Choice(registry.TRAINABLE), default=registry.DEFAULT_METHOD)
@trees_option
@reading_options
def train(
    videos: Path, labels: Sequence[Path], output: Path, method: str, trees: int, **reading: Any
) -> None:
    """Train a detector on the VIDEOS table's videos and the consensus of their LABELS."""
    from engine.detection import model
    from engine.detection.model_file import save_model

    corpus = _labelled_videos(videos, labels, reading)
    check_output(output, videos, *labels, *(video.path for video in corpus.videos))
    with progress_bar(f"Training {method}") as progress:
        trained = model.train(corpus.labelled, method, trees, progress)
    save_model(trained, output)
    click.echo(f"Wrote {output}: {trained.summary}.", err=True)
    if (count := sum(len(truth.marked) for _, truth in corpus.labelled)) < FEW_INTERVALS:
        click.echo(f"Warning: from so few intervals ({count}), it may find little. Label more.", err=True)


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
    """Find the engaged intervals in each VIDEO."""
    if stream and (output or len(videos) > 1):
        raise click.UsageError("--stream takes one video, and prints to standard output.")
    if not stream and not all(video.is_file() for video in videos):
        raise click.UsageError("A pipe can be read only with --stream.")
    check_output(output, model_path, *videos)
    model = _model_or_notice(model_path)
    if stream:
        _print_events(model, videos[0])
    else:
        _write_intervals(model, list(dict.fromkeys(videos)), output)


@click.command()
@click.argument("videos", type=EXISTING_FILE)
@click.argument("labels", type=EXISTING_FILE, nargs=-1, required=True)
@click.option("--split", type=click.Choice(registry.SPLITS), help="What to leave out of training in turn.")
@click.option("--test", type=EXISTING_FILE, nargs=2, metavar="VIDEOS LABELS", help="Test on these instead.")
@click.option(
    "--method",
    "methods",
    type=click.Choice(list(registry.METHODS)),
    multiple=True,
    default=registry.DEFAULT_COMPARISON,
    help="Repeat it to compare several.",
)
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
    trees: int,
    output: Path | None,
    plots: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Compare detectors on videos that they did not train on."""
    if bool(split) == bool(test):
        raise click.UsageError("Give either --split recorder|scenario|both|video, or --test VIDEOS LABELS.")
    from engine.detection import evaluation, figures
    from engine.formats import write_table

    corpus = _labelled_videos(videos, labels, reading)
    held_out = _labelled_videos(test[0], test[1:], reading) if test else str(split)
    check_output(output, videos, *labels, *(test or ()), *(video.path for video in corpus.videos))
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
    with progress_bar("Evaluating") as progress:
        result = evaluation.evaluate(corpus, held_out, methods, trees, progress).figures()
    if as_json:
        print_json(result)
    else:
        print_table(
            ["Method", *figures.HEADLINES.values()], figures.summary_rows(result), figures.caption(result)
        )
    if output:
        write_table(figures.LONG_HEADER, figures.long_rows(result), output)
    if plots:
        for name, plot in figures.plots(result).items():
            plot.save(plots / f"{name}.png")


def _labelled_videos(table: Path, labels: Sequence[Path], reading: dict[str, Any]) -> Corpus:
    from engine.detection.corpus import Corpus
    from engine.detection.footage import Footage
    from engine.formats import read_corpus, read_videos
    from engine.formats.corpus import log_warnings

    rows = read_videos(table)
    read = read_corpus(labels, videos=rows, **reading)
    log_warnings(read.warnings)
    labelled = {viewing.video for viewing in read.viewings}
    videos = []
    for row in rows:
        if row.name not in labelled:
            continue
        if not row.path:
            raise InputError(
                f"{table}: there is no file for {row.name}. Give its path, relative to the table."
            )
        videos.append(Footage(row.name, row.path, read.durations_ms[row.name], row.recorder, row.scenario))
    if not videos:
        raise InputError(f"None of the videos in {table} has labels in {labels[0]}. Check that names match.")
    return Corpus(videos, read.viewings).only({video.name for video in videos})


def _model_or_notice(path: Path | None) -> Model | None:
    from engine.detection.model_file import load_model

    if path:
        return load_model(path)
    click.echo("No --model given, so predicting by stillness alone. `linger train` makes a model.", err=True)
    return None


def _write_intervals(model: Model | None, paths: Sequence[Path], output: Path | None) -> None:
    from engine.detection.footage import Footage
    from engine.detection.model import predict
    from engine.formats import write_labels
    from engine.marks import Viewing
    from engine.progress import part_of

    names_differ = len({path.name for path in paths}) == len(paths)
    viewings, durations_ms = [], {}
    with progress_bar("Predicting") as progress:
        for done, path in enumerate(paths):
            step = part_of(progress, done / len(paths), (done + 1) / len(paths))
            footage = Footage.of_file(path, step)
            name = path.name if names_differ else str(path)
            marks = predict(model, footage, step).marks
            viewings.append(Viewing(name, model.method if model else "stillness", marks))
            durations_ms[name] = footage.duration_ms
    write_labels(viewings, output, durations_ms=durations_ms)


def _print_events(model: Model | None, path: Path) -> None:
    from engine.detection.model import stream
    from engine.video.motion import stream_motion

    source = sys.stdin.buffer if path == Path("-") else path
    for event in stream(model, stream_motion(source)):
        line = {"event": event.kind, "time": event.time_ms / 1000, "score": round(event.score, 3)}
        click.echo(json.dumps(line))


COMMANDS: list[click.Command] = [train, predict, evaluate]
