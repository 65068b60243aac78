"""Letting strangers in by an open link, without letting a flood of them take the study over.

A newcomer is someone who has submitted nothing yet. Newcomers count against the link's cap only while they
hold a seat, and together they may hold at most half of the seats that are left. That limit does not apply to
a link with a small cap, whose people may well arrive all at once from one lab.
"""

from datetime import timedelta
from math import ceil

from django.db import transaction
from django.db.models import F, QuerySet, Sum
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.studies.locking import lock_study
from annotator.work import handout, people, seats
from annotator.work.models import Assignment, OpenLink, Ticket
from engine.errors import InputError

NEWCOMER_HOLD = timedelta(hours=1)  # after this, saving no longer keeps a newcomer's seat
ARRIVALS_PER_ADMISSION = 3  # newcomers from one address within NEWCOMER_HOLD, for each person of the cap
SMALL_CAP = 10
BUSY = "Many people have just arrived. Please try again in a few minutes."


class NoRoomError(InputError):
    """The link or the study cannot take this person now."""


@transaction.atomic
def arrive(link: OpenLink, address: str) -> Ticket:
    """Admit a new person, hand them their first chunk, and return their ticket."""
    network = salted_hmac(f"arrivals {link.pk}", address).hexdigest()[:16]
    lock_study(link.study_id)
    seats.free_idle(link.study_id)
    _require_room(link, network)
    lately = link.tickets.filter(network=network, created_at__gt=timezone.now() - NEWCOMER_HOLD)
    # Otherwise one address could begin and stop without limit.
    if lately.count() >= ARRIVALS_PER_ADMISSION * link.cap:
        raise NoRoomError(BUSY)
    ticket = people.admit(link.study, quota=link.quota)
    ticket.open_link, ticket.newcomer, ticket.network = link, True, network
    ticket.save()
    if not handout.take(ticket):
        raise NoRoomError("There is nothing to mark at the moment. Please try again later.")
    return ticket


@transaction.atomic
def take(ticket: Ticket, so_far: handout.TicketCounts | None = None) -> Assignment | None:
    """Like `handout.take`, but a newcomer who lost their seat must find room again."""
    if ticket.newcomer and ticket.open_link:
        lock_study(ticket.open_link.study_id)
        seats.free_idle(ticket.open_link.study_id)
        if not ticket.assignments.filter(state=Assignment.State.WORKING).exists():
            _require_room(ticket.open_link, ticket.network)
    return handout.take(ticket, so_far)


def end_newcomer_status(ticket: Ticket) -> None:
    """Record a newcomer's first submitted chunk. If the link has filled up meanwhile, they get no more."""
    ticket.newcomer, ticket.network = False, ""
    if ticket.open_link and admitted(ticket.open_link) >= ticket.open_link.cap:
        ticket.quota = 0
    ticket.save(update_fields=["newcomer", "network", "quota"])


def admitted(link: OpenLink) -> int:
    return link.tickets.filter(newcomer=False).count() + _held(link).filter(ticket__open_link=link).count()


def _held(link: OpenLink) -> QuerySet[Assignment]:
    """The seats that newcomers hold in the link's study."""
    return Assignment.objects.filter(
        state=Assignment.State.WORKING, ticket__newcomer=True, ticket__open_link__study=link.study_id
    )


def _require_room(link: OpenLink, network: str) -> None:
    if admitted(link) >= link.cap:
        raise NoRoomError("This study has all the people it needs for now. Thank you for coming.")
    if link.cap <= SMALL_CAP:
        return
    unfinished = seats.available_chunks(link.study_id).filter(coders=0, submitted__lt=F("wanted"))
    left = unfinished.aggregate(left=Sum(F("wanted") - F("submitted"), default=0))["left"]
    if left and _held(link).count() >= ceil(left / 2):
        raise NoRoomError(BUSY)
    if _held(link).filter(ticket__network=network).count() >= max(SMALL_CAP, ceil(link.cap / 2)):
        raise NoRoomError(BUSY)
