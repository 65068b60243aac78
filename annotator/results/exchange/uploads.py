"""The files of an import, which wait in the database until it is confirmed or discarded."""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from django.conf import settings
from django.core.files import File

from annotator.results.exchange.models import Import, PendingFile
from engine.formats.input_file import MB, InputFile

MAX_IMPORT_BYTES = 320 * MB
MAX_IMPORT_FILES = settings.DATA_UPLOAD_MAX_NUMBER_FILES
PIECE_BYTES = 4 * MB


def keep_files(batch: Import, files: Sequence[File]) -> None:
    """Store the files a few megabytes per transaction, to save memory and not to block annotators."""
    pieces: list[PendingFile] = []
    for file in files:
        while data := file.read(PIECE_BYTES):
            pieces.append(PendingFile(batch=batch, name=file.name or "", data=data))
            if sum(len(piece.data) for piece in pieces) >= PIECE_BYTES:
                PendingFile.objects.bulk_create(pieces)
                pieces = []
    PendingFile.objects.bulk_create(pieces)


def kept_files(batch: Import) -> Iterator[InputFile]:
    """Yield the stored files one at a time, to save memory."""
    for name, pieces in groupby(list(batch.files.values_list("name", "pk")), itemgetter(0)):
        rows = PendingFile.objects.values_list("data", flat=True)
        yield InputFile(name, b"".join(data for _, pk in pieces for data in rows.filter(pk=pk)))


def as_upload(source: InputFile) -> File:
    return File(io.BytesIO(source.data), source.name)
