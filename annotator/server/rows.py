"""Copying all of Linger's rows from one database to another, of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Model

from annotator.downloads.models import Download
from annotator.server.schema import bring_up_to_date, migration_state
from annotator.storage.inserts import BATCH_ROWS, insert_rows
from annotator.web.models import Receipt


@contextmanager
def sqlite_file(path: Path) -> Iterator[str]:
    """Open an SQLite file, new or from an earlier release, migrate it, and give its database alias."""
    alias = "file"
    wanted = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    connections.settings[alias] = connections.configure_settings(wanted)[DEFAULT_DB_ALIAS]
    try:
        _, missing = migration_state(alias, "This backup")
        if missing:
            bring_up_to_date(alias, missing)
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def copy_rows(source: str, target: str) -> None:
    """Copy a consistent snapshot of all rows in one transaction. Sessions and similar rows are not copied."""
    models = [
        model
        for model in apps.get_models(True)
        if model._meta.app_config.name.startswith("annotator.") and model not in (Receipt, Download)
    ]
    with _snapshot(source), transaction.atomic(using=target), connections[target].cursor() as cursor:
        for model in models:  # in any order: foreign keys are checked at the commit
            _copy_table(model, source, target)
        for statement in connections[target].ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


@contextmanager
def _snapshot(alias: str) -> Iterator[None]:
    # `atomic` would take SQLite's write lock, and hold up the running server.
    connection = connections[alias]
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy_table(model: type[Model], source: str, target: str) -> None:
    connection, fields = connections[target], model._meta.concrete_fields
    with connection.cursor() as cursor:  # an unused installation may already hold periodic jobs
        cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
    rows = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
    prepared = (
        [field.get_db_prep_save(value, connection) for field, value in zip(fields, row, strict=True)]
        for row in rows.iterator(BATCH_ROWS)
    )
    insert_rows(model, [str(field.column) for field in fields], prepared, target)
