"""Links, and the tokens in them. A token is 128 random bits, and works until its row is revoked."""

from typing import TypeVar

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.db.models import F, QuerySet
from django.urls import reverse

from annotator.studies.access import require_running
from annotator.web.errors import GoneError
from annotator.work.models import OpenLink, Ticket

Row = TypeVar("Row", Ticket, OpenLink)


def ticket_path(ticket: Ticket) -> str:
    return reverse("annotate", args=[ticket.token])


def open_link_path(link: OpenLink) -> str:
    return reverse("open_link", args=[link.token])


def ticket_for(token: str) -> Ticket:
    return _holder_of(token, Ticket.objects.select_related("annotator"), "annotator__study")


def open_link_for(token: str) -> OpenLink:
    return _holder_of(token, OpenLink.objects.select_related("study"), "study")


def _holder_of(token: str, rows: QuerySet[Row], to_study: str) -> Row:
    rows = rows.annotate(restored_to=F(f"{to_study}__restored_to"))
    try:
        row = rows.get(token=token.replace("\0", " "))  # PostgreSQL cannot look for a NUL
    except ObjectDoesNotExist:
        raise GoneError(
            "This link is not known. Check that you copied all of it, or ask whether it has been replaced."
        ) from None
    if row.revoked_at:
        raise PermissionDenied("This link has been withdrawn. Ask the researcher for a new one.")
    require_running(row.restored_to)
    return row
