from django.db import models
from django.db.models import Q
from django.utils import timezone


class Lane(models.TextChoices):
    """Short jobs run in the worker's threads. Long ones run in child processes, and never delay them."""

    SHORT = "short"
    LONG = "long"


class Urgency(models.IntegerChoices):
    """Within a lane, the lower goes first."""

    AWAITED = 0  # someone is looking at the page until it is done
    ASKED = 1  # someone will come back for it
    BULK = 2  # there may be thousands, as when there is one for each new video


class Job(models.Model):
    """One piece of background work.

    pending -> running -> done
       ^---------+        a crash or an unexpected error, until the attempts are used up
                 +-> failed
    pending, running or failed -> cancelled
    """

    class State(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.PENDING, State.RUNNING)

    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    key = models.CharField(max_length=500, db_index=True)
    lane = models.CharField(max_length=10, choices=Lane)
    urgency = models.PositiveSmallIntegerField(choices=Urgency, default=Urgency.ASKED)
    title = models.TextField()
    study_id = models.BigIntegerField(null=True, db_index=True)  # no foreign key: studies are a layer above

    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True, db_index=True)

    due_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "lane", "due_at"])]
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=Q(state=state), name=f"one_{state}_job_per_key")
            for state in ("pending", "running")
        ]

    @property
    def unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def seconds_left(self) -> int | None:
        """An estimate from the pace so far, once there is a pace."""
        if self.state != self.State.RUNNING or not self.started_at or self.progress < 0.02:
            return None
        elapsed_s = (timezone.now() - self.started_at).total_seconds()
        return round(elapsed_s * (1 - self.progress) / self.progress)
