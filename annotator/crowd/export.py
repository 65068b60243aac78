"""Decisions and amounts as a table, for the books and for paying by hand."""

from collections.abc import Iterable
from decimal import Decimal

from django.db.models import Count, Prefetch, Q, QuerySet

from annotator.crowd.models import Entry, Submission
from annotator.crowd.money import decimal_text
from annotator.work.handout import PAID
from annotator.work.models import Assignment
from engine.formats.table import table_bytes

HEADER = [
    *["annotator", "platform", "recruitment", "status", "decision", "reason", "clips"],
    *["currency", "reward", "bonus", "paid", "reward_owed", "bonus_owed"],
]


def decisions_csv(
    submissions: QuerySet[Submission], with_ids: bool, last_entry_id: int | None = None
) -> bytes:
    """One row for each submission. Amounts are what the person gets, without fees."""
    entries = Entry.objects.exclude(state=Entry.State.CANCELLED)
    if last_entry_id is not None:
        entries = entries.filter(pk__lte=last_entry_id)
    done = Q(ticket__assignments__state=Assignment.State.SUBMITTED, ticket__assignments__purpose__in=PAID)
    rows = (
        submissions.select_related("recruitment", "ticket__annotator")
        .prefetch_related(Prefetch("entries", entries))
        .annotate(clips=Count("ticket__assignments", filter=done))
    )
    if not with_ids:
        return table_bytes(HEADER, (_row(each, each.clips) for each in rows))
    named = ([each.attempt.participant_id, each.remote_id, *_row(each, each.clips)] for each in rows)
    return table_bytes(["participant_id", "submission_id", *HEADER], named)


def _row(submission: Submission, clips: int) -> list[object]:
    recruitment, entries = submission.recruitment, list(submission.entries.all())
    rewards = [entry for entry in entries if entry.kind == Entry.Kind.REWARD]
    bonuses = [entry for entry in entries if entry.kind in Entry.BONUSES]
    return [
        submission.ticket.annotator.name,
        recruitment.platform_name,
        recruitment.title,
        submission.status,
        submission.decision,
        " ".join(entry.message for entry in entries if entry.kind == Entry.Kind.REJECTION),
        clips,
        recruitment.currency,
        _total(rewards),
        _total(bonuses),
        _total(entry for entry in entries if entry.state == Entry.State.DONE),
        _total(entry for entry in rewards if entry.state != Entry.State.DONE),
        _total(entry for entry in bonuses if entry.state != Entry.State.DONE),
    ]


def _total(entries: Iterable[Entry]) -> Decimal:
    return Decimal(decimal_text(sum(entry.cents for entry in entries)))
