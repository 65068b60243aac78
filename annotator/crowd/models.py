"""Recruitments, what each recruited person handed in, and the ledger.

A platform's id for a person is stored only in `Annotator.identity`, so that it can be erased.
"""

import hashlib
import secrets
from datetime import timedelta
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotator.accounts.models import User
from annotator.crowd.platforms import platform_named
from annotator.crowd.platforms.base import Offer, Participation, Phase, Platform, Status, Terms
from annotator.studies.models import Study
from annotator.web.links import new_token
from annotator.work.models import Annotator, Assignment, Ticket

HOLDING_A_PLACE = (Status.WORKING, Status.SUBMITTED, Status.APPROVED, Status.UNKNOWN)
GONE = (Status.RETURNED, Status.TIMED_OUT)
FINAL = (Status.APPROVED, Status.REJECTED)
STUCK_AFTER_FAILURES = 2


def new_code() -> str:
    return secrets.token_hex(4).upper()


def participant_id(annotator: Annotator) -> str:
    return annotator.identity.partition(":")[2]


def digest_of(participation: Participation) -> str:
    return hashlib.sha256(
        f"{participation.submission_id} {participation.participant_id}".encode()
    ).hexdigest()


class Budget(models.Model):
    """The most that a study may spend, fees included."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="budget")
    currency = models.CharField(max_length=3)
    cap_cents = models.PositiveIntegerField(default=0)


class Recruitment(models.Model):
    """One call for people on one platform. What it pays never changes once it is open."""

    class Request(models.TextChoices):
        DRAFT = "draft", "Saving"
        PUBLISH = "publish", "Opening"
        PAUSE = "pause", "Pausing"
        STOP = "stop", "Stopping"

    study = models.ForeignKey(Study, models.CASCADE, related_name="recruitments")
    platform_name = models.CharField(max_length=30)
    key = models.CharField(max_length=40, unique=True, default=new_token)
    title = models.CharField(max_length=128)
    description = models.TextField()
    settings = models.JSONField(default=dict)
    completion_code = models.CharField(max_length=20, default=new_code)
    entry_url = models.CharField(max_length=500, blank=True)

    clips = models.PositiveSmallIntegerField()  # for each submission
    reading_minutes = models.PositiveSmallIntegerField()
    minutes = models.PositiveIntegerField()  # expected, in all
    currency = models.CharField(max_length=3)
    reward_cents = models.PositiveIntegerField()
    fee_cents = models.PositiveIntegerField(default=0)  # for each place
    balance_cents = models.BigIntegerField(null=True)  # of the account, when the fee was quoted

    places = models.PositiveIntegerField()  # paid places; the budget counts them before they are sent
    places_sent = models.PositiveIntegerField(default=0)
    most_places = models.PositiveIntegerField()  # the limit for places that are added automatically

    remote_id = models.CharField(max_length=128, blank=True)
    phase = models.CharField(max_length=10, default=Phase.DRAFT.value)
    request = models.CharField(max_length=10, choices=Request, blank=True)  # not yet carried out
    # The excluded annotators that the platform has been told of.
    excluded_sent = models.JSONField(default=list)
    launched_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    launched_at = models.DateTimeField(null=True)
    stopped_at = models.DateTimeField(null=True)

    synced_at = models.DateTimeField(null=True)
    trouble = models.TextField(blank=True)  # the error of the last sync, if any
    refusal = models.TextField(blank=True)  # why the last request was refused; kept until the next request

    class Meta:
        ordering = ["-pk"]

    @cached_property
    def platform(self) -> Platform:
        return platform_named(self.platform_name)

    @property
    def terms(self) -> Terms:
        return self.platform.terms

    @property
    def offer(self) -> Offer:
        return Offer(
            key=self.key,
            title=self.title,
            description=self.description,
            entry_url=self.entry_url,
            completion_code=self.completion_code,
            currency=self.currency,
            reward_cents=self.reward_cents,
            fee_cents=self.fee_cents,
            minutes=self.minutes,
            places=self.places,
            most_places=self.most_places,
            settings=self.settings,
            remote_id=self.remote_id,
        )

    @property
    def place_cents(self) -> int:
        return self.reward_cents + self.fee_cents

    @property
    def is_running(self) -> bool:
        return not (self.phase == Phase.DRAFT or self.stopped_at or self.request == self.Request.STOP)

    @property
    def is_busy(self) -> bool:
        return bool(self.request or (self.launched_at and self.places > self.places_sent))

    def identity(self, participant_id: str) -> str:
        return f"{self.platform_name}:{participant_id}"


class Submission(models.Model):
    """One recruited person's stay in one place, as the platform counts and pays it.

    It may cover several assignments. `status` is what the platform reports, and `decision` is what the
    researcher decided.
    """

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="submissions")
    ticket = models.OneToOneField(Ticket, models.RESTRICT, related_name="submission")
    remote_id = models.CharField(max_length=128, blank=True)
    # Recognises an erased person, so that no new row is made for them.
    erased_digest = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=10, default=Status.WORKING.value)
    arrived_at = models.DateTimeField(default=timezone.now)
    # When they finished in Linger, even if the platform does not know.
    finished_at = models.DateTimeField(null=True)
    approves_itself_at = models.DateTimeField(null=True)
    decision = models.CharField(max_length=10, choices=Assignment.Review, default=Assignment.Review.PENDING)
    decided_at = models.DateTimeField(null=True)
    # Work on videos that have since been deleted, for which pay is still due.
    deleted_clips = models.PositiveIntegerField(default=0)
    deleted_active_ms = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["recruitment", "remote_id"])]

    @property
    def key(self) -> str:
        """Its name in the review queue."""
        return f"s{self.pk}"

    @property
    def participation(self) -> Participation:
        return Participation(self.remote_id, participant_id(self.ticket.annotator))

    @property
    def decision_entries(self) -> "models.QuerySet[Entry]":
        """The ledger's entries that carry a decision on it, except the cancelled ones."""
        return self.entries.filter(kind__in=Entry.DECISIONS).exclude(state=Entry.State.CANCELLED)

    @property
    def is_gone(self) -> bool:
        """Whether the person returned their place or ran out of time."""
        return self.status in GONE

    @property
    def can_be_paid(self) -> bool:
        return not self.is_gone or self.recruitment.terms.pays_leavers

    @property
    def platforms_decision(self) -> str | None:
        """The decision that the platform has made final, if any."""
        return self.status if self.recruitment.terms.has_api and self.status in FINAL else None


class Entry(models.Model):
    """A line of the ledger: a payment or a message, written down before it is sent, and never deleted.

    due -> sending -> done
              |-> sent -> done      a bonus that was accepted, and then seen to arrive
              |-> unclear -> done   no answer, but then seen to arrive; else the researcher decides
              |-> failed            refused, so no money moved
    """

    class Kind(models.TextChoices):
        REWARD = "reward"
        SHARE = "share", "Pay for work done"  # in place of a reward that the platform cannot pay
        BONUS = "bonus"
        REJECTION = "rejection"
        RETURN = "return", "Request to return"

    class State(models.TextChoices):
        DUE = "due"
        SENDING = "sending"
        SENT = "sent"
        DONE = "done"
        UNCLEAR = "unclear"
        FAILED = "failed"
        CANCELLED = "cancelled"

    DECISIONS = (Kind.REWARD, Kind.SHARE, Kind.REJECTION)
    BONUSES = (Kind.SHARE, Kind.BONUS)
    IN_FLIGHT = (State.SENDING, State.SENT, State.UNCLEAR)
    TROUBLED = (State.UNCLEAR, State.FAILED)
    CLOSED = (State.DONE, State.CANCELLED)
    NEEDS_A_LOOK = Q(state__in=TROUBLED) | Q(failures__gte=STUCK_AFTER_FAILURES) & ~Q(state__in=CLOSED)

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="entries")
    kind = models.CharField(max_length=10, choices=Kind)
    # Makes a form that is sent twice add one entry.
    key = models.CharField(max_length=40, unique=True, default=new_token)
    cents = models.PositiveIntegerField(default=0)
    fee_cents = models.PositiveIntegerField(default=0)
    ground = models.CharField(max_length=20, blank=True)
    message = models.TextField(blank=True)  # to the person
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    state = models.CharField(max_length=10, choices=State, default=State.DUE, db_index=True)
    note = models.TextField(blank=True)  # to the researcher
    # How many bonuses of this size had arrived before this one was sent.
    alike_before = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)  # tries in a row that got no proper answer
    listed_at = models.DateTimeField(null=True)  # when it was downloaded, to be paid by hand

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["submission", "kind"],
                condition=Q(kind__in=["reward", "share", "rejection"]) & ~Q(state="cancelled"),
                name="one_decision_of_a_kind",
            )
        ]

    @property
    def is_stuck(self) -> bool:
        return self.failures >= STUCK_AFTER_FAILURES and self.state in (self.State.DUE, self.State.SENDING)

    def has_waited(self, span: timedelta) -> bool:
        """Whether it was sent more than `span` ago."""
        return self.sent_at is not None and self.sent_at + span < timezone.now()

    def move(self, state: State, note: str = "", **fields: object) -> bool:
        """Change state, unless someone else has done so since this row was read."""
        changes = {"state": state, "note": note, "failures": 0, **fields}
        if not Entry.objects.filter(pk=self.pk, state=self.state).update(**changes):
            return False
        vars(self).update(changes)
        return True
