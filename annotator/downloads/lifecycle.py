"""Requesting, listing, fetching and deleting a member's large files, for both the pages and the API."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.utils import timezone

from annotator.downloads.fingerprint import Fingerprint
from annotator.downloads.jobs import PURGE, WRITE, request_file
from annotator.downloads.models import UNMADE, Download
from annotator.downloads.orders import Order
from annotator.jobs.models import Job
from annotator.jobs.worker import stand_in
from annotator.results.api import attachment
from annotator.storage import media
from annotator.studies.locking import lock_study
from annotator.studies.models import Member, Study
from annotator.web.errors import GoneError
from engine.errors import InputError
from engine.formats.input_file import MB
from engine.progress import silent

MOST_KEPT = 20  # downloads of one member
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
    WITHDRAWN = "withdrawn"  # the study has changed since; the page says "Out of date"


@dataclass(frozen=True)
class DownloadStatus:
    """The state of a download. It is never stored, because any change to the study can alter it."""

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


def status_of(member: Member, download_id: int) -> DownloadStatus:
    if not (found := statuses(member, pk=download_id)):
        raise GoneError(GONE)
    return found[0]


def statuses(member: Member, **only: int) -> list[DownloadStatus]:
    """The member's downloads, newest first.

    This also starts any of their jobs that no worker has taken, so that downloads work without a worker.
    """
    ids = list(_downloads_of(member).filter(**only).values_list("pk", flat=True))
    # Read the jobs first. In the other order, a job that ended between the two reads would leave us with
    # neither a job nor a file, and its download would look withdrawn.
    jobs = WRITE.open_jobs("download_id", ids)
    downloads = list(member.downloads.filter(pk__in=ids))
    fingerprint = (
        Fingerprint.of(member.study_id) if any(download.finished_at for download in downloads) else None
    )
    for job in jobs.values():
        stand_in(job)
    return [_status(download, jobs.get(download.pk), fingerprint) for download in downloads]


def _status(download: Download, job: Job | None, fingerprint: Fingerprint | None) -> DownloadStatus:
    if fingerprint and download.finished_at and fingerprint.allows(download):
        return DownloadStatus(
            download, State.FAILED if download.refusal else State.READY, error=download.refusal
        )
    if not job:
        return DownloadStatus(download, State.WITHDRAWN)
    if job.unfinished:
        return DownloadStatus(download, State.UNFINISHED, job)
    return DownloadStatus(
        download, State.FAILED, job, error=job.error or "An owner cancelled this on the Jobs page."
    )


def ask(order: Order, title: str) -> DownloadStatus:
    """Request a file that holds every mark so far. An earlier download of it is reused where possible."""
    member, version = order.member, Fingerprint.of(order.member.study_id).version
    with transaction.atomic():
        lock_study(member.study_id)
        # Reuse a download that has not begun or is up to date. An outdated one can be made again in its
        # place, but only once whoever was waiting for it has had time to fetch it.
        usable = Q(version__in=["", version]) | Q(finished_at__lt=timezone.now() - Download.HANDOVER)
        if not (download := _downloads_of(member).filter(usable, **order._asdict()).first()):
            _make_room(member)
            download = Download.objects.create(**order._asdict(), title=title)
        if not (download.name and download.version == version):
            start(download)
    return status_of(member, download.pk)


@transaction.atomic
def start(download: Download) -> None:
    """Request a job that makes the file anew, unless its job is already waiting or running."""
    lock_study(download.member.study_id)
    if not WRITE.is_unfinished(download_id=download.pk):
        Download.objects.filter(pk=download.pk).update(**UNMADE, asked_at=timezone.now())
        request_file(download)
        PURGE.request(None)  # deletes the earlier file, if there is one


def _make_room(member: Member) -> None:
    """If the member's list is full, delete their oldest download that is not still being made."""
    ids = list(member.downloads.values_list("pk", flat=True))
    if len(ids) >= MOST_KEPT:
        if not (ended := [pk for pk in ids if not WRITE.is_unfinished(download_id=pk)]):
            raise InputError(f"You are waiting for {MOST_KEPT} files already. Ask again when one is ready.")
        discard(ended[-1])


@transaction.atomic
def discard(download_id: int) -> None:
    """Delete a download with its file. Deleting its job also stops the job, if it is running."""
    WRITE.jobs(download_id=download_id).delete()
    Download.objects.filter(pk=download_id).delete()
    PURGE.request(None)


def fulfil(order: Order) -> HttpResponseBase | DownloadStatus:
    """A small file at once. For a large one, what `fetch` gives."""
    file = order.plan()
    if file.is_small:
        return attachment(file.name, file.write(silent), _media_type(file.name))
    return fetch(ask(order, file.title))


def fetch(status: DownloadStatus) -> HttpResponseBase | DownloadStatus:
    """The file, or the status of the job to wait for. A withdrawn file is made again.

    We send the file ourselves, because a signed link to storage would still work after the member is removed.
    """
    download = status.download
    if status.state == State.FAILED:
        raise InputError(status.error)
    if status.state == State.UNFINISHED:
        return status
    if status.state == State.READY:
        with suppress(FileNotFoundError), media.fetched(download.key) as path:
            response = FileResponse(path.open("rb"))  # stays readable after `fetched` deletes its copy
            response.block_size = MB  # each block costs a switch of threads, so make them large
            for header, value in attachment(download.name, b"", _media_type(download.name)).items():
                response[header] = value
            return response
    Order.stored_in(download).plan()  # raises an error if the member may no longer have this file
    start(download)
    return status_of(download.member, download.pk)


def _media_type(name: str) -> str:
    return MEDIA_TYPES[Path(name).suffix]
