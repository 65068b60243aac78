from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from annotator.jobs import queue
from annotator.jobs.attempt import MAX_ATTEMPTS, UNEXPECTED, Attempt, ClaimLostError
from annotator.jobs.models import Job
from annotator.jobs.queue import JobKind
from annotator.jobs.upkeep import tidy
from annotator.jobs.worker import Worker, background_worker
from tests.annotator.jobs import samples
from tests.support.services import wait_for

NOTE, REFUSE, STUMBLE = (JobKind(getattr(samples, name), name) for name in ("note", "refuse", "stumble"))


@pytest.fixture
def note(db, tmp_path):
    return tmp_path / "note"


def states():
    return list(Job.objects.order_by("pk").values_list("state", flat=True))


def test_requests_share_one_pending_row_which_keeps_the_earliest_time(note):
    first = NOTE.request(1, path=str(note), delay_s=60)
    assert NOTE.request(1, path=str(note)).pk == NOTE.request(1, path=str(note), delay_s=90).pk == first.pk
    assert Job.objects.get().due_at <= timezone.now()


def test_a_request_goes_when_its_transaction_does(note):
    with transaction.atomic():
        NOTE.request(1, path=str(note))
        transaction.set_rollback(True)
    assert states() == []


def test_a_job_is_claimed_once_and_the_next_with_its_key_waits_for_it(note):
    first = NOTE.request(1, path=str(note))
    attempt = Attempt.start(first.pk)
    second = NOTE.request(1, path=str(note))
    assert Attempt.start(first.pk) is Attempt.start(second.pk) is None
    attempt.run()
    Attempt.start(second.pk).run()
    assert states() == ["done", "done"]


def test_an_attempt_that_lost_its_claim_cannot_commit(note):
    job = NOTE.request(1, path=str(note))
    attempt = Attempt.start(job.pk)
    queue.cancel(Job.objects.all())
    with pytest.raises(ClaimLostError), attempt.commit():
        note.touch()
    assert (note.exists(), states()) == (False, ["cancelled"])


def test_bad_input_fails_at_once_with_its_message_until_a_retry(db):
    Attempt.start(REFUSE.request(1).pk).run()
    failed = queue.needing_attention(1).get()
    assert (failed.state, failed.error) == ("failed", "walk.mp4 is empty. Copy it again.")
    queue.retry(failed)
    assert queue.needing_attention(1).get().state == "pending"


def test_a_failure_can_be_dismissed(db):
    Attempt.start(REFUSE.request(1).pk).run()
    queue.cancel(REFUSE.jobs())
    assert not queue.needing_attention(1).exists()


def test_an_unexpected_error_is_retried_later_and_only_so_often(db):
    job = STUMBLE.request(1)
    for _ in range(MAX_ATTEMPTS):
        assert states() == ["pending"]
        Attempt.start(job.pk).run()
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", UNEXPECTED)
    assert job.due_at > timezone.now()


def test_a_worker_takes_over_a_job_whose_heartbeat_stopped(transactional_db, note):
    Attempt.start(NOTE.request(1, path=str(note)).pk)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    with background_worker():
        wait_for(NOTE.jobs(path=str(note)).filter(state="done", attempts=2).exists)
    assert note.read_text() == "done"


def test_a_heartbeat_that_comes_just_after_the_search_for_orphans_keeps_the_job(note):
    def beat_after_the_first_query(execute, *query):
        connection.execute_wrappers.clear()
        connection.execute_wrappers.append(beat_now)
        return execute(*query)

    def beat_now(execute, *query):
        connection.execute_wrappers.clear()
        Job.objects.update(heartbeat_at=timezone.now())
        return execute(*query)

    Attempt.start(NOTE.request(1, path=str(note)).pk)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    connection.execute_wrappers.append(beat_after_the_first_query)
    Worker()._requeue_orphans()
    assert states() == ["running"]


def test_a_failed_job_that_no_page_shows_is_tried_again(db):
    for study_id, kind in ((None, REFUSE), (1, STUMBLE)):
        kind.request(study_id)
    Job.objects.update(state="failed")
    tidy(None)
    assert dict(Job.objects.values_list("study_id", "state")) == {None: "pending", 1: "failed"}
