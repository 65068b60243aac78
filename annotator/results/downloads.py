"""Answers a request for a file that is made from a study's marks, such as an export or the report.

A large one is made by a process of its own, as Python would not give the memory back to the system.
Unlike a job's result, it is never stored, so it cannot outlive a private stretch or an erased name.
"""

import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from django.db.models import Sum, TextField
from django.db.models.functions import Cast, Length
from django.http import FileResponse, HttpResponseBase

from annotator.processes import spawn
from annotator.results.api import attachment
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Study, Video
from annotator.work.models import Assignment
from engine.errors import InputError
from engine.formats.input_file import MB

SMALL_MARKS_BYTES = MB
SMALL_VIDEO_MS = 20 * 3_600_000
MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".eaf": "application/xml",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".vtt": "text/vtt; charset=utf-8",
    ".zip": "application/zip",
}

_processes = threading.Semaphore(2)


class Download(NamedTuple):
    """A file to make by `write(study, **arguments)`.

    A child process may do so, so `write` must be a module-level function and the arguments must be JSON.
    """

    name: str
    write: Callable[..., bytes]
    study: Study
    arguments: dict[str, Any]

    def answer(self, is_small: bool) -> HttpResponseBase:
        media_type = MEDIA_TYPES[Path(self.name).suffix]
        if is_small:
            return attachment(self.name, self.write(self.study, **self.arguments), media_type)
        response = self._made_by_child()
        response.block_size = MB  # each block is read in a thread
        for header, value in attachment(self.name, b"", media_type).items():
            response[header] = value
        return response

    def _made_by_child(self) -> FileResponse:
        order = [f"{self.write.__module__}:{self.write.__name__}", self.study.pk, self.arguments]
        with _processes, scratch_folder() as folder:
            (folder / "order").write_text(json.dumps(order))
            with spawn("annotator.results.child", str(folder)) as child:
                child.wait()
            if (folder / "refusal").exists():
                raise InputError((folder / "refusal").read_text("utf-8"))
            if child.returncode:
                raise InputError(
                    "The file could not be finished. If memory is short, ask for one video or label."
                )
            return FileResponse((folder / "file").open("rb"))  # an open file outlasts its folder


def carry_out_order(folder: Path) -> None:
    """Make the requested file. This runs in the child process."""
    write, study_id, arguments = json.loads((folder / "order").read_text())
    try:
        (folder / "file").write_bytes(resolve_name(write)(Study.objects.get(pk=study_id), **arguments))
    except InputError as error:
        (folder / "refusal").write_text(str(error), "utf-8")


def are_few(videos: Sequence[Video], most_ms: int = SMALL_VIDEO_MS) -> bool:
    """Whether these videos and their marks are small enough to handle in the web process."""
    if sum(video.duration_ms for video in videos) > most_ms:
        return False
    work = Assignment.objects.filter(video__in=videos)
    size = work.aggregate(total=Sum(Length(Cast("marks", TextField())), default=0))["total"]
    return size <= SMALL_MARKS_BYTES
