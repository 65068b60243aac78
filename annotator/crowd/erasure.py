"""A person's platform id can also stand in free text: a researcher's message, or a platform's error."""

import re
from typing import Any

from django.db.models import QuerySet

from annotator.crowd.models import Entry, participant_id
from annotator.work.models import Annotator


def forget_id(annotator: Annotator) -> None:
    """Puts the pseudonym in its place. Call this while `annotator.identity` is still set."""
    if participant_id(annotator):
        _rename(annotator, Entry.objects.filter(submission__ticket__annotator=annotator), "message", "note")
        _rename(annotator, annotator.study.recruitments.all(), "trouble", "refusal")


def _rename(annotator: Annotator, rows: QuerySet[Any], *names: str) -> None:
    known = participant_id(annotator)
    for name in names:
        for pk, text in rows.filter(**{f"{name}__icontains": known}).values_list("pk", name):
            renamed = re.sub(re.escape(known), lambda _: annotator.name, text, flags=re.IGNORECASE)
            rows.filter(pk=pk).update(**{name: renamed})
