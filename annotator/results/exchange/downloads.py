"""Answers a request for an export with the file itself.

A large one is made by a process of its own, as Python would not give the memory back to the system.
Unlike a job, it is never stored, so it cannot outlive a private stretch or an erased name.
"""

import json
import threading
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Sum, TextField
from django.db.models.functions import Cast, Length
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.utils.text import slugify

from annotator.processes import spawn
from annotator.results.api import attachment
from annotator.results.exchange.exports import Selection, export_bytes, extension_of
from annotator.storage.scratch import scratch_folder
from annotator.studies.access import is_owner
from annotator.studies.models import Study
from annotator.web.errors import GoneError
from annotator.work.models import Assignment
from engine.errors import InputError
from engine.formats.names import bare_name
from engine.formats.source import MB

SMALL_MARKS_BYTES = MB
SMALL_VIDEO_MS = 20 * 3_600_000
SMALL_VIDEO_FOR_FRAMES_MS = 600_000
MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".eaf": "application/xml",
    ".json": "application/json",
    ".vtt": "text/vtt; charset=utf-8",
    ".zip": "application/zip",
}

_processes = threading.Semaphore(2)


def export_response(
    request: HttpRequest,
    study: Study,
    what: str,
    to: str,
    identities: bool,
    video_id: int | None = None,
    model_id: int | None = None,
    label: str = "",
    for_spreadsheets: bool = False,
) -> HttpResponseBase:
    if identities and not is_owner(request):
        raise PermissionDenied("Only the study's owners can see who the annotators are.")
    chosen: dict[str, Any] = {"video_id": video_id, "model_id": model_id, "identities": identities}
    chosen["label_key"] = study.scheme.pick(label).key if label else None
    selection = Selection(study, **chosen)
    if video_id and not selection.videos:
        raise GoneError("This study has no such video. It may have been deleted.")
    extension = extension_of(selection, what, to)
    stem = slugify(bare_name(selection.videos[0].name) if video_id else study.name, allow_unicode=True)[:80]
    name = f"{stem or 'study'}-{what}{f'-{to}' if to in ('boris', 'frames') else ''}{extension}"
    order: dict[str, Any] = {
        "what": what,
        "to": to,
        "marks_encoding": for_spreadsheets and extension == ".csv",
    }
    if _is_small(selection, what, to):
        return attachment(name, _content(selection, **order), MEDIA_TYPES[extension])
    with _processes, scratch_folder() as folder:
        arguments = json.dumps([study.pk, chosen, order])
        with spawn("annotator.results.exchange.child", str(folder), arguments) as child:
            child.wait()
        if (folder / "refusal").exists():
            raise InputError((folder / "refusal").read_text())
        if child.returncode:
            raise InputError(
                "The export could not be finished. If memory is short, export one video or label."
            )
        response = FileResponse((folder / "export").open("rb"))  # an open file outlasts its folder
    for header, value in attachment(name, b"", MEDIA_TYPES[extension]).items():
        response[header] = value
    return response


def _is_small(selection: Selection, what: str, to: str) -> bool:
    if what == "videos":
        return True
    video_ms = sum(video.duration_ms for video in selection.videos)
    if video_ms > (SMALL_VIDEO_FOR_FRAMES_MS if to == "frames" else SMALL_VIDEO_MS):
        return False
    work = Assignment.objects.filter(video__in=selection.videos)
    size = work.aggregate(total=Sum(Length(Cast("marks", TextField())), default=0))["total"]
    return size <= SMALL_MARKS_BYTES


def _content(selection: Selection, what: str, to: str, marks_encoding: bool) -> bytes:
    data = export_bytes(selection, what, to)
    return BOM_UTF8 + data if marks_encoding and not data.isascii() else data  # or Excel garbles accents


def write_export(folder: Path, arguments: str) -> None:
    """What the child process does."""
    study_id, chosen, order = json.loads(arguments)
    try:
        (folder / "export").write_bytes(
            _content(Selection(Study.objects.get(pk=study_id), **chosen), **order)
        )
    except InputError as error:
        (folder / "refusal").write_text(str(error))
