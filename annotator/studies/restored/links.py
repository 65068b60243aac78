"""The link that lets owners into a restored study.

A backup also brings back owners who were removed after it was made, so a password is not enough. The link
is signed with the secret key, which no backup holds, and whoever runs the server passes it on.
"""

from datetime import datetime

from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from annotator.studies.models import Study

SESSION_KEY = "restore_token"


def _token_of(restored_to: datetime) -> str:
    return salted_hmac("restored study", str(restored_to.timestamp()), algorithm="sha256").hexdigest()


def _valid_tokens() -> set[str]:
    times = Study.objects.values_list("restored_to", flat=True)
    return {_token_of(restored_to) for restored_to in times if restored_to}


def restore_paths() -> list[str]:
    """One for each backup that has studies still to resume."""
    return [reverse("restore_link", args=[token]) for token in sorted(_valid_tokens())]


def follow_link(request: HttpRequest, token: str) -> bool:
    """Remember the link in this browser's session. Returns whether it is valid."""
    if is_valid := any(constant_time_compare(token, valid) for valid in _valid_tokens()):
        request.session[SESSION_KEY] = token
    return is_valid


def has_followed_link(request: HttpRequest, restored_to: datetime) -> bool:
    return request.session.get(SESSION_KEY) == _token_of(restored_to)
