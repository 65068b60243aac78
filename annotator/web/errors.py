"""The messages that people see when a request fails. A library's own error text is never shown."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core import exceptions as django
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from rest_framework import exceptions as drf
from rest_framework.response import Response

from annotator.storage.space import FULL_DISK, is_full_disk
from annotator.web.shown import ChangedError
from engine.errors import InputError

logger = logging.getLogger(__name__)

HEADINGS = {403: "Not allowed", 404: "Nothing here", 500: "Something went wrong on the server"}
# For a failure of which only the status is known.
BY_STATUS = {
    400: "Linger cannot read this request. Reload the page that sent it, and try again.",
    401: "You are not signed in. Sign in, in another tab, and try again. A script sends its token instead, "
    "as “Authorization: Bearer TOKEN”.",
    403: "Your account may not do this.",
    404: "This does not exist, has been deleted, or belongs to a study of which you are not a member.",
    405: "This address does not take that kind of request. Go back to the page that led here.",
    406: "This address answers in a format that your Accept header rules out. Leave that header out.",
    415: "That Content-Type is not taken here. Send files as multipart/form-data, and all else as JSON.",
    429: "Too many requests have come from you. Wait a minute.",
    500: "What was already saved is safe. Try again; the server's log has the cause.",
}
# Text of three words or more, which is neither JSON nor a list of ids.
PROSE = re.compile(r"(?![\[{])(?=.*\b[^\W\d]+\b)\s*\S+\s+\S+\s+\S", re.DOTALL)
TOO_LARGE = "This request is too large. Send less at a time."
UNKNOWN_HOST = (
    "Linger does not answer at this address. If you run this server, set LINGER_PUBLIC_URL to the address."
)


class GoneError(Http404):
    """A 404 whose message is meant for the user.

    A plain Http404's is hidden, as it names models and queries.
    """


class BadTokenError(drf.AuthenticationFailed):
    default_detail = "This token is not valid. Make a new one on your account page."


def explain(error: BaseException | None) -> tuple[int, str] | None:
    """The status and the message for an expected error, or None for a bug."""
    match error:
        case ChangedError():
            return HTTPStatus.CONFLICT, str(error)
        case InputError():
            return HTTPStatus.BAD_REQUEST, str(error)
        case Http404():
            return HTTPStatus.NOT_FOUND, str(error) if isinstance(error, GoneError) else BY_STATUS[404]
        case django.PermissionDenied():
            return HTTPStatus.FORBIDDEN, str(error) or BY_STATUS[403]
        case drf.APIException():
            return error.status_code, _api_message(error)
        case django.RequestDataTooBig() | django.TooManyFieldsSent():
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, TOO_LARGE
        case django.TooManyFilesSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            return (
                HTTPStatus.BAD_REQUEST,
                f"Linger takes up to {most} files at a time. Send the rest afterwards.",
            )
        case django.DisallowedHost():
            return HTTPStatus.BAD_REQUEST, UNKNOWN_HOST
        case BaseException() if is_full_disk(error):
            return HTTPStatus.INSUFFICIENT_STORAGE, FULL_DISK
        case InterfaceError() | OperationalError():
            logger.error("The database failed: %s", error)
            return HTTPStatus.SERVICE_UNAVAILABLE, "The database is not answering. Try again in a moment."
    return None


def _api_message(error: drf.APIException) -> str:
    if isinstance(error, drf.ValidationError):
        return " ".join(field_errors(error.detail))
    if type(error).__module__ != drf.__name__:  # one of our own
        return str(error.detail)
    if isinstance(error, drf.PermissionDenied):  # DRF raises it only for a failed CSRF check
        return "You have signed in again since this page was loaded. Reload it, and try again."
    return BY_STATUS.get(error.status_code, BY_STATUS[400])


def field_errors(errors: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """A serializer's nested errors, as sentences that each begin with their field."""
    if isinstance(errors, str):
        yield f"{', '.join(path)}: {errors}" if path else errors
    elif isinstance(errors, dict):
        for key, each in errors.items():
            step = f"item {key + 1}" if isinstance(key, int) else key
            yield from field_errors(each, path if key == "non_field_errors" else (*path, step))
    else:
        for index, each in enumerate(errors):
            yield from field_errors(each if isinstance(each, str) else {index: each}, path)


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def asks_to_sign_in(response: HttpResponseBase) -> bool:
    return response.get("Location", "").startswith(f"{reverse(settings.LOGIN_URL)}?next=")


def refusal_page(status: int, message: str, **context: object) -> str:
    """The error page. It reads no session, so it works while the database is down."""
    heading = HEADINGS.get(status, "That did not work")
    return render_to_string("refused.html", {"heading": heading, "message": message, **context})


def refusal(request: HttpRequest, status: int, message: str, **context: object) -> HttpResponse:
    if is_api(request):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(refusal_page(status, message, **context), status=status)


def typed_texts(fields: Iterable[tuple[str, str]]) -> list[str]:
    """The form's longer texts, which the user would not want to type again."""
    return [value for name, value in fields if PROSE.match(value) and "password" not in name]


def answer_page_error(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """Answer an error that a view raised. The page shows what the user typed, so that it is not lost."""
    if not (explanation := explain(error)):
        return None
    typed = typed_texts(request.POST.dict().items()) if isinstance(error, InputError | Http404) else []
    page = error.page if isinstance(error, ChangedError) else ""
    if page and not typed:
        messages.error(request, str(error))
        return redirect(page)
    return refusal(request, *explanation, typed=typed, page=page, study_id=_members_study_id(request))


def _members_study_id(request: HttpRequest) -> int | None:
    """The study whose overview the error page links to, unless the user cannot open that either."""
    route, is_member = request.resolver_match, hasattr(request, "is_owner")
    return route.kwargs.get("study_id") if is_member and route and route.url_name != "overview" else None


def answer_api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # that module reads settings which name this one

    if not (explanation := explain(error)):
        return None
    status, message = explanation
    response = exception_handler(error, context) or Response(status=status)  # DRF's has the headers
    by_field = response.data if isinstance(error, drf.ValidationError) else None
    response.data = (by_field if isinstance(by_field, dict) else {}) | {"detail": message}
    return response


def answer_early_error(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's handler for what is refused before any view runs."""
    return refusal(request, *explain(exception) or (400, BY_STATUS[400]))


def answer_crash(request: HttpRequest) -> HttpResponse:
    return refusal(request, *explain(sys.exception()) or (500, BY_STATUS[500]))
