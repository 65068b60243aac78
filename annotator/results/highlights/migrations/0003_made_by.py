"""Until now, every film was silent, unblurred, and cut from public time."""

from typing import Any

from django.db import migrations, models


def note_recipes(apps: Any, schema_editor: Any) -> None:
    films = apps.get_model('highlights', 'Highlights').objects.using(schema_editor.connection.alias)
    films.exclude(key='').update(made_by={'private': [], 'faces': '', 'sound': False, 'size': 1920})


class Migration(migrations.Migration):

    dependencies = [('highlights', '0002_recipes')]

    operations = [
        migrations.AddField('highlights', 'made_by', models.JSONField(default=dict)),
        migrations.RunPython(note_recipes),
    ]
