"""The demo's sign-in link. It lives only in the memory of the process that printed it."""

import secrets
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotator.accounts.models import User
from annotator.accounts.signing_up import sign_in
from annotator.web.access import token_holder
from annotator.web.errors import GoneError

_entrances: dict[str, tuple[User, Callable[[], str]]] = {}


def open_entrance(user: User, destination: Callable[[], str]) -> str:
    """The path that signs `user` in and leads on to `destination`. Only `linger demo` calls this."""
    token = secrets.token_urlsafe(24)
    _entrances[token] = user, destination
    return reverse("demo_entrance", args=[token])


@token_holder
def enter(request: HttpRequest, token: str) -> HttpResponse:
    if token not in _entrances:
        raise GoneError("This link has expired. Run `linger demo`, and follow the link that it prints.")
    user, destination = _entrances[token]
    user.refresh_from_db()
    sign_in(request, user)
    return redirect(destination())
