"""Addresses that are given to people, and the secrets in them."""

import secrets

from django.conf import settings
from django.http import HttpRequest


def new_token() -> str:
    return secrets.token_hex(16)


def shareable_url(request: HttpRequest, path: str) -> str:
    """The address to give to other people: the public one, where there is one."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
