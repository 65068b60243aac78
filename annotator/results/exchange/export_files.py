"""Checks a request for an export, and names its file."""

from functools import partial

from django.core.exceptions import PermissionDenied
from django.http import QueryDict

from annotator.results.exchange.exports import CONTENTS, ExportScope, export_bytes, extension_of
from annotator.results.exchange.serializers import ExportQuerySerializer
from annotator.results.files import SMALL_VIDEO_MS, PlannedFile, are_few, file_name
from annotator.studies.models import Member
from annotator.web.api import validated
from annotator.web.errors import GoneError
from engine.formats.names import bare_name
from engine.formats.registry import WRITERS

SMALL_VIDEO_FOR_FRAMES_MS = 600_000


def plan_export(what: str, member: Member, query: QueryDict) -> PlannedFile:
    study, asked = member.study, validated(ExportQuerySerializer, query)
    if asked["identities"] and member.role != Member.Role.OWNER:
        raise PermissionDenied("Only the study's owners can see who the annotators are.")
    label_key = study.scheme.pick(asked["label"]).key if asked.get("label") else None
    scope = ExportScope(study, asked.get("video_id"), asked.get("model_id"), label_key, asked["identities"])
    if scope.video_id and not scope.videos:
        raise GoneError("This study has no such video. It may have been deleted.")
    to = asked["to"]
    ending = f"{what}{f'-{to}' if to in ('boris', 'frames') else ''}{extension_of(scope, what, to)}"
    most_ms = SMALL_VIDEO_FOR_FRAMES_MS if to == "frames" else SMALL_VIDEO_MS
    return PlannedFile(
        name=file_name(bare_name(scope.videos[0].name) if scope.video_id else study.name, ending),
        title=_title(scope, what, to),
        is_small=what == "videos" or are_few(scope.videos, most_ms),
        write=partial(export_bytes, scope, what, to),
    )


def _title(scope: ExportScope, what: str, to: str) -> str:
    subject = CONTENTS[what].title if what in CONTENTS else "Table of videos"
    details = {"one video": scope.video_id, "one label": scope.label_key, "real names": scope.identities}
    return ", ".join([f"{subject} as {WRITERS[to].title}", *filter(details.get, details)])
