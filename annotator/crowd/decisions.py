"""What a researcher can decide about a submission. Each decision is written to the ledger, and sent later."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.crowd.budget import require_payable, require_spender, within_cap
from annotator.crowd.jobs import request_sync
from annotator.crowd.models import Entry, Submission
from annotator.crowd.platforms.base import Ground, Status
from annotator.crowd.recruiting import require_rights
from annotator.crowd.submissions import set_decision
from annotator.studies.locking import lock_study
from annotator.work.models import Assignment
from engine.errors import InputError

UNDO_S = 30  # a platform cannot undo a decision, and it is easy to press the wrong key
SHARE_MESSAGE = "Pay for your work on our study. Thank you."
SENT = "This decision has been sent, and cannot be taken back."
LISTED = (
    "This is on a list that was downloaded for paying, so it may have been paid. If it was not, "
    "withdraw that list on the recruitment's page first."
)
Kind = Entry.Kind
Review = Assignment.Review
State = Entry.State


def approve(submission: Submission, user: User) -> None:
    with _deciding(submission, user):
        if _is_new(submission, Review.APPROVED):
            if submission.is_gone:
                raise InputError(
                    "This person's place is gone, and the reward with it. Pay for the work done."
                )
            recruitment = submission.recruitment
            require_payable(recruitment.study, recruitment.place_cents)
            add_entry(
                submission, user, Kind.REWARD, cents=recruitment.reward_cents, fee_cents=recruitment.fee_cents
            )
            _decide(submission, Review.APPROVED, Status.APPROVED)


def pay_share(submission: Submission, user: User, cents: int) -> None:
    """Keep the marks of someone who left, and pay for them by a bonus."""
    with within_cap(submission.recruitment.study), _deciding(submission, user):
        if _is_new(submission, Review.APPROVED):
            if not submission.is_gone:
                raise InputError("This person still has their place. Approve them, and they get the reward.")
            if cents:
                add_bonus_entry(submission, user, Kind.SHARE, cents, SHARE_MESSAGE)
            _decide(submission, Review.APPROVED)


def reject(submission: Submission, user: User, ground: Ground, message: str) -> None:
    terms = submission.recruitment.terms
    with _deciding(submission, user):
        if not _is_new(submission, Review.REJECTED):
            return
        if not submission.is_gone:  # else there is nothing on the platform to reject
            if len(message) < terms.shortest_rejection:
                raise InputError(
                    f"{terms.title} wants a reason of {terms.shortest_rejection} characters or more."
                )
            add_entry(submission, user, Kind.REJECTION, ground=ground, message=message)
        _decide(submission, Review.REJECTED, Status.REJECTED, message)


def ask_to_return(submission: Submission, user: User, message: str) -> None:
    """Ask the person to return the submission. It stays in the queue until they do, or it is decided."""
    terms = submission.recruitment.terms
    if not terms.takes_return_requests:
        raise InputError(f"{terms.title} has no way to ask for a return.")
    with _deciding(submission, user):
        asked = submission.entries.filter(kind=Kind.RETURN).exclude(state=State.CANCELLED)
        if _is_new(submission, Review.PENDING) and not asked.exists():
            add_entry(submission, user, Kind.RETURN, message=message)


def give_bonus(submission: Submission, user: User, cents: int, message: str, key: str) -> None:
    with within_cap(submission.recruitment.study):
        if not Entry.objects.filter(key=key).exists():
            submission.refresh_from_db()
            add_bonus_entry(submission, user, Kind.BONUS, cents, message, key=key)


def undo(submission: Submission, user: User) -> None:
    """Put the submission back in the queue. If the platform has decided it meanwhile, adopt that decision."""
    with within_cap(submission.recruitment.study), _deciding(submission, user):
        if obstacle := obstacle_to_undoing(submission):
            raise InputError(obstacle)
        for entry in submission.decision_entries.exclude(state=State.DONE):
            if not entry.move(State.CANCELLED, "Undone."):
                raise InputError(SENT)
        if not submission.recruitment.terms.has_api and not submission.is_gone:
            submission.status = Status.SUBMITTED if submission.finished_at else Status.WORKING
        set_decision(submission, Review(submission.platforms_decision or Review.PENDING))


def obstacle_to_undoing(submission: Submission) -> str:
    entries = list(submission.decision_entries)
    unsent = [entry for entry in entries if entry.state in (State.DUE, State.FAILED)]
    if any(entry.listed_at for entry in unsent):
        return LISTED
    if settled := submission.platforms_decision:
        return "" if unsent or submission.decision != settled else SENT
    return "" if unsent == entries else SENT


def add_entry(submission: Submission, user: User, kind: Kind, **fields: Any) -> None:
    if not submission.participation.participant_id:
        raise InputError("This person's id has been erased, so nothing can be sent to them.")
    due_at = timezone.now() + timedelta(seconds=UNDO_S)
    submission.entries.create(kind=kind, author=user, due_at=due_at, **fields)
    request_sync(submission.recruitment, delay_s=UNDO_S)


def add_bonus_entry(
    submission: Submission, user: User, kind: Kind, cents: int, message: str, **key: str
) -> None:
    recruitment = submission.recruitment
    require_spender(user, recruitment.study)
    if not submission.can_be_paid:
        raise InputError(f"{recruitment.terms.title} cannot pay someone who never handed in their work.")
    fee_cents = recruitment.platform.bonus_fee_cents(recruitment.offer, cents)
    add_entry(submission, user, kind, cents=cents, fee_cents=fee_cents, message=message, **key)


@contextmanager
def _deciding(submission: Submission, user: User) -> Iterator[None]:
    require_rights(user, submission.recruitment)
    with transaction.atomic():
        lock_study(submission.recruitment.study_id)
        submission.refresh_from_db()
        yield


def _is_new(submission: Submission, decision: Review) -> bool:
    """Whether the work is undecided. Repeating its decision gives False, and changing it is refused."""
    if submission.decision not in (Review.PENDING, decision):
        raise InputError(f"This work has already been {submission.decision}.")
    return submission.decision == Review.PENDING


def _decide(submission: Submission, decision: Review, status: Status | None = None, reason: str = "") -> None:
    if status and not submission.recruitment.terms.has_api and not submission.is_gone:
        submission.status = status  # no platform will report the new status, so we set it
    set_decision(submission, decision, reason)
