"""Jobs that tidy up."""

from datetime import timedelta

from django.core.management import call_command
from django.db.models import Q
from django.utils import timezone

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job, Lane
from annotator.jobs.queue import JobKind, retry
from annotator.storage import media
from annotator.storage.reserve import keep_reserve


def tidy(attempt: Attempt) -> None:
    now = timezone.now()
    routine = Q(lane=Lane.SHORT, finished_at__lt=now - timedelta(hours=1))
    Job.objects.filter(routine | Q(finished_at__lt=now - timedelta(days=30)), state=Job.State.DONE).delete()
    # Retry failed jobs that have no study, as no page lists them and some of them delete private video.
    for job in Job.objects.filter(study_id=None, state=Job.State.FAILED):
        retry(job)
        job.delete()
    call_command("clearsessions")
    keep_reserve()


def delete_files(attempt: Attempt, folder: str) -> None:
    """Delete a folder.

    The job is stored in the transaction that deletes the rows, so a crash cannot leave files behind.
    """
    media.delete_folder(folder)


TIDY = JobKind(tidy, "Tidying up")
DELETE_FILES = JobKind(delete_files, "Deleting files")
