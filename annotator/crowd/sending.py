"""Sending what the ledger holds, and finding out what became of it.

Nobody is paid twice, because a decision is sent only after asking the platform how things stand, and a
bonus leaves `due` before it is sent and returns there only if it cannot have been paid.
"""

from collections import Counter
from datetime import timedelta

from django.utils import timezone

from annotator.crowd.ledger import open_entries
from annotator.crowd.models import Entry, Recruitment, Submission
from annotator.crowd.platforms.base import Ground, RefusedError, Status, UnavailableError, UnclearError
from annotator.crowd.submissions import record

OVERDUE_AFTER = timedelta(days=1)
Kind = Entry.Kind
State = Entry.State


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
    arrived = Counter(recruitment.platform.bonuses_cents(submission.attempt))
    alike = arrived[entry.cents]
    if entry.alike_before is None and _may_repeat(entry, arrived):
        note = f"{recruitment.terms.title} shows a bonus to this person that the ledger lacks. Was it this?"
        entry.move(State.FAILED, note, alike_before=alike)
    elif entry.alike_before is not None and alike > entry.alike_before:
        entry.move(State.DONE, "The first try arrived after all, so no second was sent.")
    else:
        _pay_bonus(recruitment, entry, alike)


def _may_repeat(entry: Entry, arrived: Counter[int]) -> bool:
    """Whether it may have been paid already: on the platform's site, or after a backup that was restored."""
    paid = entry.submission.entries.filter(kind__in=Entry.BONUSES, state=State.DONE)
    unknown = arrived - Counter(paid.values_list("cents", flat=True))
    return bool(unknown) if entry.kind == Kind.SHARE else entry.cents in unknown


def _pay_bonus(recruitment: Recruitment, entry: Entry, alike: int) -> None:
    before_first_try = entry.alike_before
    if not entry.move(State.SENDING, alike_before=alike, sent_at=timezone.now()):
        return
    attempt = entry.submission.attempt
    try:
        recruitment.platform.send_bonus(recruitment.offer, attempt, entry.cents, entry.message, entry.key)
    except UnavailableError:
        entry.move(State.DUE, alike_before=before_first_try)
        raise
    except RefusedError as error:
        entry.move(State.FAILED, str(error), alike_before=before_first_try)
        return
    except UnclearError as error:
        entry.move(State.UNCLEAR, str(error))
    else:
        entry.move(State.SENT)
    _reconcile(recruitment, entry)


def _reconcile(recruitment: Recruitment, entry: Entry) -> None:
    try:
        alike = recruitment.platform.bonuses_cents(entry.submission.attempt).count(entry.cents)
    except RefusedError as error:  # says nothing of the payment itself
        entry.move(State.UNCLEAR, str(error))
        return
    if alike > (entry.alike_before or 0):
        entry.move(State.DONE)
    elif entry.state == State.SENDING:
        entry.move(State.UNCLEAR, "Linger was stopped while it sent this.")
    elif entry.state == State.SENT and entry.has_waited(OVERDUE_AFTER):
        entry.move(State.UNCLEAR, f"{recruitment.terms.title} accepted this, but does not show it as paid.")


def _look_up(recruitment: Recruitment, submission: Submission) -> bool:
    report = recruitment.platform.report(recruitment.offer, submission.attempt)
    if report:
        record(submission, report)
    return report is not None
