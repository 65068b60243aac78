"""Marks get their study's one label, and each assignment's rules become a snapshot of it."""

import json
from hashlib import sha256
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

BATCH_ROWS = 500


def label_marks(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    assignments = apps.get_model('work', 'Assignment').objects.using(database)
    references = apps.get_model('work', 'Reference').objects.using(database)
    for label in apps.get_model('studies', 'Label').objects.using(database):
        snapshots: dict[str, Any] = {}
        ids = list(assignments.filter(video__study=label.study_id).values_list('pk', flat=True))
        for first in range(0, len(ids), BATCH_ROWS):
            for row in assignments.filter(pk__in=ids[first:first + BATCH_ROWS]):
                row.labels, row.marks = [label.key], labelled(row.marks, label)
                row.open = {} if row.open_ms is None else {label.key: row.open_ms}
                row.snapshot = snapshot_of(row, label, snapshots)
                row.save(update_fields=['labels', 'marks', 'open', 'snapshot'])
        for row in references.filter(chunk__video__study=label.study_id):
            row.labels, row.marks = [label.key], labelled(row.marks, label)
            row.save()
        asked = {question['key'] for question in label.questions}
        ever = {question['key']: question for each in snapshots.values() for question in each.labels[0]['questions']}
        label.former_questions = [question for key, question in ever.items() if key not in asked]
        label.save()
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table while its checks are deferred


def labelled(marks: list[Any], label: Any) -> list[Any]:
    return [{'answers': {}, **mark, 'label': label.key} for mark in marks]


def snapshot_of(assignment: Any, label: Any, snapshots: dict[str, Any]) -> Any:
    spec = {name: getattr(label, name) for name in ('name', 'kind', 'group', 'colour', 'hotkey', 'description', 'key')}
    labels = [spec | {'shortest_ms': assignment.min_interval_ms, 'questions': assignment.questions}]
    digest = sha256(json.dumps(labels).encode()).hexdigest()
    if digest not in snapshots:
        snapshots[digest] = label.study.snapshots.create(digest=digest, labels=labels)
    return snapshots[digest]


class Migration(migrations.Migration):

    dependencies = [
        ('studies', '0002_scheme'),
        ('work', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='assignment',
            name='includes',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='assignment',
            name='labels',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='assignment',
            name='open',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='assignment',
            name='position_ms',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='assignment',
            name='snapshot',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='studies.snapshot'),
        ),
        migrations.AddField(
            model_name='reference',
            name='labels',
            field=models.JSONField(default=list),
        ),
        migrations.RunPython(label_marks),
        migrations.RemoveField(
            model_name='assignment',
            name='min_interval_ms',
        ),
        migrations.RemoveField(
            model_name='assignment',
            name='open_ms',
        ),
        migrations.RemoveField(
            model_name='assignment',
            name='questions',
        ),
    ]
