"""Bringing the database up to this release."""

from django.core.management import call_command


def migrate() -> None:
    call_command("migrate", run_syncdb=True, verbosity=0)
