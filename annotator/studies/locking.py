"""The lock that makes changes to a study happen one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from annotator.jobs.attempt import Attempt
from annotator.studies.models import Study


def lock_study(study_id: int) -> None:
    """Wait for the study's other changes, and hold up later ones until the present transaction ends.

    A transaction that changes seats, films, decisions or money calls this first, and reads afterwards.
    With one lock there is no order to get wrong, so none of them can deadlock.
    """
    if connection.features.has_select_for_update:  # SQLite has one writer anyway
        list(Study.objects.select_for_update(no_key=True).filter(pk=study_id).values_list("pk"))


@contextmanager
def commit_in_turn(attempt: Attempt, study_id: int) -> Iterator[None]:
    """`attempt.commit` under the study's lock.

    Cancelling a job also locks the study first, so they cannot deadlock.
    """
    with transaction.atomic():
        lock_study(study_id)
        with attempt.commit():
            yield
