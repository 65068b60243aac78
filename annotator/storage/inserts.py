"""Plain inserts, for where `bulk_create` is too slow, or would stamp today's date on a row."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

BATCH_ROWS = 500


def insert_rows(
    model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], alias: str = DEFAULT_DB_ALIAS
) -> None:
    """The values must be ready for the database: see `Field.get_db_prep_save`."""
    table, *names = map(connections[alias].ops.quote_name, [model._meta.db_table, *columns])
    insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
    remaining = iter(rows)
    with connections[alias].cursor() as cursor:
        while batch := list(islice(remaining, BATCH_ROWS)):
            cursor.executemany(insert, batch)
