"""A file that is made from a study's marks, such as an export or the report. `downloads` hands it out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.db.models import Sum
from django.db.models.functions import Length
from django.utils.text import slugify

from annotator.storage.json_text import as_text
from annotator.studies.models import Video
from annotator.work.models import Assignment
from engine.formats.input_file import MB
from engine.progress import Progress

SMALL_MARKS_BYTES = MB
SMALL_VIDEO_MS = 20 * 3_600_000


class PlannedFile(NamedTuple):
    name: str
    title: str  # all members see it in the list of jobs, so it holds no text that anyone typed
    is_small: bool  # the web process can write it in a moment, and with little memory
    write: Callable[[Progress], bytes]


def file_name(subject: str, ending: str) -> str:
    return f"{slugify(subject, allow_unicode=True)[:80] or 'study'}-{ending}"


def are_few(videos: Sequence[Video], most_ms: int = SMALL_VIDEO_MS) -> bool:
    """Whether these videos and their marks are small enough to handle in the web process."""
    if sum(video.duration_ms for video in videos) > most_ms:
        return False
    work = Assignment.objects.filter(video__in=videos)
    size = work.aggregate(total=Sum(Length(as_text("marks")), default=0))["total"]
    return size <= SMALL_MARKS_BYTES
