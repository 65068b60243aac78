"""The transactions in which results and uploads are stored."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.jobs.attempt import Attempt
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.locking import lock_study
from annotator.studies.videos.files import provisional_folder


@contextmanager
def commit_in_turn(attempt: Attempt, study_id: int) -> Iterator[None]:
    """`attempt.commit` under the study's lock, which comes first, as it does for whoever cancels the job."""
    with transaction.atomic():
        lock_study(study_id)
        with attempt.commit():
            yield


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
