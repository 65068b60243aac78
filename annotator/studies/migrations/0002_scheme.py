"""Each study's label, questions and shortest interval become a scheme of one label."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.utils.text import slugify


def make_labels(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    for study in apps.get_model('studies', 'Study').objects.using(database):
        key = slugify(study.label, allow_unicode=True).replace('-', '_')[:60] or 'label'
        study.labels.create(
            key=key,
            name=study.label,
            colour='#0072b2',
            hotkey=key[0] if key[0].isalnum() else '',
            shortest_ms=study.min_interval_ms,
            questions=study.questions,
            used=study.videos.exists(),
        )
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table while its checks are deferred


class Migration(migrations.Migration):

    dependencies = [
        ('studies', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0)),
                ('key', models.CharField(max_length=70)),
                ('name', models.CharField(max_length=60)),
                ('kind', models.CharField(choices=[('state', 'state'), ('point', 'point')], default='state', max_length=5)),
                ('group', models.CharField(blank=True, max_length=60)),
                ('colour', models.CharField(max_length=7)),
                ('hotkey', models.CharField(blank=True, max_length=1)),
                ('description', models.TextField(blank=True)),
                ('shortest_ms', models.PositiveIntegerField(default=0)),
                ('questions', models.JSONField(default=list)),
                ('former_questions', models.JSONField(default=list)),
                ('used', models.BooleanField(default=False)),
                ('retired', models.BooleanField(default=False)),
                ('merged_into', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='studies.label')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='studies.study')),
            ],
            options={
                'ordering': ['position', 'pk'],
            },
        ),
        migrations.AddField(
            model_name='example',
            name='label',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='examples', to='studies.label'),
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('labels', models.JSONField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='snapshots', to='studies.study')),
            ],
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(fields=('study', 'key'), name='one_label_per_key'),
        ),
        migrations.AddIndex(
            model_name='snapshot',
            index=models.Index(fields=['digest'], name='studies_sna_digest_aab93d_idx'),
        ),
        migrations.RunPython(make_labels),
        migrations.RemoveField(
            model_name='study',
            name='label',
        ),
        migrations.RemoveField(
            model_name='study',
            name='min_interval_ms',
        ),
        migrations.RemoveField(
            model_name='study',
            name='questions',
        ),
    ]
