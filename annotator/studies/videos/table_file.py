from django.core.files.uploadedfile import UploadedFile

from annotator.studies.models import Study
from annotator.studies.videos.describing import Described, apply_table
from engine.formats import read_videos
from engine.formats.source import MB, Source

MAX_TABLE_BYTES = 10 * MB


def apply_file(study: Study, file: UploadedFile) -> Described:
    source = Source(file.name or "table", file.read(MAX_TABLE_BYTES + 1))
    source.limit_size(MAX_TABLE_BYTES)
    return apply_table(study, read_videos(source))
