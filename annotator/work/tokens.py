"""Links, and the tokens in them. A token is 128 random bits, and works until its row is revoked."""

from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.urls import reverse

from annotator.storage.prepared import prepared
from annotator.studies.access import require_running
from annotator.web.errors import GoneError
from annotator.work.models import OpenLink, Ticket

Holder = TypeVar("Holder", Ticket, OpenLink)


def ticket_path(ticket: Ticket) -> str:
    return reverse("annotate", args=[ticket.token])


def open_link_path(link: OpenLink) -> str:
    return reverse("open_link", args=[link.token])


def ticket_for(token: str) -> Ticket:
    ticket = _holder_of(token, _tickets_with)
    require_running(ticket.annotator.study.restored_to)
    return ticket


def open_link_for(token: str) -> OpenLink:
    link = _holder_of(token, _open_links_with)
    require_running(link.study.restored_to)
    return link


@prepared
def _tickets_with(token: str) -> QuerySet[Ticket]:
    return Ticket.objects.filter(token=token).select_related("annotator__study")


@prepared
def _open_links_with(token: str) -> QuerySet[OpenLink]:
    return OpenLink.objects.filter(token=token).select_related("study")


def _holder_of(token: str, find: Callable[[str], list[Holder]]) -> Holder:
    rows = find(token.replace("\0", " "))  # PostgreSQL cannot look for a NUL
    if not rows:
        raise GoneError(
            "This link is not known. Check that you copied all of it, or ask whether it has been replaced."
        )
    if rows[0].revoked_at:
        raise PermissionDenied("This link has been withdrawn. Ask the researcher for a new one.")
    return rows[0]
