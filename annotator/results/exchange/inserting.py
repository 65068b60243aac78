"""Storing many assignments in a moment.

`bulk_create` spends its time in Python, converting values. Inside a transaction that holds up every
annotator's save, so here the values are converted beforehand.
"""

from collections.abc import Sequence

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Max

from annotator.results.exchange.models import Import
from annotator.storage.inserts import insert_rows
from annotator.work.models import Assignment

_FIELDS = [field for field in Assignment._meta.concrete_fields if field.name not in ("id", "annotator")]


class NewAssignments:
    def __init__(self, assignments: Sequence[Assignment]) -> None:
        connection = connections[DEFAULT_DB_ALIAS]
        self._people = [assignment.annotator for assignment in assignments]  # new ones have no id yet
        self._values = [
            [field.get_db_prep_save(getattr(assignment, field.attname), connection) for field in _FIELDS]
            for assignment in assignments
        ]

    def insert(self, batch: Import) -> None:
        """The caller holds the study's lock, so the study's newest assignments are these."""
        last = Assignment.objects.aggregate(last=Max("pk", default=0))["last"]
        rows = ([person.pk, *values] for person, values in zip(self._people, self._values, strict=True))
        insert_rows(Assignment, ["annotator_id", *(field.attname for field in _FIELDS)], rows)
        added = Assignment.objects.filter(pk__gt=last, video__study=batch.study_id)
        links = [(batch.pk, pk) for pk in added.values_list("pk", flat=True)]
        insert_rows(Import.assignments.through, ["import_id", "assignment_id"], links)
