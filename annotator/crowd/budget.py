"""Who may spend, how much is spent, and the cap."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum

from annotator.accounts.models import User
from annotator.crowd.models import HOLDING_A_PLACE, Budget, Entry, Recruitment
from annotator.crowd.money import money_text
from annotator.crowd.platforms.base import Status
from annotator.studies.locking import lock_study
from annotator.studies.models import Member, Study
from engine.errors import InputError


@dataclass(frozen=True)
class Spending:
    """All amounts include fees."""

    currency: str
    cap_cents: int
    committed_cents: int  # paid, owed, and set aside for open places
    paid_cents: int
    owed_cents: int
    troubled: int  # ledger entries that the researcher should look at

    @property
    def left_cents(self) -> int:
        return self.cap_cents - self.committed_cents

    @property
    def over_cents(self) -> int:
        """How far spending exceeds the cap. Only changes made on the platform's own site can cause this."""
        return max(0, -self.left_cents)


def spending(study: Study) -> Spending | None:
    """The study's money so far, or None if it has never recruited."""
    budget = Budget.objects.filter(study=study).first()
    if budget is None:
        return None
    cost = F("cents") + F("fee_cents")
    sums = entries_of(study).aggregate(
        paid=Sum(cost, filter=Q(state=Entry.State.DONE), default=0),
        owed=Sum(cost, filter=~Q(state__in=Entry.CLOSED), default=0),
        bonuses=Sum(cost, filter=Q(kind__in=Entry.BONUSES) & ~Q(state=Entry.State.CANCELLED), default=0),
        troubled=Count("pk", filter=Entry.NEEDS_A_LOOK),
    )
    committed = sums["bonuses"] + sum(row.committed_cents for row in places_of(study))
    return Spending(
        budget.currency, budget.cap_cents, committed, sums["paid"], sums["owed"], sums["troubled"]
    )


def entries_of(study: Study) -> QuerySet[Entry]:
    return Entry.objects.filter(submission__recruitment__study=study)


@dataclass(frozen=True)
class RecruitmentPlaces:
    """How a recruitment's places are used."""

    recruitment: Recruitment
    working: int
    held: int  # by people who are paid or may yet be, including those still working
    rejected: int

    @property
    def free(self) -> int:
        recruitment = self.recruitment
        if recruitment.stopped_at or not recruitment.launched_at:
            return 0
        lost = 0 if recruitment.terms.rejection_frees_place else self.rejected
        return max(0, recruitment.places - self.held - lost)

    @property
    def committed_cents(self) -> int:
        return (self.held + self.free) * self.recruitment.place_cents


def places_of(study: Study, **filters: object) -> list[RecruitmentPlaces]:
    rows = study.recruitments.filter(**filters).annotate(
        working=Count("submissions", filter=Q(submissions__status=Status.WORKING)),
        held=Count("submissions", filter=Q(submissions__status__in=HOLDING_A_PLACE)),
        rejected=Count("submissions", filter=Q(submissions__status=Status.REJECTED)),
    )
    return [RecruitmentPlaces(row, row.working, row.held, row.rejected) for row in rows.order_by("-pk")]


def places_in(recruitment: Recruitment) -> RecruitmentPlaces:
    return places_of(recruitment.study, pk=recruitment.pk)[0]


def require_spender(user: User | None, study: Study) -> None:
    if not (user and user.may_spend and study.members.filter(user=user, role=Member.Role.OWNER).exists()):
        raise InputError(
            "Only an owner of the study who is allowed to spend money can do this. "
            "The administrator of this installation allows it, on their account page."
        )


@contextmanager
def within_cap(study: Study) -> Iterator[None]:
    """A transaction that is rolled back if it commits more money and the total ends above the cap."""
    with transaction.atomic():
        lock_study(study.pk)
        before = spending(study)
        yield
        after = spending(study)
        if before and after and after.over_cents > before.over_cents:
            raise _past_cap(after.committed_cents, after.cap_cents, after.currency)


def require_payable(study: Study, cents: int) -> None:
    """Refuse to pay rewards from an overdrawn budget.

    They were set aside with their places, but more may have been spent since.
    """
    budget = Budget.objects.get(study=study)
    written = entries_of(study).exclude(state=Entry.State.CANCELLED)
    total_cents = cents + written.aggregate(cents=Sum(F("cents") + F("fee_cents"), default=0))["cents"]
    if cents and total_cents > budget.cap_cents:
        raise _past_cap(total_cents, budget.cap_cents, budget.currency)


def _past_cap(cents: int, cap_cents: int, currency: str) -> InputError:
    return InputError(
        f"That would commit {money_text(cents, currency)} in all, and the study's budget is "
        f"{money_text(cap_cents, currency)}. Raise the budget first, under “Recruit and pay”."
    )


def set_cap(study: Study, user: User, cap_cents: int) -> None:
    require_spender(user, study)
    with within_cap(study):
        Budget.objects.filter(study=study).update(cap_cents=cap_cents)
