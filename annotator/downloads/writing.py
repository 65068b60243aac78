"""The job that makes one large file."""

from uuid import uuid4

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils import timezone
from rest_framework.exceptions import ValidationError

from annotator.downloads.basis import Basis, facts_of, still_hold
from annotator.downloads.jobs import PURGE, request_file
from annotator.downloads.models import UNMADE, Download
from annotator.downloads.orders import Order
from annotator.jobs.attempt import Attempt
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.web.errors import explain
from engine.errors import InputError


def write_file(attempt: Attempt, download_id: int) -> None:
    """If a fact changes while the file is written, the file is thrown away and the job starts again."""
    rows = Download.objects.select_related("member__study").filter(pk=download_id)
    if not (download := rows.first()):
        return
    study_id, key = download.member.study_id, f"{Download.FOLDER}/{uuid4().hex}"
    basis = Basis.of(study_id)
    with attempt.commit():
        rows.update(**UNMADE | basis._asdict() | {"key": key})
    if not (download := rows.first()):  # read again, as nothing in the file may be older than its basis
        return
    outcome = _store(attempt, download, key) | {"finished_at": timezone.now()}
    facts = facts_of(study_id)  # the file may also hold what was added meanwhile
    with attempt.commit():
        if not (still_hold(basis.facts, facts) and rows.filter(key=key).update(facts=facts, **outcome)):
            PURGE.request(None)
            if rows.update(**UNMADE):
                request_file(download)


def _store(attempt: Attempt, download: Download, key: str) -> dict[str, object]:
    """Returns the fields that tell how it went.

    A refusal is only the asker's concern. As a failed job, it would call for every owner's attention.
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
