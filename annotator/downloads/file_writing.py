"""The job that makes one large file."""

from uuid import uuid4

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils import timezone
from rest_framework.exceptions import ValidationError

from annotator.downloads.fingerprint import Fingerprint, facts_of, still_hold
from annotator.downloads.jobs import PURGE, request_file
from annotator.downloads.models import UNMADE, Download
from annotator.downloads.orders import Order
from annotator.jobs.attempt import Attempt
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.web.errors import explain
from engine.errors import InputError
from engine.formats.reading import collector_paused


def write_file(attempt: Attempt, download_id: int) -> None:
    """Make and store a download's file. If a fact (see `fingerprint.py`) changes meanwhile, start again."""
    rows = Download.objects.select_related("member__study").filter(pk=download_id)
    if not (download := rows.first()):
        return
    study_id, key = download.member.study_id, f"{Download.FOLDER}/{uuid4().hex}"
    fingerprint = Fingerprint.of(study_id)
    with attempt.commit():
        rows.update(**UNMADE | fingerprint._asdict() | {"key": key})
    # Read the study again, as the file must not be older than its fingerprint.
    if not (download := rows.first()):
        return
    outcome = _store(attempt, download, key) | {"finished_at": timezone.now()}
    facts = facts_of(study_id)  # includes rows added meanwhile, since the file may show them too
    with attempt.commit():
        if not (still_hold(fingerprint.facts, facts) and rows.filter(key=key).update(facts=facts, **outcome)):
            PURGE.request(None)
            if rows.update(**UNMADE):
                request_file(download)


@collector_paused()
def _store(attempt: Attempt, download: Download, key: str) -> dict[str, object]:
    """Write the file, and return the values to set on its `Download`.

    A refusal is stored there instead of failing the job, because every owner is warned about a failed job.
    """
    try:
        file = Order.stored_in(download).plan()
        data = file.write(attempt.progress)
    except (InputError, Http404, PermissionDenied, ValidationError) as error:
        explanation = explain(error)
        assert explanation
        return {"refusal": explanation[1]}
    with scratch_folder() as folder:
        (folder / "file").write_bytes(data)
        media.put(folder / "file", key)
    return {"name": file.name, "size": len(data)}
