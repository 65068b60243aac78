"""Which job runs next: the most urgent, and among equals that of the study whose turn it is."""

import threading
from collections.abc import Iterable

from django.db.models import F, Max, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from annotator.jobs.models import Job, Urgency


class Slots:
    """The slots in which a worker runs one lane's jobs.

    Beyond the usual number, a job may start if no other of its urgency is running. So hours of
    ingest never keep a person waiting, and a stream of urgent jobs never stops the ingest.
    """

    def __init__(self, usual: int, running: Iterable[int] = ()) -> None:
        self.most = usual + len(Urgency) - 1
        self._usual, self._running = usual, list(running)
        self._lock = threading.Lock()

    def has_room(self, urgency: int) -> bool:
        return len(self._running) < self._usual or urgency not in self._running

    def acquire(self, urgency: int) -> bool:
        with self._lock:
            if has_room := self.has_room(urgency):
                self._running.append(urgency)
            return has_room

    def release(self, urgency: int) -> None:
        with self._lock:
            self._running.remove(urgency)

    def copy(self) -> "Slots":
        return Slots(self._usual, self._running)


def due_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.PENDING, due_at__lte=timezone.now())


def in_turn(lane: str, slots: Slots) -> list[tuple[int, int]]:
    """Fill the free slots, and return the id and urgency of each job that got one."""
    running_keys = Job.objects.filter(state=Job.State.RUNNING).values("key")
    ready = due_jobs().filter(lane=lane, urgency__in=list(filter(slots.has_room, Urgency.values)))
    rank = Window(RowNumber(), partition_by=[F("urgency"), F("study_id")], order_by=["due_at", "pk"])
    heads = ready.exclude(key__in=running_keys).annotate(rank=rank).filter(rank__lte=slots.most)
    jobs = heads.values_list("urgency", "rank", "study_id", "pk")
    served_s = _last_served_s(lane, {study_id for _, _, study_id, _ in jobs})
    order = sorted(
        (urgency, rank, served_s.get((urgency, study_id), 0), pk) for urgency, rank, study_id, pk in jobs
    )
    return [(pk, urgency) for urgency, *_, pk in order if slots.acquire(urgency)]


def _last_served_s(lane: str, study_ids: set[int | None]) -> dict[tuple[int, int | None], float]:
    """When a job last started, by urgency and study. Jobs without a study count as one more study."""
    if len(study_ids) < 2:
        return {}
    theirs = Job.objects.filter(Q(study_id__in=study_ids) | Q(study_id=None), lane=lane)
    rows = theirs.exclude(started_at=None).values_list("urgency", "study_id").annotate(Max("started_at"))
    return {(urgency, study_id): started_at.timestamp() for urgency, study_id, started_at in rows}
