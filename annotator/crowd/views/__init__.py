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
    """Show a refusal as a message on the next page, instead of on an error page."""
    try:
        yield
    except ChangedError:
        raise  # handled in one place for all forms
    except InputError as error:
        messages.error(request, str(error))


@contextmanager
def acting(request: HttpRequest, study: Study) -> Iterator[None]:
    """Lock the study while a form is checked and carried out. A refusal rolls everything back."""
    with refusal_shown(request), transaction.atomic():
        lock_study(study.pk)
        yield
