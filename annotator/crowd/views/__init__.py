from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from engine.errors import InputError


@contextmanager
def refusal_shown(request: HttpRequest) -> Iterator[None]:
    """Tell of a refusal on the next page, instead of on a page of its own."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
