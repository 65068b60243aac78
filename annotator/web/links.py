"""Addresses that are given to people, and the secrets in them."""

import secrets
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest


def new_token() -> str:
    return secrets.token_hex(16)


def shareable_url(request: HttpRequest, path: str) -> str:
    """The address to give to other people: the public one, where there is one."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def is_local(request: HttpRequest) -> bool:
    """Whether links work only on this computer."""
    return shareable_url(request, "/").startswith(("http://127.", "http://localhost", "http://[::1]"))


def renew_tokens(rows: QuerySet[Any]) -> None:
    """Give each row a new link, which ends its old one."""
    rows.model.objects.bulk_update([rows.model(pk=row.pk, token=new_token()) for row in rows], ["token"])
