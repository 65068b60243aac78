"""Sending what the ledger holds, finding out what became of it, and the researcher's say when it is in doubt.

Nobody is paid twice, because a decision is sent only after asking the platform how things stand, and a
bonus leaves `due` before it is sent and returns there only if it cannot have been paid.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.crowd.budget import within_cap
from annotator.crowd.decisions import SHARE_MESSAGE, undo, write_bonus
from annotator.crowd.jobs import request_sync
from annotator.crowd.models import Entry, Recruitment, Submission
from annotator.crowd.platforms.base import Ground, RefusedError, Status, UnavailableError, UnclearError
from annotator.crowd.recruiting import require_rights
from annotator.crowd.submissions import record
from engine.errors import InputError

RESEND_AFTER = timedelta(hours=1)  # platforms pay a bonus some time after they accept it
OVERDUE_AFTER = timedelta(days=1)
Kind = Entry.Kind
State = Entry.State


def open_entries(recruitment: Recruitment) -> QuerySet[Entry]:
    return Entry.objects.filter(submission__recruitment=recruitment).exclude(state__in=Entry.CLOSED)


def send_entries(recruitment: Recruitment) -> None:
    """If the platform is unavailable, the rest wait for the next run."""
    if not recruitment.terms.has_api:
        return
    entries = open_entries(recruitment).select_related("submission__ticket__annotator")
    for entry in entries.filter(kind__in=Entry.BONUSES, state__in=Entry.IN_FLIGHT):
        _reconcile(recruitment, entry)
    due = entries.filter(state__in=[State.DUE, State.SENDING], due_at__lte=timezone.now())
    for entry in due.exclude(kind__in=Entry.BONUSES, state=State.SENDING):
        try:
            (_send_bonus if entry.kind in Entry.BONUSES else _send_decision)(recruitment, entry)
        except RefusedError as error:
            entry.move(State.FAILED, str(error))


def _send_decision(recruitment: Recruitment, entry: Entry) -> None:
    platform, submission = recruitment.platform, entry.submission
    is_known = _look_up(recruitment, submission)
    entry.refresh_from_db(fields=["state"])
    if entry.state in Entry.CLOSED:
        return
    if submission.status == Status.WORKING and entry.kind != Kind.RETURN:
        entry.move(State.DUE, f"Waits until {recruitment.terms.title} has the submission.")
        return
    if submission.is_gone and entry.kind != Kind.REWARD:
        entry.move(State.CANCELLED, "Not needed: they had left by then.")
        return
    if not is_known or submission.status not in (Status.SUBMITTED, Status.WORKING, Status.UNKNOWN):
        raise RefusedError(f"{recruitment.terms.title} has this submission as {submission.status}.")
    if not entry.move(State.SENDING, sent_at=timezone.now()):
        return
    if entry.kind == Kind.RETURN:
        platform.ask_to_return(submission.attempt, entry.message)
        entry.move(State.DONE)
        return
    if entry.kind == Kind.REWARD:
        platform.approve(submission.attempt)
    else:
        platform.reject(submission.attempt, Ground(entry.ground), entry.message)
    _look_up(recruitment, submission)  # only the platform's own record closes the entry


def _send_bonus(recruitment: Recruitment, entry: Entry) -> None:
    submission = entry.submission
    if submission.entries.filter(kind__in=Entry.BONUSES, state__in=Entry.IN_FLIGHT).exists():
        entry.move(State.DUE, "Waits for an earlier bonus to this person.")  # or the two look alike
        return
    if entry.kind == Kind.SHARE and _look_up(recruitment, submission) and not submission.is_gone:
        raise RefusedError(f"This submission is now {submission.status}. Undo this, so as not to pay twice.")
    alike = _alike(recruitment, entry)
    if entry.alike_before is not None and alike > entry.alike_before:
        entry.move(State.DONE, "The first try arrived after all, so no second was sent.")
        return
    if not entry.move(State.SENDING, alike_before=alike, sent_at=timezone.now()):
        return
    try:
        recruitment.platform.send_bonus(
            recruitment.offer, submission.attempt, entry.cents, entry.message, entry.key
        )
    except UnavailableError:
        entry.move(State.DUE, alike_before=None)
        raise
    except UnclearError as error:
        entry.move(State.UNCLEAR, str(error))
    else:
        entry.move(State.SENT)
    _reconcile(recruitment, entry)


def _reconcile(recruitment: Recruitment, entry: Entry) -> None:
    try:
        has_arrived = _alike(recruitment, entry) > (entry.alike_before or 0)
    except RefusedError as error:  # says nothing of the payment itself
        entry.move(State.UNCLEAR, str(error))
        return
    if has_arrived:
        entry.move(State.DONE)
    elif entry.state == State.SENDING:
        entry.move(State.UNCLEAR, "Linger was stopped while it sent this.")
    elif entry.state == State.SENT and _has_waited(entry, OVERDUE_AFTER):
        entry.move(State.UNCLEAR, f"{recruitment.terms.title} accepted this, but does not show it as paid.")


def _alike(recruitment: Recruitment, entry: Entry) -> int:
    return recruitment.platform.bonuses_cents(entry.submission.attempt).count(entry.cents)


def _look_up(recruitment: Recruitment, submission: Submission) -> bool:
    report = recruitment.platform.report(recruitment.offer, submission.attempt)
    if report:
        record(submission, report)
    return report is not None


def _has_waited(entry: Entry, span: timedelta) -> bool:
    return entry.sent_at is not None and entry.sent_at + span < timezone.now()


def send_now(recruitment: Recruitment) -> None:
    with transaction.atomic():
        open_entries(recruitment).filter(state=State.DUE).update(due_at=timezone.now())
        request_sync(recruitment)


def mark_done_by_hand(recruitment: Recruitment, user: User, last_entry_id: int) -> None:
    """Only as far as the researcher has seen: entries written since then are still owed."""
    if recruitment.terms.has_api:
        raise InputError(f"Linger sends these to {recruitment.terms.title} itself.")
    require_rights(user, recruitment)
    seen = open_entries(recruitment).filter(pk__lte=last_entry_id)
    seen.update(state=State.DONE, sent_at=timezone.now(), note=f"Marked as done by {user.email}.")


def mark_done(entry: Entry, user: User) -> None:
    _resolve(entry, user, Entry.TROUBLED, State.DONE, f"Marked as done by {user.email}.")


@transaction.atomic
def send_again(entry: Entry, user: User) -> None:
    if entry.state == State.UNCLEAR and not _has_waited(entry, RESEND_AFTER):
        raise InputError("The payment may still be on its way. Wait an hour from when it was sent.")
    alike_before = entry.alike_before if entry.state == State.UNCLEAR else None
    _resolve(
        entry, user, Entry.TROUBLED, State.DUE, f"Sent again by {user.email}.", alike_before=alike_before
    )
    request_sync(entry.submission.recruitment)


def cancel(entry: Entry, user: User) -> None:
    """Calling off a decision returns its work to the queue, so that it is not left unpaid unnoticed."""
    is_overruled = entry.submission.entries.filter(kind__in=Entry.DECISIONS, state=State.DONE).exists()
    if entry.kind in Entry.DECISIONS and entry.state != State.CANCELLED and not is_overruled:
        undo(entry.submission, user)
    else:
        _resolve(entry, user, (State.DUE, State.FAILED), State.CANCELLED, f"Cancelled by {user.email}.")


def pay_as_bonus(entry: Entry, user: User) -> None:
    submission = entry.submission
    if entry.kind != Kind.REWARD or not submission.is_gone:
        raise InputError("Only the reward of someone whose place is gone can be paid as a bonus.")
    with within_cap(submission.recruitment.study):
        _resolve(entry, user, (State.FAILED,), State.CANCELLED, "Paid as a bonus instead.")
        write_bonus(submission, user, Kind.SHARE, entry.cents, SHARE_MESSAGE)


def _resolve(
    entry: Entry, user: User, states: tuple[State, ...], to: State, note: str, **fields: object
) -> None:
    require_rights(user, entry.submission.recruitment)
    if entry.state not in states or not entry.move(to, note, **fields):
        raise InputError("This entry has changed since the page was loaded. Look at it again.")
