"""A worker under Celery: its broker is Redis where that is set, and otherwise this process's memory."""

import os
import socket
import warnings
from collections.abc import Sequence

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from django.conf import settings

from annotator.jobs.worker import Worker


def run_worker(lanes: Sequence[str]) -> None:
    """Work until SIGTERM or Ctrl-C."""
    # Celery warns about root, and suggests an option that Linger lacks.
    warnings.simplefilter("ignore", SecurityWarning)
    worker = Worker(lanes)
    app = Celery("linger", broker=settings.REDIS_URL or "memory://localhost", fixups=[])
    app.conf.update(
        broker_connection_max_retries=None,
        broker_transport_options={} if settings.REDIS_URL else {"polling_interval": 0.05},
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_prefetch_multiplier=0,  # no limit: a message that finds its lane full is dropped at once
    )

    @app.task(name="take")
    def take(job_id: int, lane: str, urgency: int) -> None:
        worker.take(job_id, lane, urgency)

    def publish(job_id: int, lane: str, urgency: int) -> None:
        take.apply_async((job_id, lane, urgency), queue=lane, expires=10)

    signals.worker_shutting_down.connect(lambda **_: worker.stop(), weak=False)
    with worker.running(publish):
        app.Worker(
            hostname=f"{os.getpid()}@{socket.gethostname()}",
            pool="threads",
            concurrency=worker.threads,
            queues=list(lanes),
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()
