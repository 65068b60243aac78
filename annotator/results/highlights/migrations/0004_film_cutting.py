"""The job that cuts a film has moved, and job rows store its path."""

from typing import Any

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Replace

BEFORE = 'annotator.results.highlights.making:make_film'
AFTER = 'annotator.results.highlights.film_cutting:make_film'


def move_jobs(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model('jobs', 'Job').objects.using(schema_editor.connection.alias)
    jobs.filter(function=BEFORE).update(function=AFTER, key=Replace('key', Value(BEFORE), Value(AFTER)))


class Migration(migrations.Migration):

    dependencies = [('highlights', '0003_made_by'), ('jobs', '0002_urgency')]

    operations = [migrations.RunPython(move_jobs)]
