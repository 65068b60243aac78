from typing import Any

from django.db import migrations, models


def note_owners(apps: Any, schema_editor: Any) -> None:
    apps.get_model("work", "Annotator").objects.exclude(user=None).update(was_owner=True)


class Migration(migrations.Migration):
    dependencies = [("work", "0008_practice_chunk")]

    operations = [
        migrations.AddField("annotator", "was_owner", models.BooleanField(default=False)),
        migrations.RunPython(note_owners, migrations.RunPython.noop),
    ]
