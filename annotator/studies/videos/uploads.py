"""Uploads that survive a dropped connection, a reload, and a change of web process."""

import secrets
import shutil
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from annotator.jobs.attempt import Attempt
from annotator.jobs.upkeep import DELETE_FILES
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Study, Upload
from annotator.studies.videos.jobs import JOIN_UPLOAD
from annotator.studies.videos.library import add_video, suffix_of, tidy_name
from engine.errors import InputError
from engine.progress import Progress

PIECE_PATH = "/uploads/{token}"
MAX_BYTES = 500 * 10**9
MIN_PIECE_BYTES = 2**20  # the last piece may be smaller
MAX_OPEN = 2000
LIFETIME = timedelta(days=7)


@transaction.atomic
def begin(study: Study, name: str, size: int, fingerprint: str = "") -> Upload:
    """A new upload or, if a fingerprint shows that this file was begun before, the unfinished one."""
    name = tidy_name(name)
    if not size:
        raise InputError(f"{name} is empty (0 bytes). Copy it from the camera again.")
    if size > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES // 10**9} GB. Split it.")
    unfinished = study.uploads.filter(video=None, refusal="")
    if fingerprint and (earlier := unfinished.filter(name=name, size=size, fingerprint=fingerprint).first()):
        check_again(earlier)
        return earlier
    if unfinished.count() >= MAX_OPEN:
        raise InputError(f"The study has {MAX_OPEN:,} unfinished uploads. Finish or remove some first.")
    return study.uploads.create(name=name, size=size, fingerprint=fingerprint)


def check_again(upload: Upload) -> None:
    """Request the upload's check again, after it failed or was cancelled."""
    if upload.complete:
        JOIN_UPLOAD.request(upload.study_id, subject=upload.name, upload_id=upload.pk)


def add_piece(upload: Upload, piece: Path) -> Upload | None:
    """Append a piece, unless another request has added one since `upload` was read.

    Returns the upload as it is now, or None if it has been removed.
    """
    name, received = secrets.token_hex(6), upload.received + piece.stat().st_size
    media.put(piece, f"{upload.folder}/{name}")
    row = Upload.objects.filter(pk=upload.pk)
    with transaction.atomic():
        added = row.filter(received=upload.received).update(
            received=received, pieces=[*upload.pieces, name], touched_at=timezone.now()
        )
        if added and received == upload.size:
            JOIN_UPLOAD.request(upload.study_id, subject=upload.name, upload_id=upload.pk)
    if not added:
        media.delete(f"{upload.folder}/{name}")
    return row.first()


def join(attempt: Attempt, upload_id: int) -> None:
    upload = Upload.objects.filter(pk=upload_id, video=None, refusal="").select_related("study").first()
    if upload is None:
        return
    with scratch_folder() as scratch:
        whole = _joined(upload, scratch / f"upload{suffix_of(upload.name)}", attempt.progress)
        try:
            upload.video, is_new = add_video(upload.study, whole, upload.name, move=True)
            upload.refusal = (
                "" if is_new else f"This is the same video as {upload.video.name}. Nothing was added."
            )
        except InputError as error:
            upload.refusal = str(error)
    with attempt.commit():
        upload.save(update_fields=["video", "refusal", "touched_at"])
        DELETE_FILES.request(None, folder=upload.folder)


def _joined(upload: Upload, path: Path, progress: Progress) -> Path:
    with path.open("wb") as whole:
        for name in upload.pieces:
            with media.fetched(f"{upload.folder}/{name}") as piece, piece.open("rb") as file:
                shutil.copyfileobj(file, whole, 2**20)
            progress(0.6 * whole.tell() / upload.size)  # the rest is hashing and storing
    return path


@transaction.atomic
def remove(upload: Upload) -> None:
    JOIN_UPLOAD.jobs(upload_id=upload.pk).delete()
    DELETE_FILES.request(None, folder=upload.folder)
    upload.delete()


def expire(attempt: Attempt) -> None:
    """Forgets uploads that ended or were left a week ago. One that has fully arrived waits for its job."""
    for upload in Upload.objects.filter(touched_at__lt=timezone.now() - LIFETIME):
        if upload.video_id or upload.refusal or not upload.complete:
            remove(upload)
