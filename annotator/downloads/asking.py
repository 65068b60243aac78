"""Asking for a large file, following it, fetching it and giving it up. Pages and the API share this."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.utils import timezone

from annotator.downloads.basis import Basis
from annotator.downloads.jobs import PURGE, WRITE, request_file
from annotator.downloads.models import UNMADE, Download
from annotator.downloads.orders import Order
from annotator.jobs.models import Job
from annotator.jobs.worker import stand_in
from annotator.results.api import attachment
from annotator.results.files import PlannedFile
from annotator.storage import media
from annotator.studies.locking import lock_study
from annotator.studies.models import Member, Study
from annotator.web.errors import GoneError
from engine.errors import InputError
from engine.formats.input_file import MB
from engine.progress import silent

MOST_KEPT = 20  # for each member
GONE = "This download was cancelled or deleted, or is over a day old. Ask for the file again."
MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".eaf": "application/xml",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".vtt": "text/vtt; charset=utf-8",
    ".zip": "application/zip",
}


class State(StrEnum):
    UNFINISHED = "unfinished"
    READY = "ready"
    FAILED = "failed"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class Status:
    """A download, compared with the study as it is now."""

    download: Download
    state: State
    job: Job | None = None
    error: str = ""


def member_of(request: HttpRequest, study: Study) -> Member:
    return study.members.get(user=request.user.pk)


def _downloads_of(member: Member) -> QuerySet[Download]:
    return member.downloads.filter(asked_at__gte=timezone.now() - Download.LIFETIME)


def download_of(member: Member, download_id: int) -> Download:
    if not (download := _downloads_of(member).filter(pk=download_id).first()):
        raise GoneError(GONE)
    return download


def status_of(member: Member, download_id: int) -> Status:
    if not (found := statuses(member, pk=download_id)):
        raise GoneError(GONE)
    return found[0]


def statuses(member: Member, **only: int) -> list[Status]:
    """The member's downloads, newest first. As they are waiting, start the jobs that no worker has taken."""
    ids = list(_downloads_of(member).filter(**only).values_list("pk", flat=True))
    jobs = WRITE.open_jobs("download_id", ids)  # before the rows, as a job fills its row before it is done
    downloads = list(member.downloads.filter(pk__in=ids))
    basis = Basis.of(member.study_id) if any(download.finished_at for download in downloads) else None
    for job in jobs.values():
        stand_in(job)
    return [_status(download, jobs.get(download.pk), basis) for download in downloads]


def _status(download: Download, job: Job | None, basis: Basis | None) -> Status:
    if basis and download.finished_at and basis.allows(download):
        return Status(download, State.FAILED if download.refusal else State.READY, error=download.refusal)
    if not job:
        return Status(download, State.WITHDRAWN)
    if job.unfinished:
        return Status(download, State.UNFINISHED, job)
    return Status(download, State.FAILED, job, error=job.error or "An owner cancelled its job.")


def ask(order: Order, title: str) -> Status:
    """The download that has, or will have, this file with every mark so far. Asking again gives the same."""
    member, version = order.member, Basis.of(order.member.study_id).version
    with transaction.atomic():
        lock_study(member.study_id)
        # One that was begun before the latest change is left to whoever is waiting for it.
        usable = Q(version__in=["", version]) | Q(finished_at__lt=timezone.now() - Download.HANDOVER)
        if not (download := _downloads_of(member).filter(usable, **order._asdict()).first()):
            _make_room(member)
            download = Download.objects.create(**order._asdict(), title=title)
        if not (download.name and download.version == version):
            start(download)
    return status_of(member, download.pk)


@transaction.atomic
def start(download: Download) -> None:
    """Have the file made afresh, unless its job is already waiting or running."""
    lock_study(download.member.study_id)
    if not WRITE.is_unfinished(download_id=download.pk):
        Download.objects.filter(pk=download.pk).update(**UNMADE, asked_at=timezone.now())
        request_file(download)
        PURGE.request(None)  # for the earlier file, if there is one


def _make_room(member: Member) -> None:
    ids = list(member.downloads.values_list("pk", flat=True))
    if len(ids) >= MOST_KEPT:
        if not (over := [pk for pk in ids if not WRITE.is_unfinished(download_id=pk)]):
            raise InputError(f"You are waiting for {MOST_KEPT} files already. Ask again when one is ready.")
        discard(over[-1])


@transaction.atomic
def discard(download_id: int) -> None:
    """Delete a download with its file. A job that is running ends, as it loses its row."""
    WRITE.jobs(download_id=download_id).delete()
    Download.objects.filter(pk=download_id).delete()
    PURGE.request(None)


def small_file(file: PlannedFile) -> HttpResponseBase:
    return attachment(file.name, file.write(silent), _media_type(file.name))


def fetch(status: Status) -> HttpResponseBase | Status:
    """The file, or the status of the job to wait for. A withdrawn file is made again.

    The web process sends the file itself, as a signed address would outlive a member's removal.
    """
    download = status.download
    if status.state == State.FAILED:
        raise InputError(status.error)
    if status.state == State.UNFINISHED:
        return status
    if status.state == State.READY:
        with suppress(FileNotFoundError), media.fetched(download.key) as path:
            response = FileResponse(path.open("rb"))  # an open file outlasts its folder
            response.block_size = MB  # each block is read in a thread
            for header, value in attachment(download.name, b"", _media_type(download.name)).items():
                response[header] = value
            return response
    Order.stored_in(download).plan()  # refuses what the member may no longer have
    start(download)
    return status_of(download.member, download.pk)


def _media_type(name: str) -> str:
    return MEDIA_TYPES[Path(name).suffix]
