"""Training a detector, and marking videos with it."""

import logging
from collections.abc import Callable, Iterable
from typing import Unpack

import pandas as pd

from engine.detection import model as trained
from engine.detection.model_file import load_model, save_model
from engine.detection.registry import DEFAULT_METHOD, DEFAULT_TREES
from engine.operations import detection as operations
from linger.arguments import (
    Exclusive,
    FilePath,
    LabelsLike,
    ReadingOptions,
    VideosLike,
    as_path,
    as_paths,
    bars_for,
    group_texts,
    label_files,
    python_call,
    video_table,
)
from linger.frames import labels_frame

log = logging.getLogger(__name__)


class Model:
    """A trained detector. Printed, it says what it learned from and how it did on held-out labels."""

    def __init__(self, model: trained.Model) -> None:
        self._model = model

    @classmethod
    def load(cls, path: FilePath) -> "Model":
        """Open a file from `save`, from `linger train` or from the app."""
        return cls(load_model(as_path(path)))

    def save(self, path: FilePath) -> None:
        """Write a file that `linger predict` and the app take too."""
        save_model(self._model, as_path(path))

    @property
    def labels(self) -> list[str]:
        """The names of the labels that it marks."""
        return list(self._model.labels.names)

    def __repr__(self) -> str:
        return "\n".join([f"Model: {self._model.summary}.", *operations.held_out_results(self._model)])


def train(
    labels: LabelsLike,
    videos: VideosLike,
    *,
    method: str = DEFAULT_METHOD,
    exclusive: Exclusive = (),
    pictures: bool = True,
    trees: int = DEFAULT_TREES,
    progress: bool | Callable[[float], None] = True,
    **reading: Unpack[ReadingOptions],
) -> Model:
    """Train a detector on the consensus of the labels. `videos` is their files, or a table of them.

    With `pictures=False` it learns from motion alone, which is quicker and downloads nothing.
    """
    with python_call(reading):
        files = label_files(labels, reading)
        corpus = operations.labelled_videos(files, video_table(videos), group_texts(exclusive), **reading)
    return Model(operations.train(corpus, method, trees, pictures, bars_for(progress), log.warning))


def predict(
    videos: FilePath | Iterable[FilePath],
    model: Model | FilePath | None = None,
    *,
    progress: bool | Callable[[float], None] = True,
) -> pd.DataFrame:
    """Mark video files with a model's labels. With no model, it marks where the camera rests."""
    if model is None:
        log.warning("No model was given, so this predicts by stillness alone. `linger.train` makes one.")
    elif not isinstance(model, Model):
        model = Model.load(model)
    chosen = model._model if model else None
    return labels_frame(operations.predict(chosen, as_paths(videos), bars_for(progress), log.warning))
