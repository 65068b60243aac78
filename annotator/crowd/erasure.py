"""Besides a person's identity, their submissions' ids say who they are, and either can stand in free text."""

import re
from typing import Any

from django.db.models import QuerySet

from annotator.crowd.models import Entry, Submission, digest_of, participant_id
from annotator.work.models import Annotator


def forget_id(annotator: Annotator) -> None:
    """Puts the pseudonym in their place. Call this while `annotator.identity` is still set."""
    if not participant_id(annotator):
        return
    submissions = list(Submission.objects.filter(ticket__annotator=annotator))
    for known in {participant_id(annotator), *(each.remote_id for each in submissions)} - {""}:
        _rename(Entry.objects.filter(submission__in=submissions), ("message", "note"), known, annotator.name)
        _rename(annotator.study.recruitments.all(), ("trouble", "refusal"), known, annotator.name)
    for each in submissions:
        if each.remote_id:
            each.remote_id, each.erased_digest = "", digest_of(each.attempt)
            each.save(update_fields=["remote_id", "erased_digest"])


def _rename(rows: QuerySet[Any], fields: tuple[str, ...], known: str, name: str) -> None:
    for field in fields:
        for pk, text in rows.filter(**{f"{field}__icontains": known}).values_list("pk", field):
            renamed = re.sub(rf"(?<!\w){re.escape(known)}(?!\w)", lambda _: name, text, flags=re.IGNORECASE)
            rows.filter(pk=pk).update(**{field: renamed})
