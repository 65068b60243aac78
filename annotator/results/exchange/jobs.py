"""The background work of a large import."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from annotator.jobs.models import Job, Lane, Urgency
from annotator.jobs.queue import JobKind, Unloaded

if TYPE_CHECKING:
    from annotator.results.exchange import imports
else:
    imports = Unloaded("annotator.results.exchange.imports")

READ = JobKind(imports.read_job, "Reading an import", Lane.LONG, Urgency.AWAITED)
STORE = JobKind(imports.store_job, "Importing", Lane.LONG, Urgency.AWAITED)


def jobs_of(import_ids: Iterable[int]) -> QuerySet[Job]:
    keys = [kind.key(import_id=import_id) for import_id in import_ids for kind in (READ, STORE)]
    return Job.objects.filter(key__in=keys).order_by("pk")


def open_jobs(import_ids: Iterable[int]) -> dict[int, Job]:
    """By import, its last job, unless that is done."""
    last = {job.arguments["import_id"]: job for job in jobs_of(import_ids)}
    return {import_id: job for import_id, job in last.items() if job.state != Job.State.DONE}
