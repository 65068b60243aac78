"""Runs inside an installation: a backup during which work is submitted after each table is copied."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from django.db import connection

from annotator.server import rows
from annotator.server.backup import back_up
from annotator.server.schema import migrate
from annotator.studies.lifecycle import create_study
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from tests.support.cast import video_rows
from tests.support.editor import Tab


def back_up_between_submissions(destination):
    """Prints how many submissions were acknowledged, including one from before the backup began."""

    def submit():
        try:
            acknowledged.append(Tab(ticket_path(admit(study, quota=1)), SERVER_NAME="localhost").finish())
        finally:
            connection.close()

    def copy_then_submit(*arguments, copy=rows._copy_table):
        copy(*arguments)
        elsewhere.submit(submit).result(timeout=20)

    migrate()
    study, acknowledged = create_study("Walks", None, annotators_per_chunk=100), []
    video_rows(study)
    submit()
    with ThreadPoolExecutor(1) as elsewhere, patch.object(rows, "_copy_table", copy_then_submit):
        back_up(Path(destination))
    print(len(acknowledged))
