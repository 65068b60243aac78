from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job, Lane, Urgency
from annotator.jobs.queue import JobKind, retry
from annotator.jobs.turns import Slots, in_turn
from tests.annotator.jobs import samples

pytestmark = pytest.mark.django_db
AWAITED, ASKED, BULK = (JobKind(samples.note, each.label, Lane.LONG, each) for each in Urgency)


def queued(kind, study_id, count=1):
    for number in range(count):
        kind.request(study_id, subject=str(study_id), name=f"{kind.title} {study_id} {number}")


def started(slots):
    """The titles of the jobs that a worker with these slots starts now."""
    return [Attempt.start(job_id).row.get().title for job_id, _ in in_turn(Lane.LONG, slots)]


def test_studies_take_turns_however_much_one_has_queued():
    queued(BULK, 1, 30)
    queued(BULK, 2, 2)
    queued(BULK, 3)
    order = [title[-1] for _ in range(7) for title in started(Slots(1))]
    assert "".join(order) == "1231211"


def test_what_a_person_waits_for_starts_though_ingest_fills_every_slot():
    slots = Slots(2)
    queued(BULK, 1, 30)
    assert started(slots) == ["Bulk: 1", "Bulk: 1"]
    queued(ASKED, 1, 2)
    queued(AWAITED, 1, 2)
    assert started(slots) == ["Awaited: 1", "Asked: 1"]
    assert started(slots) == []


def test_urgent_jobs_go_first_and_still_leave_the_rest_a_slot():
    queued(BULK, 1, 5)
    queued(AWAITED, 2, 5)
    assert started(Slots(2)) == ["Awaited: 2", "Awaited: 2", "Bulk: 1"]


def test_a_shared_row_is_as_urgent_as_any_request_and_a_retry_keeps_that():
    for kind in (BULK, AWAITED, ASKED):
        kind.request(1)
    Job.objects.update(state="failed")
    assert retry(Job.objects.get()).urgency == Urgency.AWAITED


def test_health_tells_of_long_jobs_that_wait(client):
    queued(BULK, 1, 3)
    Job.objects.update(due_at=timezone.now() - timedelta(hours=1))
    BULK.request(1, delay_s=60)
    health = client.get("/healthz").json()
    assert health["job_wait_s"] == health["waiting"]["long"]["wait_s"] >= 3600
    assert health["waiting"]["long"]["jobs"] == 3
