"""A prepared query gives what the ORM gives, whatever arguments came first."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.storage.prepared import prepared, prepared_update, save_fields

NOW = timezone.now()


def due(key, before, but_ids):
    return Job.objects.filter(key=key, due_at__lt=before).exclude(pk__in=but_ids).order_by("pk")


def add_jobs():
    return [
        Job.objects.create(key=key, state="done", arguments={"n": n}, due_at=NOW + timedelta(seconds=n))
        for n, key in enumerate(["a", "a", "a", "50% of 'b'"])
    ]


def test_every_call_has_its_own_arguments_and_fresh_rows(db):
    ids, quick = tuple(job.pk for job in add_jobs()), prepared(due)
    sizes = set()
    for key in ("a", "50% of 'b'", "c"):
        for seconds in (0, 1, 9):
            for but_ids in ((), ids[:1], ids[1:2], ids[:2]):
                arguments = key, NOW + timedelta(seconds=seconds), but_ids
                expected = list(due(*arguments).values_list("pk", "arguments", "due_at"))
                assert [(job.pk, job.arguments, job.due_at) for job in quick(*arguments)] == expected
                sizes.add(len(expected))
    assert sizes == {0, 1, 2, 3}


def test_changes_reach_only_their_rows(db):
    first, *_ = add_jobs()
    retry = prepared_update(
        lambda key, more: (Job.objects.filter(key=key), {"attempts": F("attempts") + more})
    )
    assert [retry("a", 2), retry("c", 1), retry("50% of 'b'", 1)] == [3, 0, 1]
    first.arguments, first.started_at, first.title = {"é": [1]}, NOW, "not saved"
    save_fields(first, ["arguments", "started_at"])
    assert list(Job.objects.order_by("pk").values_list("attempts", "arguments", "started_at", "title")) == [
        (2, {"é": [1]}, NOW, ""),
        (2, {"n": 1}, None, ""),
        (2, {"n": 2}, None, ""),
        (1, {"n": 3}, None, ""),
    ]
