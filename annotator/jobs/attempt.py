"""One try at one job: claiming it, running it, and recording how it ended."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pkgutil import resolve_name
from typing import Any
from uuid import UUID, uuid4

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.storage.space import FULL_DISK, is_full_disk
from engine.errors import InputError

MAX_ATTEMPTS = 5
PROGRESS_PERIOD_S = 0.5
UNEXPECTED = "Linger met an error that it did not expect. The server's log has the details."

logger = logging.getLogger(__name__)


class ClaimLostError(Exception):
    """The job was cancelled, or given to another worker."""


class Attempt:
    """One run of a job. The job's function uses it to report progress and to commit its results."""

    def __init__(self, claim: UUID) -> None:
        self.claim = claim
        self._reported_s = 0.0

    @classmethod
    def start(cls, job_id: int) -> "Attempt | None":
        """Claim a pending job; None if another worker was first, or its key is running."""
        claim, now = uuid4(), timezone.now()
        try:
            with transaction.atomic():
                claimed = Job.objects.filter(pk=job_id, state=Job.State.PENDING).update(
                    state=Job.State.RUNNING,
                    claim=claim,
                    attempts=F("attempts") + 1,
                    progress=0,
                    started_at=now,
                    heartbeat_at=now,
                )
        except IntegrityError:
            return None
        return cls(claim) if claimed else None

    @property
    def row(self) -> QuerySet[Job]:
        """The job, while this attempt holds it."""
        return Job.objects.filter(claim=self.claim)

    def beat(self) -> bool:
        """Show that the job is alive. Returns False if this attempt no longer holds it."""
        return bool(self.row.update(heartbeat_at=timezone.now()))

    def progress(self, share: float) -> None:
        if time.monotonic() - self._reported_s >= PROGRESS_PERIOD_S:
            self._reported_s = time.monotonic()
            self._update(progress=min(1.0, float(share)))

    @contextmanager
    def commit(self) -> Iterator[None]:
        """The transaction in which to store results: it opens only while this attempt holds the job."""
        with transaction.atomic():
            self._update(heartbeat_at=timezone.now())
            yield
            self.beat()  # heartbeats are blocked while a long transaction runs

    def run(self) -> None:
        job = self.row.first()
        if job is None:
            return
        try:
            resolve_name(job.function)(self, **job.arguments)
        except ClaimLostError:
            return
        except InputError as error:
            self._finish(Job.State.FAILED, error=str(error))
        except Exception as error:
            logger.exception("%s failed", job.title)
            self.postpone(FULL_DISK if is_full_disk(error) else UNEXPECTED)
        else:
            self._finish(Job.State.DONE, progress=1, error="")

    def postpone(self, error: str) -> None:
        """Try again after a growing pause, so that a bad job cannot cause a crash loop."""
        job = self.row.first()
        if job is None:
            return
        if job.attempts >= MAX_ATTEMPTS:
            self._finish(Job.State.FAILED, error=error)
        else:
            self._requeue(error=error, due_at=timezone.now() + timedelta(seconds=3 ** (job.attempts - 1)))

    def release(self) -> None:
        """Hand the job back at an orderly shutdown, which does not count against it."""
        self._requeue(attempts=F("attempts") - 1)

    def _requeue(self, **fields: Any) -> None:
        try:
            with transaction.atomic():
                self.row.update(state=Job.State.PENDING, claim=None, progress=0, **fields)
        except IntegrityError:  # a newer request is pending, and will do the same work
            self.row.delete()

    def _finish(self, state: Job.State, **fields: Any) -> None:
        self.row.update(state=state, claim=None, finished_at=timezone.now(), **fields)

    def _update(self, **fields: Any) -> None:
        if not self.row.update(**fields):
            raise ClaimLostError
