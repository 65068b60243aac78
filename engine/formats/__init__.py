"""The files that people bring and take away: labels in every format, and tables of videos and gaze."""

from engine.formats.loading import LoadedLabels, load_labels, read_labels
from engine.formats.names import match_names
from engine.formats.registry import write_labels
from engine.formats.safe_csv import write_table
from engine.formats.videos import read_videos, write_videos

__all__ = [
    "LoadedLabels",
    "load_labels",
    "match_names",
    "read_labels",
    "read_videos",
    "write_labels",
    "write_table",
    "write_videos",
]
