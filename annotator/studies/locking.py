"""The one lock that keeps changes to a study in turn."""

from django.db import connection

from annotator.studies.models import Study


def lock_study(study_id: int) -> None:
    """Wait for the study's other changes, and hold up later ones until the present transaction ends.

    A transaction that changes places, films, decisions or money calls this first, and reads afterwards.
    With one lock there is no order to get wrong, so none of them can deadlock.
    """
    if connection.features.has_select_for_update:  # SQLite has one writer anyway
        list(Study.objects.select_for_update(no_key=True).filter(pk=study_id).values_list("pk"))
