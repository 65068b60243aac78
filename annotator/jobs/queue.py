"""Asking for background work."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Concatenate

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job, Lane, Urgency
from annotator.storage.prepared import prepared


class Unloaded:
    """Stands in for a module of job functions, so that asking for a job loads no video or learning library.

    The type checker and editors follow the real import, and only the worker loads the module:

        if TYPE_CHECKING:
            from annotator.studies.videos import preparing
        else:
            preparing = Unloaded("annotator.studies.videos.preparing")

        PREPARE = JobKind(preparing.prepare, "Preparing")
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Callable[..., None]:
        def stand_in(*arguments: Any, **keywords: Any) -> None:
            raise TypeError(f"{self._module} is not loaded. Request the job, or import the module.")

        stand_in.__module__, stand_in.__name__ = self._module, name
        return stand_in


@dataclass(frozen=True)
class JobKind:
    """A kind of job. It runs as `function(attempt, **arguments)`, and must be safe to run twice."""

    function: Callable[Concatenate[Attempt, ...], None]
    title: str
    lane: Lane = Lane.SHORT
    urgency: Urgency = Urgency.ASKED

    @property
    def path(self) -> str:
        """The function's name as job rows store it. Moving or renaming the function needs a migration."""
        return f"{self.function.__module__}:{self.function.__name__}"

    def key(self, **arguments: Any) -> str:
        return f"{self.path} {json.dumps(arguments, sort_keys=True)}"

    def request(
        self, study_id: int | None, *, subject: str = "", delay_s: float = 0, **arguments: Any
    ) -> Job:
        """Make sure that the job runs after the current transaction commits.

        Repeated requests share one pending row, which takes their earliest time and highest urgency.
        """
        return _request(
            key=self.key(**arguments),
            delay_s=delay_s,
            function=self.path,
            arguments=arguments,
            lane=self.lane,
            urgency=self.urgency,
            title=f"{self.title}: {subject}" if subject else self.title,
            study_id=study_id,
        )

    def jobs(self, **arguments: Any) -> QuerySet[Job]:
        """The jobs with these arguments, newest first."""
        return Job.objects.filter(key=self.key(**arguments)).order_by("-pk")

    def is_unfinished(self, **arguments: Any) -> bool:
        """Whether a job with these arguments is waiting or running."""
        return self.jobs(**arguments).filter(state__in=Job.UNFINISHED).exists()

    def open_jobs(self, argument: str, ids: Iterable[int]) -> dict[int, Job]:
        """For each id, given as this `argument`, its running job or else its newest, unless that is done."""
        jobs = Job.objects.filter(key__in=[self.key(**{argument: each}) for each in ids])
        current = jobs.filter(Q(state=Job.State.RUNNING) | ~_is_superseded()).exclude(state=Job.State.DONE)
        return {job.arguments[argument]: job for job in current.order_by("-pk")}


def _is_superseded() -> Exists:
    return Exists(Job.objects.filter(key=OuterRef("key"), pk__gt=OuterRef("pk")))


def _request(key: str, urgency: int, delay_s: float = 0, **fields: Any) -> Job:
    due_at = timezone.now() + timedelta(seconds=delay_s)
    while True:
        try:
            with transaction.atomic():
                job = next(iter(_pending(key)), None)
                if job is None:
                    return Job.objects.create(key=key, urgency=urgency, due_at=due_at, **fields)
                if due_at < job.due_at or urgency < job.urgency:
                    job.due_at, job.urgency = min(due_at, job.due_at), min(urgency, job.urgency)
                    job.save(update_fields=["due_at", "urgency"])
                return job
        except IntegrityError:
            if not Job.objects.filter(key=key).exists():  # the error was not caused by a concurrent request
                raise


@prepared
def _pending(key: str) -> QuerySet[Job]:
    """The key's pending job, locked so that no worker starts it before the caller's changes are committed."""
    return Job.objects.select_for_update().filter(key=key, state=Job.State.PENDING)


def retry(job: Job) -> Job:
    fields = ("function", "arguments", "lane", "urgency", "title", "study_id")
    return _request(job.key, **{name: getattr(job, name) for name in fields})


def cancel(jobs: QuerySet[Job]) -> None:
    """Cancel jobs.

    A running one can no longer commit, and its process is ended. A failed one is dismissed.
    """
    jobs.filter(state__in=[*Job.UNFINISHED, Job.State.FAILED]).update(
        state=Job.State.CANCELLED, claim=None, finished_at=timezone.now()
    )


def call_off(job: Job) -> bool:
    """Cancel a job at a user's request. Short jobs cannot be cancelled, as they keep results up to date."""
    cancel(Job.objects.filter(pk=job.pk, lane=Lane.LONG))
    return job.lane == Lane.LONG


def needing_attention(study_id: int) -> QuerySet[Job]:
    """A study's unfinished jobs, and its failed ones that have not been run again since."""
    jobs = Job.objects.filter(study_id=study_id, state__in=[*Job.UNFINISHED, Job.State.FAILED])
    return jobs.exclude(_is_superseded(), state=Job.State.FAILED).order_by("-state", "pk")
