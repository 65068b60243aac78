"""A film keeps what it was made from, apart from what has been asked for since."""

from typing import Any

from django.db import migrations, models


def gather_recipes(apps: Any, schema_editor: Any) -> None:
    for row in apps.get_model('highlights', 'Highlights').objects.using(schema_editor.connection.alias):
        row.asked = {'basis': row.basis, 'label': '', 'max_seconds': row.max_seconds}
        row.made = row.asked if row.key else {}
        row.save()


class Migration(migrations.Migration):

    dependencies = [('highlights', '0001_initial')]

    operations = [
        migrations.AddField('highlights', 'asked', models.JSONField(default=dict)),
        migrations.AddField('highlights', 'made', models.JSONField(default=dict)),
        migrations.AddField('highlights', 'warnings', models.JSONField(default=list)),
        migrations.RunPython(gather_recipes),
        migrations.RemoveField('highlights', 'basis'),
        migrations.RemoveField('highlights', 'max_seconds'),
    ]
