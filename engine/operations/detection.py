"""Training a detector on a user's videos, and running it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.detection import registry
from engine.detection.corpus import Corpus
from engine.detection.footage import Footage
from engine.detection.model import Model, train_and_try
from engine.detection.model import predict as predict_one
from engine.detection.verdict import UNFAMILIAR
from engine.errors import InputError
from engine.formats.bundle import Bundle
from engine.formats.reading import File
from engine.marks import Viewing
from engine.operations.inputs import Videos, load, name_of, rule_for, video_rows
from engine.pictures.weights import NoWeightsError, fetch_picture_weights
from engine.progress import Bars, part_of

FEW_INTERVALS = 20

Warn = Callable[[str], None]


def labelled_videos(
    labels: Sequence[File], videos: Videos, exclusive: Sequence[str], **reading: Any
) -> Corpus:
    table, rows = videos if isinstance(videos, Path) else "the table of videos", video_rows(videos)
    read = load(labels, videos=rows, **reading)
    labelled = {viewing.video for viewing in read.viewings}
    footage = []
    for row in rows:
        if row.name not in labelled:
            continue
        if not row.path:
            start = "the table" if isinstance(videos, Path) else "the working folder"
            raise InputError(f"{table}: there is no file for {row.name}. Give its path, relative to {start}.")
        described = (read.durations_ms[row.name], row.recorder, row.scenario)
        footage.append(Footage(row.name, row.path, *described, columns=row.columns))
    if not footage:
        raise InputError(
            f"None of the videos in {table} has labels in {name_of(labels)}. Check that names match."
        )
    return Corpus(footage, read.viewings, rule_for(read, exclusive)).only({video.name for video in footage})


def train(corpus: Corpus, method: str, trees: int, pictures: bool, bars: Bars, warn: Warn) -> Model:
    if method not in registry.TRAINABLE:
        raise InputError(f"{method!r} cannot be trained. Choose from: {', '.join(registry.TRAINABLE)}.")
    if not 1 <= trees <= registry.MAX_TREES:
        raise InputError(f"A forest has from 1 to {registry.MAX_TREES:,} trees.")
    download_for([method] if pictures else [], bars)
    with bars(f"Training {method}") as progress:
        training = train_and_try(corpus.labelled, method, trees, progress, corpus.rule.groups, pictures)
    warn_of(training.model, warn)
    if training.left_out:
        warn(f"These labels mark no time, or all of it, and were left out: {', '.join(training.left_out)}.")
    tracks = [track for _, truth in corpus.labelled for track in truth.values()]
    if (count := sum(len(track.marked) + len(track.points_ms) for track in tracks)) < FEW_INTERVALS:
        warn(f"From so few intervals ({count}), it may find little. Label more.")
    return training.model


def predict(model: Model | None, videos: Sequence[Path], bars: Bars, warn: Warn) -> Bundle:
    """Mark videos with a model. With no model, mark where the camera is still."""
    warn_of(model, warn)
    download_for([model.method] if model and model.pictures else [], bars)
    paths, method = list(dict.fromkeys(videos)), model.method if model else "stillness"
    names_differ = len({path.name for path in paths}) == len(paths)
    viewings, durations_ms, unfamiliar = [], {}, []
    with bars("Predicting") as progress:
        for done, path in enumerate(paths):
            step = part_of(progress, done / len(paths), (done + 1) / len(paths))
            footage = Footage.of_file(path, part_of(step, 0, 0.3))
            name = path.name if names_differ else str(path)
            found = predict_one(model, footage, part_of(step, 0.3, 1))
            viewings += [
                Viewing(name, method, prediction.marks, label=label, points=prediction.points)
                for label, prediction in found.labels.items()
            ]
            durations_ms[name] = footage.duration_ms
            unfamiliar += [name] * found.unfamiliar
    for name in unfamiliar:
        warn(f"{name} {UNFAMILIAR}.")
    return Bundle.of(viewings, durations_ms)


def warn_of(model: Model | None, warn: Warn) -> None:
    if model and model.verdict and model.verdict.warning:
        warn(model.verdict.warning)


def held_out_results(model: Model) -> list[str]:
    """In sentences: how the model did on labels that it had not trained on."""
    if not (verdict := model.verdict):
        return []
    said = ((result.subject, f"{result.comparison}, on {verdict.held_out}.") for result in verdict.results)
    return [f"{subject}: {sentence}" if subject else sentence for subject, sentence in said]


def download_for(methods: Sequence[str], bars: Bars) -> None:
    """Download weights before the work, with a progress bar of their own.

    A failure is left for the work to handle.
    """
    if any(registry.METHODS[method].reads_pictures for method in methods):
        with suppress(NoWeightsError):
            fetch_picture_weights(bars)
