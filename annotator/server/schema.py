"""Bringing a database up to this release."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock

from engine.errors import InputError
from engine.files import written_whole

ADVISORY_LOCK = int.from_bytes(b"linger")

logger = logging.getLogger(__name__)


def migrate() -> None:
    with _one_process_at_a_time():
        applied, missing = migration_state(DEFAULT_DB_ALIAS, "This database")
        if applied and missing and connection.vendor == "sqlite":
            _keep_a_copy()
        if missing:
            bring_up_to_date(DEFAULT_DB_ALIAS, missing)


def bring_up_to_date(alias: str, missing: set[tuple[str, str]]) -> None:
    if not MigrationRecorder(connections[alias]).has_table():
        _create_tables(alias, missing)
    call_command("migrate", database=alias, verbosity=0)


def _create_tables(alias: str, migrations: set[tuple[str, str]]) -> None:
    """Create a new database's tables straight from the models. Running every migration would take seconds."""
    record = MigrationRecorder.Migration
    with connections[alias].schema_editor() as editor:
        editor.create_model(record)
        for model in apps.get_models():
            if model._meta.can_migrate(alias):
                editor.create_model(model)
        record.objects.using(alias).bulk_create(
            record(app=app, name=name) for app, name in sorted(migrations)
        )


def migration_state(alias: str, subject: str) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    """The applied migrations and the missing ones.

    Refuses a database with a migration that we do not know.
    """
    loader = MigrationLoader(connections[alias])
    applied, known = set(loader.applied_migrations), set(loader.disk_migrations)
    if unknown := applied - known:
        raise InputError(
            f"{subject} comes from a newer release of Linger: it has the migration {'.'.join(min(unknown))}. "
            "Nothing was changed. Install that release, or a later one."
        )
    return applied, known - applied


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migration.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


def _keep_a_copy() -> None:
    copy = settings.DATA_DIR / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    with written_whole(copy) as aside, closing(sqlite3.connect(aside)) as target:
        connection.connection.backup(target)
    logger.warning("Upgrading the database. Its present state is kept in %s.", copy)
