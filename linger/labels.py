"""The functions on marks. Each gives what the command of its name does."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Unpack

import pandas as pd

from engine.errors import InputError
from engine.files import check_output, deliver
from engine.formats.registry import write_bundle
from engine.operations import labels as operations
from linger.arguments import (
    Exclusive,
    FilePath,
    LabelsLike,
    ReadingOptions,
    VideosLike,
    as_list,
    as_path,
    group_texts,
    in_ms,
    label_files,
    python_call,
    video_table,
)
from linger.frames import Figures, frame_of, labels_frame

RuleName = Literal["weighted", "majority"]
Format = Literal["csv", "elan", "boris", "activitynet", "vtt", "frames"]


def read_labels(
    labels: LabelsLike, videos: VideosLike | None = None, **reading: Unpack[ReadingOptions]
) -> pd.DataFrame:
    """Read files of any format that Linger knows into one table, with a row for each mark.

    The columns are `video`, `annotator`, `start` and `end`, then `label` and others where the files have
    them. A point ends where it starts. A row without times says that someone looked and marked nothing.
    """
    with python_call(reading):
        return labels_frame(
            operations.as_written(label_files(labels, reading), video_table(videos), **reading)
        )


def write_labels(
    labels: LabelsLike,
    path: FilePath,
    to: Format | None = None,
    *,
    videos: VideosLike | None = None,
    **reading: Unpack[ReadingOptions],
) -> None:
    """Write marks in the format `to`, or else that of the extension. A .zip gets a file for each video."""
    with python_call(reading):
        files, table, output = label_files(labels, reading), video_table(videos), as_path(path)
        check_output(output, *files, table)
        write_bundle(operations.as_written(files, table, **reading), output, to)


def consensus(
    labels: LabelsLike,
    videos: VideosLike | None = None,
    *,
    rule: RuleName = "weighted",
    exclusive: Exclusive = (),
    tolerance: float = 1,
    min_length: float = 0,
    **reading: Unpack[ReadingOptions],
) -> pd.DataFrame:
    """Merge several people's marks into one set, whose `score` is the support for each mark."""
    with python_call(reading):
        times_ms = in_ms(tolerance, "tolerance"), in_ms(min_length, "min_length")
        files, table = label_files(labels, reading), video_table(videos)
        return labels_frame(
            operations.consensus(files, table, rule, group_texts(exclusive), *times_ms, **reading)
        )


def agreement(
    labels: LabelsLike,
    videos: VideosLike | None = None,
    *,
    reference: LabelsLike | None = None,
    rule: RuleName = "weighted",
    exclusive: Exclusive = (),
    tolerance: float = 1,
    **reading: Unpack[ReadingOptions],
) -> Figures:
    """Measure how far annotators agree, as in `agreement(marks)["labels"]["walk"]["kappa"]`."""
    with python_call(reading):
        true = [] if reference is None else label_files(reference, reading)
        choices = rule, group_texts(exclusive), in_ms(tolerance, "tolerance")
        return Figures(
            operations.agreement(label_files(labels, reading), video_table(videos), true, *choices, **reading)
        )


def summary(
    labels: LabelsLike,
    videos: VideosLike | None = None,
    *,
    bin: float | None = None,
    by: str | Sequence[str] = (),
    transitions: bool = False,
    exclusive: Exclusive = (),
    **reading: Unpack[ReadingOptions],
) -> pd.DataFrame:
    """Give the count, time and latency of each label, for each video and annotator.

    `bin` gives a row for every so many seconds, and `by` one for each answer to a question. With
    `transitions`, it counts which label follows which in the `exclusive` groups.
    """
    with python_call(reading):
        choices = None if bin is None else in_ms(bin, "bin"), as_list(by), transitions, group_texts(exclusive)
        return frame_of(
            *operations.summary(label_files(labels, reading), video_table(videos), *choices, **reading)
        )


def score(
    predicted: LabelsLike,
    truth: LabelsLike,
    videos: VideosLike | None = None,
    *,
    subset: str | None = None,
    exclusive: Exclusive = (),
    tolerance: float = 1,
    **reading: Unpack[ReadingOptions],
) -> Figures:
    """Compare predicted marks with true ones, as in `score(found, truth)["frame_f1"]`."""
    with python_call(reading):
        sets = label_files(predicted, reading), label_files(truth, reading)
        choices = group_texts(exclusive), in_ms(tolerance, "tolerance")
        return Figures(operations.score(*sets, video_table(videos), *choices, subset=subset, **reading))


@dataclass(frozen=True)
class Timeline:
    """A picture of marks. A notebook shows it when it is the last thing in a cell."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: FilePath) -> None:
        """Write it as SVG, which browsers and drawing programs open."""
        if as_path(path).suffix.lower() != ".svg":
            raise InputError(f"{path}: a timeline is saved as SVG. Name the file .svg.")
        deliver(self.svg.encode(), as_path(path))


def timeline(
    labels: LabelsLike,
    videos: VideosLike | None = None,
    *,
    start: float = 0,
    end: float | None = None,
    **reading: Unpack[ReadingOptions],
) -> Timeline:
    """Draw a lane for each label and annotator. To compare tables, give a list of them."""
    with python_call(reading):
        window_ms = in_ms(start, "start"), None if end is None else in_ms(end, "end")
        return Timeline(
            operations.timeline(label_files(labels, reading), video_table(videos), *window_ms, **reading)
        )
