"""Answers a request for an export with the file itself."""

from codecs import BOM_UTF8
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils.text import slugify

from annotator.results.downloads import SMALL_VIDEO_MS, Download, are_few
from annotator.results.exchange.exports import ExportScope, export_bytes, extension_of
from annotator.studies.access import is_owner
from annotator.studies.models import Study
from annotator.web.errors import GoneError
from engine.formats.names import bare_name

SMALL_VIDEO_FOR_FRAMES_MS = 600_000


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
    selection = ExportScope(study, **chosen)
    if video_id and not selection.videos:
        raise GoneError("This study has no such video. It may have been deleted.")
    extension = extension_of(selection, what, to)
    stem = slugify(bare_name(selection.videos[0].name) if video_id else study.name, allow_unicode=True)[:80]
    name = f"{stem or 'study'}-{what}{f'-{to}' if to in ('boris', 'frames') else ''}{extension}"
    order = {"what": what, "to": to, "marks_encoding": for_spreadsheets and extension == ".csv"}
    most_ms = SMALL_VIDEO_FOR_FRAMES_MS if to == "frames" else SMALL_VIDEO_MS
    is_small = what == "videos" or are_few(selection.videos, most_ms)
    return Download(name, _content, study, order | chosen).answer(is_small)


def _content(study: Study, what: str, to: str, marks_encoding: bool, **chosen: Any) -> bytes:
    data = export_bytes(ExportScope(study, **chosen), what, to)
    return BOM_UTF8 + data if marks_encoding and not data.isascii() else data  # or Excel garbles accents
