import hashlib
from typing import Any

from django.db import migrations, models


def erase_submission_ids(apps: Any, schema_editor: Any) -> None:
    """Erasing an identity used to leave the platform's id for the submission."""
    rows = apps.get_model('crowd', 'Submission').objects.using(schema_editor.connection.alias)
    erased = rows.filter(ticket__annotator__identity='').exclude(remote_id='')
    for pk, remote_id in erased.values_list('pk', 'remote_id'):
        digest = hashlib.sha256(f'{remote_id} '.encode()).hexdigest()
        rows.filter(pk=pk).update(remote_id='', erased_digest=digest)


class Migration(migrations.Migration):

    dependencies = [
        ('crowd', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='entry',
            name='failures',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='entry',
            name='listed_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='submission',
            name='deleted_active_ms',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='submission',
            name='deleted_clips',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='submission',
            name='erased_digest',
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.RunPython(erase_submission_ids),
    ]
