"""Decisions and amounts as a table, for accounting and for paying by hand."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from django.db.models import Count, F, Q, QuerySet

from annotator.crowd.models import Entry, Submission
from annotator.crowd.money import decimal_text
from annotator.work.handout import PAID
from annotator.work.models import Assignment
from engine.formats.safe_csv import table_bytes

IDS = ["participant_id", "submission_id"]
AMOUNTS = ["reward", "bonus", "paid", "reward_owed", "bonus_owed"]
HEADER = [
    "annotator",
    "platform",
    "recruitment",
    "status",
    "decision",
    "reason",
    "clips",
    "currency",
    *AMOUNTS,
]


def decisions_csv(submissions: QuerySet[Submission], with_ids: bool, listed_only: bool = False) -> bytes:
    """One row for each submission. Amounts are what the person gets, without fees."""
    entries = Entry.objects.filter(submission__in=submissions).exclude(state=Entry.State.CANCELLED)
    if listed_only:
        entries = entries.exclude(state=Entry.State.DUE, listed_at=None)
    first = 0 if with_ids else len(IDS)
    return table_bytes([*IDS, *HEADER][first:], (row[first:] for row in _rows(submissions, entries)))


def _rows(submissions: QuerySet[Submission], entries: QuerySet[Entry]) -> Iterator[list[object]]:
    """Read plain values, because creating a model object for each row took most of the time."""
    done = Q(ticket__assignments__state=Assignment.State.SUBMITTED, ticket__assignments__purpose__in=PAID)
    count = Count("ticket__assignments", filter=done) + F("deleted_clips")
    clips = dict(submissions.values_list("pk").annotate(clips=count))
    reasons = dict(entries.filter(kind=Entry.Kind.REJECTION).values_list("submission", "message"))
    cents = _cents(entries)
    rows = submissions.values_list(
        *("pk", "ticket__annotator__identity", "remote_id", "recruitment__currency"),
        *(
            "ticket__annotator__name",
            "recruitment__platform_name",
            "recruitment__title",
            "status",
            "decision",
        ),
    )
    for pk, identity, remote_id, currency, *described in rows:
        amounts = [Decimal(decimal_text(cents[pk, column])) for column in AMOUNTS]
        work = [reasons.get(pk, ""), clips.get(pk, 0)]
        yield [identity.partition(":")[2], remote_id, *described, *work, currency, *amounts]


def _cents(entries: QuerySet[Entry]) -> Counter[tuple[int, str]]:
    """Amounts by submission and column.

    An unclear payment counts as neither paid nor owed, so that nobody pays it twice.
    """
    totals: Counter[tuple[int, str]] = Counter()
    for pk, kind, state, cents in entries.values_list("submission", "kind", "state", "cents"):
        column = "reward" if kind == Entry.Kind.REWARD else "bonus"
        totals[pk, column] += cents
        if state != Entry.State.UNCLEAR:
            totals[pk, "paid" if state == Entry.State.DONE else f"{column}_owed"] += cents
    return totals
