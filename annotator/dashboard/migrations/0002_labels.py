"""Each description gets its study's one label."""

from typing import Any

from django.db import migrations


def label_descriptions(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    rows = apps.get_model('dashboard', 'Descriptions').objects.using(database)
    for label in apps.get_model('studies', 'Label').objects.using(database):
        for row in rows.filter(video__study=label.study_id):
            row.entries = [[*entry[:3], label.key] for entry in row.entries]
            row.save(update_fields=['entries'])


class Migration(migrations.Migration):

    dependencies = [('dashboard', '0001_initial'), ('studies', '0002_scheme')]

    operations = [migrations.RunPython(label_descriptions)]
