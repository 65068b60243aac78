"""Training, running and comparing detectors."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.inputs import check_output, exclusive_option, load, reading_options
from annotator.cli.terminal import (
    EXISTING_FILE,
    NEW_FILE,
    fetch_picture_weights,
    json_option,
    print_json,
    print_table,
    progress_bar,
)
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
    from engine.detection.model import train_and_try
    from engine.detection.model_file import save_model

    corpus = _labelled_videos(videos, labels, exclusive, reading)
    check_output(output, videos, *labels, *(video.path for video in corpus.videos))
    _download_for([] if no_pictures else [method])
    with progress_bar(f"Training {method}") as progress:
        training = train_and_try(
            corpus.labelled, method, trees, progress, corpus.rule.groups, not no_pictures
        )
    save_model(training.model, output)
    click.echo(f"Wrote {output}: {training.model.summary}.", err=True)
    if verdict := training.model.verdict:
        for result in verdict.results:
            subject = f"{result.subject}: " if result.subject else ""
            click.echo(f"{subject}{result.comparison}, on {verdict.held_out}.", err=True)
        _warn(verdict.warning)
    if training.left_out:
        _warn(f"These labels mark no time, or all of it, and were left out: {', '.join(training.left_out)}.")
    tracks = [track for _, truth in corpus.labelled for track in truth.values()]
    if (count := sum(len(track.marked) + len(track.points_ms) for track in tracks)) < FEW_INTERVALS:
        _warn(f"From so few intervals ({count}), it may find little. Label more.")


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

    corpus = _labelled_videos(videos, labels, exclusive, reading)
    if split:
        splits.require_split(corpus.videos, split)
    held_out = _labelled_videos(test[0], test[1:], (), reading) if test else str(split)
    check_output(output, videos, *labels, *(test or ()), *(video.path for video in corpus.videos))
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
    _download_for([] if no_pictures else methods)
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


def _labelled_videos(
    table: Path, labels: Sequence[Path], exclusive: Sequence[str], reading: dict[str, Any]
) -> Corpus:
    from engine.detection.corpus import Corpus
    from engine.detection.footage import Footage
    from engine.formats import read_videos
    from engine.labels.rule import Rule, parse_groups

    read = load(labels, videos=table, **reading)
    labelled = {viewing.video for viewing in read.viewings}
    videos = []
    for row in read_videos(table):
        if row.name not in labelled:
            continue
        if not row.path:
            raise InputError(
                f"{table}: there is no file for {row.name}. Give its path, relative to the table."
            )
        described = (read.durations_ms[row.name], row.recorder, row.scenario)
        videos.append(Footage(row.name, row.path, *described, columns=row.columns))
    if not videos:
        raise InputError(f"None of the videos in {table} has labels in {labels[0]}. Check that names match.")
    rule = Rule(groups=parse_groups(exclusive, read.viewings))
    return Corpus(videos, read.viewings, rule).only({video.name for video in videos})


def _download_for(methods: Sequence[str]) -> None:
    """Ahead of the work, so that it has a bar of its own. The work deals with a failure, if it matters."""
    from engine.pictures.weights import NoWeightsError

    if any(registry.METHODS[method].reads_pictures for method in methods):
        with suppress(NoWeightsError):
            fetch_picture_weights()


def _warn(text: str) -> None:
    if text:
        click.echo(f"Warning: {text}", err=True)


def _model_or_notice(path: Path | None) -> Model | None:
    from engine.detection.model_file import load_model

    if not path:
        click.echo(
            "No --model given, so predicting by stillness alone. `linger train` makes a model.", err=True
        )
        return None
    model = load_model(path)
    _warn(model.verdict.warning if model.verdict else "")
    return model


def _write_intervals(model: Model | None, paths: Sequence[Path], output: Path | None) -> None:
    from engine.detection.footage import Footage
    from engine.detection.model import predict
    from engine.detection.verdict import UNFAMILIAR
    from engine.formats import write_labels
    from engine.marks import Viewing
    from engine.progress import part_of

    _download_for([model.method] if model and model.pictures else [])
    method = model.method if model else "stillness"
    names_differ = len({path.name for path in paths}) == len(paths)
    viewings, durations_ms, unfamiliar = [], {}, []
    with progress_bar("Predicting") as progress:
        for done, path in enumerate(paths):
            step = part_of(progress, done / len(paths), (done + 1) / len(paths))
            footage = Footage.of_file(path, part_of(step, 0, 0.3))
            name = path.name if names_differ else str(path)
            found = predict(model, footage, part_of(step, 0.3, 1))
            viewings += [
                Viewing(name, method, own.marks, label=label, points=own.points)
                for label, own in found.labels.items()
            ]
            durations_ms[name] = footage.duration_ms
            unfamiliar += [name] * found.unfamiliar
    write_labels(viewings, output, durations_ms=durations_ms)
    for name in unfamiliar:
        _warn(f"{name} {UNFAMILIAR}.")


def _print_events(model: Model | None, path: Path) -> None:
    from engine.detection.model import stream
    from engine.video.motion import stream_motion

    source = sys.stdin.buffer if path == Path("-") else path
    for event in stream(model, stream_motion(source)):
        line = {"event": event.kind, "time": event.time_ms / 1000, "score": round(event.score, 3)}
        click.echo(json.dumps(line))


COMMANDS: list[click.Command] = [train, predict, evaluate]
