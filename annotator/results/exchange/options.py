"""What an owner says about the files of an import."""

from typing import TypedDict


class FileOptions(TypedDict, total=False):
    """See `engine.formats.options`. A file with `skip` is left out."""

    label_column: str
    video: str
    annotator: str
    fps: float | None
    time_unit: str
    skip: bool


class ImportOptions(FileOptions, total=False):
    """The options for all files. Those in `by_file` override them for single files.

    `video_names` and `label_names` say what the files' names stand for in the study. An empty name
    leaves those marks out.
    """

    label: str
    by_file: dict[str, FileOptions]
    video_names: dict[str, str]
    label_names: dict[str, str]
    skip_unknown_videos: bool
    await_unknown_videos: bool
    all_labels_seen: bool


TITLES = {
    "label_column": "Label column",
    "video": "Video",
    "annotator": "Annotator",
    "fps": "Frame rate (fps)",
    "time_unit": "Time unit",
}
"""What the page calls each option of a file."""
