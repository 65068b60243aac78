"""From the arguments of a Python call to those of the engine."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal, TypedDict

import pandas as pd

from engine.errors import InputError
from engine.formats import read_videos
from engine.formats.notices import option_style
from engine.formats.reading import File, collector_paused
from engine.marks import VideoInfo
from engine.operations import inputs
from engine.progress import Bars, Progress, silent
from engine.video import VIDEO_SUFFIXES
from linger.frames import labels_source, table_source

FilePath = str | os.PathLike[str]
TableLike = FilePath | pd.DataFrame
LabelsLike = TableLike | Iterable[TableLike]
VideosLike = TableLike | Iterable[FilePath]
Exclusive = str | Sequence[str] | Sequence[Sequence[str]]


class ReadingOptions(TypedDict, total=False):
    """Options for reading label files, for whatever the files do not say themselves."""

    label: str | Sequence[str]
    label_column: str
    video: str
    annotator: str
    fps: float
    time_unit: Literal["s", "ms", "frames"]


@contextmanager
def python_call(reading: ReadingOptions) -> Iterator[None]:
    """Check the reading options, and make messages name them as `time_unit=`, not `--time-unit`."""
    if unknown := reading.keys() - ReadingOptions.__optional_keys__:
        raise TypeError(f"This function has no argument {min(unknown)!r}.")
    style = option_style.set(lambda option: f"{option}=")
    try:
        with collector_paused():
            yield
    finally:
        option_style.reset(style)


def as_list(given: Any) -> list[Any]:
    """Wrap a single value in a list, as most arguments take one thing or several."""
    is_one = isinstance(given, str | pd.DataFrame) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def as_path(given: FilePath) -> Path:
    return Path(given).expanduser()


def as_paths(given: FilePath | Iterable[FilePath]) -> list[Path]:
    if not (paths := list(map(as_path, as_list(given)))):
        raise InputError("The list of files is empty. Check the folder that it was made from.")
    return paths


def label_files(labels: LabelsLike, reading: Mapping[str, object]) -> list[File]:
    """A DataFrame is read as its CSV would be, so that both meet the same checks."""
    if not (tables := as_list(labels)):
        raise InputError("The list of labels is empty. Check the folder that it was made from.")
    in_seconds = not reading.get("time_unit")
    return [
        labels_source(table, f"DataFrame {number}" if tables[1:] else "DataFrame", in_seconds)
        if isinstance(table, pd.DataFrame)
        else as_path(table)
        for number, table in enumerate(tables, 1)
    ]


def video_table(videos: VideosLike | None) -> inputs.Videos:
    if videos is None:
        return None
    if isinstance(videos, pd.DataFrame):
        return read_videos(table_source(videos, "The DataFrame of videos"), folder=Path())
    paths = as_paths(videos)
    if len(paths) == 1 and paths[0].suffix.lower() not in VIDEO_SUFFIXES:
        return paths[0]
    names_differ = len({path.name for path in paths}) == len(paths)
    return [VideoInfo(path.name if names_differ else str(path), path) for path in paths]


def group_texts(exclusive: Exclusive) -> list[str]:
    """The groups in the form of `--exclusive`. A list of labels is one group, and a list of lists several."""
    groups = as_list(exclusive)
    if all(isinstance(group, str) and "," not in group for group in groups):
        groups = [groups] if groups else []
    return [",".join(as_list(group)) for group in groups]


def in_ms(seconds: float, name: str) -> int:
    if not 0 <= seconds <= 1_000_000:
        raise InputError(f"Give {name}= a number of seconds, from 0 to a million.")
    return round(1000 * seconds)


def bars_for(progress: bool | Callable[[float], None]) -> Bars:
    if progress is True:
        return _bar
    return lambda title: nullcontext(progress or silent)


@contextmanager
def _bar(title: str) -> Iterator[Progress]:
    """A progress bar in plain text, which works in every notebook. It appears after a second."""
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(desc=title, total=1000, delay=1, bar_format=layout) as bar:

        def show(share: float) -> None:
            bar.update(int(1000 * min(share, 1)) - bar.n)

        yield show
        show(1)
