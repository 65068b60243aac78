"""The failures that we can explain, as pages and the API both answer them."""

import logging
from http import HTTPStatus
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from rest_framework.response import Response

from annotator.storage.space import FULL_DISK, is_full_disk
from engine.errors import InputError

logger = logging.getLogger(__name__)


def explain(error: Exception) -> tuple[HTTPStatus, str] | None:
    if isinstance(error, InputError):
        return HTTPStatus.BAD_REQUEST, str(error)
    if isinstance(error, RequestDataTooBig):
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "This request is too large. Send less at a time."
    if is_full_disk(error):
        return HTTPStatus.INSUFFICIENT_STORAGE, FULL_DISK
    if isinstance(error, InterfaceError | OperationalError):
        logger.error("The database failed: %s", error)
        return HTTPStatus.SERVICE_UNAVAILABLE, "The database is not answering. Try again in a moment."
    return None


def answer_api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # that module reads settings which name this one

    if explanation := explain(error):
        status, message = explanation
        return Response({"detail": message}, status=status)
    return exception_handler(error, context)
