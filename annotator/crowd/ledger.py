"""What the researcher can do to ledger entries: settle unclear ones, and cancel others."""

from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.crowd.budget import within_cap
from annotator.crowd.decisions import LISTED, SHARE_MESSAGE, add_bonus_entry, undo
from annotator.crowd.jobs import request_sync
from annotator.crowd.models import Entry, Recruitment
from annotator.crowd.platforms.base import Status
from annotator.crowd.recruiting import require_rights
from annotator.studies.locking import lock_study
from engine.errors import InputError

RESEND_AFTER = timedelta(hours=1)  # platforms pay a bonus some time after they accept it
CHANGED = "This line of the ledger has changed since the page was loaded. Look at it again."
Kind = Entry.Kind
State = Entry.State


def open_entries(recruitment: Recruitment) -> QuerySet[Entry]:
    return Entry.objects.filter(submission__recruitment=recruitment).exclude(state__in=Entry.CLOSED)


def due_entries(recruitment: Recruitment) -> QuerySet[Entry]:
    """The entries that have certainly not been paid."""
    return open_entries(recruitment).filter(state=State.DUE)


def doubt_open_payments() -> None:
    """After a restore, mark waiting payments as unclear: they may have been paid since the backup.

    Rewards on a platform are left alone, because the platform is always asked before one is sent.
    """
    payments = Entry.objects.filter(cents__gt=0).select_related("submission__recruitment")
    paid = payments.filter(kind__in=Entry.BONUSES, state=State.DONE)
    # Bonuses of equal size are told apart by their order.
    ahead = Counter(paid.values_list("submission", "cents"))
    for entry in payments.exclude(state__in=Entry.CLOSED):
        if entry.kind == Kind.REWARD and entry.submission.recruitment.terms.has_api:
            continue
        alike = entry.submission_id, entry.cents
        alike_before = max(ahead[alike], entry.alike_before or 0)
        ahead[alike] = alike_before + 1
        note = "This was open when the backup was made, and may have been paid since."
        entry.move(State.UNCLEAR, note, alike_before=alike_before, sent_at=timezone.now(), listed_at=None)


@transaction.atomic
def send_now(recruitment: Recruitment) -> None:
    lock_study(recruitment.study_id)
    due_entries(recruitment).update(due_at=timezone.now())
    request_sync(recruitment)


def mark_done(entry: Entry, user: User) -> None:
    _resolve(entry, user, Entry.TROUBLED, State.DONE, f"Marked as done by {user.email}.")


@transaction.atomic
def send_again(entry: Entry, user: User) -> None:
    recruitment = entry.submission.recruitment
    lock_study(recruitment.study_id)
    if entry.state == State.UNCLEAR and recruitment.terms.has_api and not entry.has_waited(RESEND_AFTER):
        raise InputError("The payment may still be on its way. Wait an hour from when it was sent.")
    _resolve(entry, user, Entry.TROUBLED, State.DUE, f"Sent again by {user.email}.")
    request_sync(recruitment)


def cancel(entry: Entry, user: User) -> None:
    """Cancel an entry. Cancelling a decision also undoes it, so that the work returns to the queue."""
    if entry.listed_at:
        raise InputError(LISTED)
    if entry.kind in Entry.DECISIONS and entry.state not in Entry.CLOSED:
        undo(entry.submission, user)
    else:
        _resolve(entry, user, (State.DUE, State.FAILED), State.CANCELLED, f"Cancelled by {user.email}.")


def keep_out(entry: Entry, user: User) -> None:
    """Keep marks out of the results although the platform paid for them before our rejection arrived."""
    if entry.kind != Kind.REJECTION or entry.submission.platforms_decision != Status.APPROVED:
        raise InputError(CHANGED)
    _resolve(entry, user, (State.FAILED,), State.CANCELLED, f"Too late. {user.email} kept the marks out.")


def pay_as_bonus(entry: Entry, user: User) -> None:
    submission = entry.submission
    if entry.kind != Kind.REWARD or not submission.is_gone:
        raise InputError("Only the reward of someone whose place is gone can be paid as a bonus.")
    with within_cap(submission.recruitment.study):
        _resolve(entry, user, (State.FAILED,), State.CANCELLED, "Paid as a bonus instead.")
        add_bonus_entry(submission, user, Kind.SHARE, entry.cents, SHARE_MESSAGE)


def _resolve(entry: Entry, user: User, states: tuple[State, ...], to: State, note: str) -> None:
    require_rights(user, entry.submission.recruitment)
    if entry.state not in states or not entry.move(to, note):
        raise InputError(CHANGED)
