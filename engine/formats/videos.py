"""The table of videos: `video` and, as needed, `duration`, `recorder`, `scenario` and any further columns."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from engine.files import deliver
from engine.formats.input_file import InputFile
from engine.formats.names import bare_name
from engine.formats.safe_csv import table_bytes
from engine.formats.table import clean, require_table
from engine.formats.values import folded, listed, name_key, quoted, seconds
from engine.marks import VideoInfo

VIDEO_HEADERS = [
    *("video", "video name", "video id", "videoid", "video file", "video path"),
    *("file", "filename", "file name", "media", "media file", "clip", "recording", "path", "file path"),
]
HEADERS = {
    "video": [*VIDEO_HEADERS, "name"],
    "duration": ["duration", "length"],
    "recorder": ["recorder", "wearer", "participant", "subject"],
    "scenario": ["scenario", "scene", "setting"],
}


def read_videos(path: InputFile | Path | str, folder: Path | None = None) -> list[VideoInfo]:
    """Each video's `path` is its file, found from `folder` or else the table's, or None if there is none."""
    table = require_table(InputFile.of(path), HEADERS, ["video"])
    folder = folder or (None if isinstance(path, InputFile) else Path(path).parent)
    find_file = _FileFinder(folder) if folder else lambda name: None
    further = table.other_columns()
    spellings: dict[tuple[str, str], str] = {}
    videos: dict[str, VideoInfo] = {}

    def group(cells: list[str], column: str) -> str:
        """Unify the spellings of a group.

        If Mall and mall were two scenarios, one place would be on both sides of a split.
        """
        text = table.text(cells, column)
        return spellings.setdefault((column, name_key(text)), text)

    with table.reading() as rows:
        for cells in rows:
            name, duration_ms = table.text(cells, "video"), table.time_ms(cells, "duration")
            if not name:
                raise ValueError("it names no video. Fill in the name, or delete the row.")
            if duration_ms == 0:
                raise ValueError("the duration is 0. Correct it, or leave it empty.")
            recorder, scenario = group(cells, "recorder"), group(cells, "scenario")
            columns = {column: clean(cells[position]) for column, position in further.items()}
            video = VideoInfo(name, find_file(name), duration_ms, recorder, scenario, columns)
            if videos.setdefault(name, video) != video:
                raise ValueError(f"{quoted(name)} is listed twice, with different details. Keep one row.")
    return list(videos.values())


class _FileFinder:
    """Finds a video as it is written, else by its name with any video extension or letter case."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.listing = cache(self._list)

    def __call__(self, name: str) -> Path | None:
        path = self.folder / name.replace("\\", "/")
        files = self.listing(path.parent).get(folded(bare_name(name)), [])
        exact = [file for file in files if folded(file.name) == folded(path.name)]
        files = [path] if path in files else exact or files
        if len(files) > 1:
            raise ValueError(
                f"{quoted(name)} matches {listed(file.name for file in files)}. Write it in full."
            )
        return files[0] if files else None

    @staticmethod
    def _list(folder: Path) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = {}
        try:
            for file in sorted(folder.iterdir()):
                if file.is_file():
                    files.setdefault(folded(bare_name(file.name)), []).append(file)
        except OSError:
            pass  # the folder of a video that is on another computer
        return files


def videos_bytes(videos: Iterable[VideoInfo]) -> bytes:
    videos = list(videos)
    further = list(dict.fromkeys(column for video in videos for column in video.columns))
    rows = (
        (
            video.name,
            seconds(video.duration_ms),
            video.recorder,
            video.scenario,
            *map(video.columns.get, further),
        )
        for video in videos
    )
    return table_bytes([*HEADERS, *further], rows)


def write_videos(videos: Iterable[VideoInfo], destination: Path | None) -> None:
    deliver(videos_bytes(videos), destination)
