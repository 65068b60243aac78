"""What every operation does with the files that it is given."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.formats import LoadedLabels, load_labels, read_videos
from engine.formats.input_file import InputFile
from engine.formats.loading import log_warnings
from engine.formats.reading import File
from engine.labels.rule import Rule, parse_groups
from engine.marks import VideoInfo

Videos = Path | Sequence[VideoInfo] | None
"""A table of videos, or its rows."""


def video_rows(videos: Videos) -> Sequence[VideoInfo]:
    return read_videos(videos) if isinstance(videos, Path) else videos or ()


def load(*sets: Sequence[File], videos: Videos = None, **reading: Any) -> LoadedLabels:
    """Reads each set of label files, and the table of videos, with one name and duration for each video."""
    loaded = load_labels(*sets, videos=video_rows(videos), **reading)
    log_warnings(loaded.warnings)
    return loaded


def rule_for(loaded: LoadedLabels, exclusive: Sequence[str], **choices: Any) -> Rule:
    viewings = (viewing for of_set in loaded.labels for viewing in of_set)
    return Rule(groups=parse_groups(exclusive, viewings), **choices)


def name_of(files: Sequence[File]) -> str:
    """What a message calls a set of files."""
    return files[0].name if isinstance(files[0], InputFile) else str(files[0])
