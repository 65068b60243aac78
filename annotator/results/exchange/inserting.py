"""Inserting many assignments quickly.

`bulk_create` spends most of its time converting values, and would do so inside a transaction that blocks
every annotator. So the values are converted before the transaction begins.
"""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, JSONField, Max

from annotator.results.exchange.models import Import
from annotator.storage.inserts import insert_rows
from annotator.work.models import Assignment

_FIELDS = [
    field for field in Assignment._meta.concrete_fields if field.name not in ("id", "annotator", "video")
]


def _prepared(field: "Field[Any, Any]", value: Any, connection: Any) -> Any:
    """Convert a value now. For PostgreSQL, Django would put off serialising JSON until the insert."""
    return json.dumps(value) if isinstance(field, JSONField) else field.get_db_prep_save(value, connection)


class NewAssignments:
    def __init__(self, assignments: Iterable[Assignment], submitted_at: datetime) -> None:
        """Keep only the converted values: millions of marks take far less memory as JSON text."""
        connection = connections[DEFAULT_DB_ALIAS]
        self._owners, self._values = [], []
        for row in assignments:
            row.submitted_at = submitted_at
            self._owners.append((row.annotator, row.video))  # new ones have no id yet
            self._values.append(
                [_prepared(field, getattr(row, field.attname), connection) for field in _FIELDS]
            )

    def insert(self, batch: Import) -> None:
        """Insert the rows.

        The caller holds the study's lock, so the newest assignments afterwards are these.
        """
        last = Assignment.objects.aggregate(last=Max("pk", default=0))["last"]
        rows = (
            [person.pk, video.pk, *values]
            for (person, video), values in zip(self._owners, self._values, strict=True)
        )
        insert_rows(Assignment, ["annotator_id", "video_id", *(field.attname for field in _FIELDS)], rows)
        added = Assignment.objects.filter(pk__gt=last, video__study=batch.study_id)
        links = [(batch.pk, pk) for pk in added.values_list("pk", flat=True)]
        insert_rows(Import.assignments.through, ["import_id", "assignment_id"], links)
