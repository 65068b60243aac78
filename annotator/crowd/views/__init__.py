from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest

from annotator.studies.locking import lock_study
from annotator.studies.models import Study
from annotator.web.shown import ChangedError
from engine.errors import InputError


@contextmanager
def refusal_shown(request: HttpRequest) -> Iterator[None]:
    """Tell of a refusal on the next page, instead of on a page of its own."""
    try:
        yield
    except ChangedError:
        raise  # every form's answer to this is the same
    except InputError as error:
        messages.error(request, str(error))


@contextmanager
def acting(request: HttpRequest, study: Study) -> Iterator[None]:
    """Nothing changes between checking what a form showed and acting on it. A refusal undoes it all."""
    with refusal_shown(request), transaction.atomic():
        lock_study(study.pk)
        yield
