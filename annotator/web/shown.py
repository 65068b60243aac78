"""Refuses a form if what its page showed has changed since.

A page puts a fingerprint of what it shows into its form, by `{% shown %}` or `{% editing %}`. The view
compares it with what is stored by then, under the study's lock. A request with no fingerprint, such as a
script's, is not checked.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from typing import Any

from django.core import signing
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.text import Truncator, capfirst, normalize_newlines

from engine.errors import InputError

SHOWN, EDITING = "shown", "editing"  # the hidden fields
QUOTED_CHARACTERS = 300


class ChangedError(InputError):
    """What a form was about has changed since it was shown. `page` shows it as it is now, if known."""

    def __init__(self, message: str, page: str = "") -> None:
        super().__init__(message)
        self.page = page


def shown_value(request: HttpRequest, *values: object) -> str:
    return signing.dumps([fingerprint(values), request.get_full_path()], salt=SHOWN)


def is_as_shown(request: HttpRequest, *values: object) -> bool:
    """Whether these values are the ones that the form's page gave to `{% shown %}`."""
    sent = _carried(request, SHOWN)
    return not sent or sent[0] == fingerprint(values)


def require_shown(request: HttpRequest, *values: object, message: str) -> None:
    if not is_as_shown(request, *values):
        _, page = _carried(request, SHOWN)
        raise ChangedError(f"{message} Nothing was changed. Look again before you go on.", page)


def posted_ids(request: HttpRequest, field: str) -> list[int]:
    """The ids that a form sent in this field, as several values or separated by spaces."""
    return [int(each) for each in re.findall(r"[0-9]{1,18}", " ".join(request.POST.getlist(field)))]


def editing_value(request: HttpRequest, stored: Mapping[str, object]) -> str:
    """The version that the form was first filled from.

    It is kept when the form is shown again with errors.
    """
    versions = {key: fingerprint(value) for key, value in stored.items()}
    first = _carried(request, EDITING) or {}
    told = getattr(request, "conflicts_told", ())
    return signing.dumps(versions | {key: first[key] for key in first if key not in told}, salt=EDITING)


def changes_made(
    request: HttpRequest,
    stored: Mapping[str, object],
    typed: Mapping[str, Any],
    titles: Mapping[str, object] | None = None,
) -> dict[str, Any]:
    """The values that this person changed. Refuses to overwrite a change that someone else made meanwhile."""
    now = {key: fingerprint(stored.get(key)) for key in typed}
    was = now | (_carried(request, EDITING) or {})
    changes = {key: value for key, value in typed.items() if fingerprint(value) not in (was[key], now[key])}
    if conflicts := [key for key in changes if was[key] != now[key]]:
        request.conflicts_told = conflicts  # type: ignore[attr-defined]
        told = [
            _conflict((titles or {}).get(key, key.replace("_", " ")), stored.get(key)) for key in conflicts
        ]
        raise ChangedError(f"{' '.join(told)} Save again to put yours in its place.")
    return changes


def _conflict(title: object, theirs: object) -> str:
    is_quotable = isinstance(theirs, str | int | float) and not isinstance(theirs, bool) and theirs != ""
    quoted = f", to “{Truncator(str(theirs)).chars(QUOTED_CHARACTERS)}”" if is_quotable else ""
    return f"Someone else changed “{capfirst(str(title))}” while this page was open{quoted}."


def _carried(request: HttpRequest, field: str) -> Any:
    if field not in request.POST:
        return None
    try:
        return signing.loads(request.POST[field], salt=field)
    except signing.BadSignature:
        raise ChangedError(
            "This page is out of date. Nothing was changed. Reload it, and try again."
        ) from None


def fingerprint(value: object) -> str:
    text = json.dumps(_plain(value), sort_keys=True, default=str)
    return salted_hmac("a version", text, algorithm="sha256").hexdigest()[:16]


def _plain(value: Any) -> Any:
    """Normalise a value, so that stored and submitted versions of it compare as equal."""
    match value:
        case str():
            return normalize_newlines(value).strip()  # as a browser and a form hand text back
        case float() if value.is_integer():
            return int(value)
        case Model():
            return value.pk
        case Mapping():
            return {str(key): _plain(each) for key, each in value.items()}
        case set() | frozenset():
            return sorted(map(fingerprint, value))
        case list() | tuple() | QuerySet():
            return [_plain(each) for each in value]
    return _plain(asdict(value)) if is_dataclass(value) and not isinstance(value, type) else value
