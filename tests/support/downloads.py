"""Asking for a file as though the study were large, so that a job makes it."""

from contextlib import contextmanager
from unittest.mock import patch

from annotator.downloads import orders
from annotator.results import files
from tests.support.cast import run_jobs


@contextmanager
def all_files_large():
    with (
        patch.object(files, "SMALL_MARKS_BYTES", -1),
        patch.object(orders, "MOST_VIDEOS_OF_A_SMALL_REPORT", -1),
    ):
        yield


def ask_as_large(client, study, route="exports/marks/"):
    with all_files_large():
        return client.get(f"/api/studies/{study.pk}/{route}")


def ready(client, study, route="exports/marks/"):
    """The address of a file whose job has run."""
    location = ask_as_large(client, study, route)["Location"]
    run_jobs()
    return location
