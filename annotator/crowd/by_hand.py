"""Paying on a site that Linger cannot reach: download a list, pay it there, and close it here.

A recruitment has one open list at a time. Nothing joins a list once it has been downloaded, so closing
it marks as paid exactly the rows of the file.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.crowd.export import decisions_csv
from annotator.crowd.ledger import CHANGED, due_entries
from annotator.crowd.models import Entry, Recruitment
from annotator.crowd.recruiting import require_rights
from annotator.studies.locking import lock_study
from engine.errors import InputError

State = Entry.State


@dataclass(frozen=True)
class PayList:
    """The list that is being paid or, if there is none, the entries that the next download would list."""

    entry_ids: list[int]
    cents: int
    listed_at: datetime | None
    later: int  # entries written since the download


def pay_list(recruitment: Recruitment) -> PayList:
    due = list(due_entries(recruitment).only("cents", "listed_at"))
    rows = [row for row in due if row.listed_at] or due
    listed_at = rows[0].listed_at if rows else None
    return PayList([row.pk for row in rows], sum(row.cents for row in rows), listed_at, len(due) - len(rows))


def download(recruitment: Recruitment, user: User) -> bytes:
    with _paying_by_hand(recruitment, user):
        due = due_entries(recruitment)
        listed = due.exclude(listed_at=None)
        if not listed.exists():
            due.update(listed_at=timezone.now())
        people = recruitment.submissions.filter(pk__in=listed.values("submission")).order_by("pk")
        return decisions_csv(people, with_ids=True, listed_only=True)


def close_list(recruitment: Recruitment, user: User) -> None:
    with _paying_by_hand(recruitment, user):
        listed = due_entries(recruitment).exclude(listed_at=None)
        note = f"Marked as done by {user.email}."
        if not listed.update(state=State.DONE, sent_at=timezone.now(), note=note, listed_at=None):
            raise InputError("Download the list first. Only what is on a download can be marked as paid.")


def withdraw_list(recruitment: Recruitment, user: User) -> None:
    """Cancel a list of which nothing was paid. Its rows will be on the next list."""
    with _paying_by_hand(recruitment, user):
        due_entries(recruitment).update(listed_at=None)


def reopen(entry: Entry, user: User) -> None:
    """Reopen an entry that was marked as done by mistake."""
    with _paying_by_hand(entry.submission.recruitment, user):
        if not entry.submission.participation.participant_id:
            raise InputError("This person's id has been erased, so they cannot be listed for pay again.")
        if entry.state != State.DONE or not entry.move(State.DUE, f"Reopened by {user.email}.", sent_at=None):
            raise InputError(CHANGED)


@contextmanager
def _paying_by_hand(recruitment: Recruitment, user: User) -> Iterator[None]:
    if recruitment.terms.has_api:
        raise InputError(f"Linger sends these to {recruitment.terms.title} itself.")
    require_rights(user, recruitment)
    with transaction.atomic():
        lock_study(recruitment.study_id)
        yield
