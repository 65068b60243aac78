"""What Linger asks of a platform, and the plain values that pass between them."""

import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, Protocol

from engine.errors import InputError

MAX_ID_LENGTH = 128
TIMEOUT_S = 15


class PlatformError(InputError):
    """A call to a platform did not succeed. The subclass says what may be done about it."""


class RefusedError(PlatformError):
    """The platform said no, and nothing happened."""


class UnavailableError(PlatformError):
    """There was no proper answer, and asking again later does no harm."""


class UnclearError(PlatformError):
    """There was no proper answer, and money may have moved. Check with the platform before asking again."""


class Phase(StrEnum):
    DRAFT = "draft"
    SCHEDULED = "scheduled"  # on the platform's own site, to open later
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Status(StrEnum):
    """Where one person's submission stands on the platform."""

    WORKING = "working"
    SUBMITTED = "submitted"
    APPROVED = "approved"
    REJECTED = "rejected"
    RETURNED = "returned"
    TIMED_OUT = "timed out"
    UNKNOWN = "unknown"


class Ground(StrEnum):
    """Why work may be rejected. Disagreeing with other people is left out on purpose."""

    NO_WORK = "no work"
    TOO_FAST = "too fast"
    FAILED_CHECK = "failed check"
    LOW_EFFORT = "low effort"


@dataclass(frozen=True)
class Setting:
    """One of a platform's own fields on the recruiting form."""

    name: str
    label: str
    help: str = ""
    kind: Literal["text", "number", "url"] = "text"
    default: str | int = ""
    required: bool = False
    most: int = 500  # the largest number, or the longest text


@dataclass(frozen=True)
class Terms:
    """The facts about a platform that the rest of Linger needs to know."""

    title: str
    summary: str
    settings: tuple[Setting, ...]
    variables: tuple[str, ...] = ()  # the environment variables that are needed to reach it
    warning: str = ""
    currencies: tuple[str, ...] = ("USD", "GBP", "EUR")
    has_api: bool = True  # if not, Linger keeps the places and the researcher pays by hand
    keeps_drafts: bool = False
    confirms_arrivals: bool = False
    takes_return_requests: bool = False
    rejection_frees_place: bool = True
    pays_leavers: bool = True  # whether a bonus can reach someone whose place is gone
    large_from_places: int = 0  # an offer that starts with fewer places than this can never reach it
    shortest_rejection: int = 1  # in characters
    minimum_reward_cents: int = 0
    minimum_hourly_cents: Mapping[str, int] = field(default_factory=dict)  # by currency

    @property
    def missing_variables(self) -> list[str]:
        return [name for name in self.variables if not os.environ.get(name, "").strip()]

    def require_growth(self, places: int, to_places: int) -> None:
        if places < self.large_from_places <= to_places:
            raise RefusedError(
                f"On {self.title}, a recruitment that starts with under {self.large_from_places} places can "
                f"grow to {self.large_from_places - 1} at most. For more, make one that starts with more."
            )


@dataclass(frozen=True)
class Offer:
    """One call for people: a study on Prolific, a HIT on MTurk."""

    key: str  # our id, by which the offer can be found on the platform after a lost response
    title: str
    description: str
    entry_url: str
    completion_code: str
    currency: str
    reward_cents: int
    minutes: int
    places: int
    most_places: int
    settings: Mapping[str, Any]
    fee_cents: int = 0  # for one place
    excluded: tuple[str, ...] = ()
    remote_id: str = ""

    @property
    def allowed_minutes(self) -> int:
        """Twice the least that Prolific allows, so that a slow connection costs nobody their pay."""
        return 2 * math.ceil(2 + 2 * self.minutes + 2 * math.sqrt(self.minutes))


@dataclass(frozen=True)
class Quote:
    fee_cents: int  # for one place, with tax
    balance_cents: int | None = None


@dataclass(frozen=True)
class OfferState:
    phase: Phase
    places: int


@dataclass(frozen=True)
class Participation:
    """One person in one place.

    It takes both ids, as MTurk gives a leaver's submission id to the next worker.
    """

    submission_id: str  # empty where a platform has none
    participant_id: str


@dataclass(frozen=True)
class Report:
    participation: Participation
    status: Status
    approves_itself_at: datetime | None = None


@dataclass(frozen=True)
class Farewell:
    """How someone who has finished gets back: by a code, by a link, or by posting `fields` to `url`."""

    code: str = ""
    url: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)


class Platform(Protocol):
    """A crowd platform. Every call except `send_bonus` is safe to repeat after a lost response."""

    terms: Terms

    def quote(self, offer: Offer) -> Quote:
        """Refuses an offer that the platform would not take."""

    def bonus_fee_cents(self, offer: Offer, bonus_cents: int) -> int: ...

    def draft(self, offer: Offer) -> str:
        """Prepares the offer without spending. Gives its remote id, if it has one by now."""

    def drafted_fee_cents(self, offer: Offer) -> int:
        """The fee for one place if the draft were published now, which may not be what was quoted."""

    def find(self, offer: Offer) -> str:
        """The remote id of an offer that a `publish` with a lost response may have opened, or else ""."""

    def publish(self, offer: Offer) -> str:
        """Opens the offer, for the first time or again. Gives its remote id."""

    def pause(self, offer: Offer) -> None:
        """Lets nobody new in. Those at work can finish."""

    def stop(self, offer: Offer) -> None: ...

    def set_places(self, offer: Offer) -> None:
        """Raises the places to `offer.places` in all."""

    def offer_state(self, offer: Offer) -> OfferState | None:
        """The offer's phase and places on the platform, or None if the platform cannot say."""

    def read_arrival(self, offer: Offer, query: Mapping[str, str]) -> Participation | None:
        """Who the entry address says has arrived, not yet confirmed by the platform. None for a preview."""

    def farewell(self, offer: Offer, participation: Participation) -> Farewell: ...

    def reports(self, offer: Offer) -> Iterator[Report]: ...

    def report(self, offer: Offer, participation: Participation) -> Report | None:
        """None if the platform does not know of this person in this place."""

    def approve(self, participation: Participation) -> None: ...

    def reject(self, participation: Participation, ground: Ground, message: str) -> None: ...

    def ask_to_return(self, participation: Participation, message: str) -> None: ...

    def set_excluded(self, offer: Offer, participant_id: str, excluded: bool) -> None:
        """Hides a running offer from someone, where the platform can."""

    def bonuses_cents(self, participation: Participation) -> list[int]:
        """The bonuses that this person has received for this place."""

    def send_bonus(
        self, offer: Offer, participation: Participation, cents: int, message: str, key: str
    ) -> None:
        """Asks for the payment at most once. Only this call raises `UnclearError`."""


def credential(name: str) -> str:
    """Read a credential from the environment.

    It is never stored, so no page, export or backup can leak it.
    """
    value = os.environ.get(name, "").strip()
    if not re.fullmatch(r"[!-~]+", value):  # an HTTP library would quote a malformed one in its error
        raise UnavailableError(f"{name} is missing or malformed. Set it where Linger runs, and restart.")
    return value


def refusal_text(platform: str, reason: str) -> str:
    """An error message for the researcher. It quotes the platform's message unless that is only a code."""
    if re.search(r"insufficient ?(funds|balance)|not (have )?enough (funds|money)", reason, re.IGNORECASE):
        return f"Insufficient funds: your {platform} account cannot cover this. Add funds, then try again."
    if " " not in reason.strip():
        return f"{platform} did not accept this, and gave no reason in words. Look on its site for the cause."
    return f"{platform} did not accept this. Its reason is: “{reason.strip()}”"


def id_in(query: Mapping[str, str], name: str) -> str:
    value = query.get(name, "").strip()
    if not re.fullmatch(rf"\w[\w.@+-]{{0,{MAX_ID_LENGTH - 1}}}", value, re.ASCII):
        raise RefusedError(
            f"This address lacks a valid {name}. Go back to where you found the study and open it from there."
        )
    return value


def split_commas(text: str) -> list[str]:
    """The items of a setting that is typed with commas."""
    return [item.strip() for item in text.split(",") if item.strip()]
