"""A worker: one loop that keeps the queue moving, and slots in which jobs run."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from pkgutil import resolve_name
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job, Lane
from annotator.jobs.turns import Slots, due_jobs, in_turn
from annotator.memory import cleared_if_large
from annotator.processes import spawn, wait_while
from annotator.storage.scratch import sweep

SLOTS: dict[str, int] = {Lane.SHORT: 2, Lane.LONG: min(os.cpu_count() or 1, 8)}
POLL_S = 0.2
HEARTBEAT_S = 2
SILENCE_S = 15  # a running job with no heartbeat for this long has lost its worker
PATIENCE_S = 2  # a free worker takes a job well within this time

Publish = Callable[[int, str, int], object]
"""Asks some worker to `take` a job, given its id, lane and urgency. If that is lost, it is sent again."""

logger = logging.getLogger(__name__)
_stand_ins = threading.Semaphore(2)


class Worker:
    def __init__(self, lanes: Iterable[str] = Lane.values) -> None:
        self._slots = {lane: Slots(SLOTS[lane]) for lane in lanes}
        self._attempts: set[Attempt] = set()
        self._wake = threading.Event()
        self._stopping = threading.Event()

    @property
    def threads(self) -> int:
        """The threads needed: one for each slot, and one to turn a job down when its lane is full."""
        return sum(slots.most for slots in self._slots.values()) + 1

    @contextmanager
    def running(self, publish: Publish) -> Iterator[None]:
        loop = threading.Thread(target=self._loop, args=[publish], daemon=True)
        loop.start()
        try:
            yield
        finally:
            self.stop()
            loop.join(timeout=5)

    def stop(self) -> None:
        """Take no more jobs, and hand the long ones back."""
        self._stopping.set()
        self._wake.set()

    def take(self, job_id: int, lane: str, urgency: int) -> None:
        if self._stopping.is_set() or not self._slots[lane].acquire(urgency):
            return
        try:
            with _surviving_errors():
                if attempt := Attempt.start(job_id):
                    self._run(attempt, lane, urgency)
                    self._wake.set()
        finally:
            self._slots[lane].release(urgency)

    def _run(self, attempt: Attempt, lane: str, urgency: int) -> None:
        self._attempts.add(attempt)
        try:
            if lane == Lane.LONG:
                self._run_in_child(attempt, urgency)
            else:
                with cleared_if_large():
                    attempt.run()
        finally:
            self._attempts.remove(attempt)

    def _run_in_child(self, attempt: Attempt, urgency: int) -> None:
        ending = _run_child(attempt, urgency, lambda: not self._stopping.is_set() and attempt.row.exists())
        if self._stopping.is_set():
            attempt.release()
        else:
            attempt.postpone(ending)

    def _loop(self, publish: Publish) -> None:
        chores = {
            self._keep_claims: HEARTBEAT_S,
            self._requeue_orphans: HEARTBEAT_S,
            _add_periodic: 10,
            _show_life: 10,
            sweep: 60,
        }
        next_s = dict.fromkeys(chores, 0.0)
        while not self._stopping.is_set():
            for chore, period_s in chores.items():
                if time.monotonic() >= next_s[chore]:
                    next_s[chore] = time.monotonic() + period_s
                    with _surviving_errors():
                        chore()
            with _surviving_errors():
                self._publish_due(publish)
            self._wake.wait(POLL_S)
            self._wake.clear()

    @property
    def _claims(self) -> list[UUID]:
        return [attempt.claim for attempt in self._attempts.copy()]

    def _keep_claims(self) -> None:
        if claims := self._claims:
            with transaction.atomic():  # a job that is committing must not hold up the others' heartbeats
                free = Job.objects.select_for_update(skip_locked=True).filter(claim__in=claims)
                Job.objects.filter(pk__in=free).update(heartbeat_at=timezone.now())

    def _requeue_orphans(self) -> None:
        """Requeue jobs whose worker has died.

        Skip our own, whose heartbeats can lapse when the computer sleeps.
        """
        _requeue_silent(Job.objects.exclude(claim__in=self._claims))

    def _publish_due(self, publish: Publish) -> None:
        if due_jobs().exists():
            for lane, slots in self._slots.items():
                for job_id, urgency in in_turn(lane, slots.copy()):
                    publish(job_id, lane, urgency)


def stand_in(job: Job) -> None:
    """Start a long job from this process, if no worker has taken it in time.

    Call it again and again while someone waits for the job. It returns at once.
    """
    if job.state == Job.State.RUNNING:
        _requeue_silent(Job.objects.filter(pk=job.pk))
    elif job.state == Job.State.PENDING and (timezone.now() - job.due_at).total_seconds() > PATIENCE_S:
        threading.Thread(target=_run_as_stand_in, args=[job], daemon=True).start()


def _run_as_stand_in(job: Job) -> None:
    if not _stand_ins.acquire(blocking=False):
        return
    try:
        with _surviving_errors():
            if attempt := Attempt.start(job.pk):
                attempt.postpone(_run_child(attempt, job.urgency, attempt.beat))
    finally:
        _stand_ins.release()
        connection.close()


def _run_child(attempt: Attempt, urgency: int, is_wanted: Callable[[], bool]) -> str:
    """Run a job in a process of its own. Returns the error to record if the child has recorded no outcome."""
    with spawn("annotator.jobs.child", str(attempt.claim), str(urgency)) as child:
        wait_while(child, is_wanted)
        child.kill()
    sweep()
    return f"The job's process ended with status {child.returncode}. Is memory short?"


def _requeue_silent(jobs: QuerySet[Job]) -> None:
    silent_since = timezone.now() - timedelta(seconds=SILENCE_S)
    silent = jobs.filter(state=Job.State.RUNNING, heartbeat_at__lt=silent_since)
    for claim in silent.values_list("claim", flat=True):
        with transaction.atomic():  # read again, as a late heartbeat or a commit may have come
            if claim and silent.select_for_update(skip_locked=True).filter(claim=claim).exists():
                Attempt(claim).postpone("The worker stopped while it ran this job.")


def _show_life() -> None:
    """Touch the file whose age a container's health check reads."""
    (settings.DATA_DIR / f"worker-{socket.gethostname()}").touch()


def _add_periodic() -> None:
    for kind, period_s in resolve_name(f"{settings.PIPELINE}:PERIODIC").items():
        if not kind.is_unfinished():
            kind.request(None, delay_s=period_s)


@contextmanager
def _surviving_errors() -> Iterator[None]:
    """Log an error and carry on.

    The database or the broker may be restarting, and no job is lost meanwhile.
    """
    try:
        yield
    except Exception as error:
        logger.warning("The worker will try again after %s: %s", type(error).__name__, error)
        connection.close()
        time.sleep(1)


@contextmanager
def background_worker() -> Iterator[None]:
    """Run jobs beside the block, with no broker: for commands that need no server."""
    worker = Worker()
    with (
        ThreadPoolExecutor(worker.threads) as pool,
        worker.running(lambda *job: pool.submit(worker.take, *job)),
    ):
        yield
