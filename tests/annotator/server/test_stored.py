"""What each release stored must open whole in this one."""

import json
import shutil

import pytest
from django.core.management import call_command
from django.db import connection

from annotator.server.schema import migrate, migration_state
from tests.support.freeze import STORED, scores_of
from tests.support.installation import Installation
from tests.support.routes import rolled_back

each_release = pytest.mark.parametrize("release", sorted(STORED.iterdir()), ids=lambda folder: folder.name)


def expected(release):
    return json.loads((release / "expected.json").read_text())


@each_release
def test_a_data_folder_opens(release, tmp_path):
    shutil.unpack_archive(release / "data.zip", tmp_path / "data")
    with Installation(tmp_path) as installation:
        assert installation.start().call("as_users_see_it") == expected(release)["study"]


@each_release
def test_a_backup_restores(release, tmp_path):
    installation = Installation(tmp_path)
    installation.run("restore", release / "backup.zip")
    installation.call("resume_studies")
    assert installation.call("films_to_make") == []
    assert installation.call("as_users_see_it") == expected(release)["study"]


@each_release
def test_a_model_gives_the_same_scores(release):
    assert scores_of(release / "model.linger") == pytest.approx(expected(release)["scores"], abs=0.01)


def tables():
    """Each table's columns and constraints, without their order and names, which depend on the migrations."""
    look = connection.introspection
    with connection.cursor() as cursor:
        return {
            table: (
                sorted(
                    column
                    for column in look.get_table_description(cursor, table)
                    # Django's migrations make this wider than its model does. The table stays empty.
                    if (table, column.name) != ("auth_group_permissions", "id")
                ),
                sorted(map(str, look.get_constraints(cursor, table).values())),
            )
            for table in look.table_names(cursor)
        }


def test_a_new_database_has_the_tables_that_the_migrations_lead_to(transactional_db):
    migrated = tables()
    with connection.constraint_checks_disabled(), rolled_back():
        with connection.schema_editor() as editor:
            for table in migrated:
                editor.execute(editor.sql_delete_table % {"table": table})
        migrate()
        assert tables() == migrated
        assert migration_state(connection.alias, "It")[1] == set()


def test_every_change_to_a_model_has_its_migration(db):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)
