"""Keeping a file that was sent with a form."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.videos.files import provisional_folder


@contextmanager
def stored_upload(upload: UploadedFile, parent: str) -> Iterator[str]:
    """The file's key, and a transaction in which to record it. The file stays only if that commits."""
    with scratch_folder() as scratch, provisional_folder(parent) as (folder, keep):
        with (scratch / "uploaded").open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        media.put(scratch / "uploaded", f"{folder}/uploaded")
        with transaction.atomic():
            keep()
            yield f"{folder}/uploaded"
