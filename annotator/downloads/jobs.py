"""The jobs that make large files, and that delete those which may no longer be kept."""

from functools import cache
from typing import TYPE_CHECKING

from django.utils import timezone

from annotator.downloads.fingerprint import Fingerprint
from annotator.downloads.models import UNMADE, Download
from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job, Lane, Urgency
from annotator.jobs.queue import JobKind, Unloaded
from annotator.storage import media
from annotator.studies.models import Study, Video

if TYPE_CHECKING:
    from annotator.downloads import file_writing
else:
    file_writing = Unloaded("annotator.downloads.file_writing")


def request_file(download: Download) -> None:
    WRITE.request(download.member.study_id, subject=download.title, download_id=download.pk)


def purge(attempt: Attempt) -> None:
    """Delete the files of downloads that have expired, been withdrawn or been deleted."""
    Download.objects.filter(asked_at__lt=timezone.now() - Download.LIFETIME).delete()
    # List the files first. In the other order, a file stored between the two reads would seem to have no row.
    stored = set(media.keys(Download.FOLDER))
    begun = list(Download.objects.exclude(key="").select_related("member"))
    fingerprint_of = cache(Fingerprint.of)
    kept = {download.key for download in begun if fingerprint_of(download.member.study_id).allows(download)}
    Download.objects.filter(key__in={download.key for download in begun} - kept).update(**UNMADE)
    for key in stored - kept:
        media.delete(key)
    _delete_needless_jobs()


def _delete_needless_jobs() -> None:
    """Delete the jobs whose download is gone, as happens when a member leaves or a backup is restored."""
    jobs = dict(Job.objects.filter(function=WRITE.path).values_list("pk", "arguments"))
    wanted = set(Download.objects.values_list("pk", flat=True))
    Job.objects.filter(pk__in=[pk for pk in jobs if jobs[pk]["download_id"] not in wanted]).delete()


def on_study_changed(study: Study) -> None:
    """Delete outdated files now, instead of waiting for the purge that runs every minute."""
    if Download.objects.filter(member__study=study).exists():
        PURGE.request(None)


def on_private_changed(video: Video) -> None:
    on_study_changed(video.study)


WRITE = JobKind(file_writing.write_file, "Download", Lane.LONG, Urgency.AWAITED)
PURGE = JobKind(purge, "Deleting old downloads", urgency=Urgency.AWAITED)
