"""Corrections and consensus come to name their label, of which every study so far has one.

Weights, agreement and profiles are derived, so they are dropped and a job is queued to work them out again.
"""

import json
from functools import partial
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

AGREED = ("start_ms", "end_ms", "support", "people", "start_spread_ms", "end_spread_ms", "answers")
UPDATE_STUDY = "annotator.results.truth.updating:update_study"


def _rows(apps: Apps, schema_editor: BaseDatabaseSchemaEditor, app: str, model: str) -> Any:
    """A backup is migrated in a database of its own."""
    return apps.get_model(app, model).objects.using(schema_editor.connection.alias)


def name_the_label(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    rows = partial(_rows, apps, schema_editor)
    keys = dict(rows("studies", "Label").order_by("-pk").values_list("study", "key"))
    for row in rows("truth", "Correction").select_related("video").iterator():
        label = {"label": keys[row.video.study_id]}
        row.stretches = [label | stretch for stretch in row.stretches]
        row.marks = [label | {"answers": {}} | mark for mark in row.marks]
        row.save()
    for row in rows("truth", "VideoConsensus").select_related("video").iterator():
        agreed = [[interval[name] for name in AGREED] for interval in row.intervals]
        row.labels = {keys[row.video.study_id]: {"agreed": agreed, "seen": row.seen}} if row.seen else {}
        row.standings = {}
        row.save()


def ask_for_updates(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    rows = partial(_rows, apps, schema_editor)
    rows("truth", "Profile").all().delete()
    analyses = rows("truth", "Analysis").all()
    analyses.update(figures=None, changes=models.F("changes") + 1)
    for study_id in analyses.values_list("pk", flat=True):
        arguments = {"study": study_id}
        job = {"function": UPDATE_STUDY, "arguments": arguments, "lane": "long", "study_id": study_id}
        rows("jobs", "Job").get_or_create(
            key=f"{UPDATE_STUDY} {json.dumps(arguments)}",
            state="pending",
            defaults=job | {"title": "Weights and agreement"},
        )


class Migration(migrations.Migration):
    dependencies = [("truth", "0001_initial"), ("studies", "0002_scheme"), ("jobs", "0002_urgency")]

    operations = [
        migrations.AddField("videoconsensus", "labels", models.JSONField(default=dict)),
        migrations.AddField("videoconsensus", "lacks_labels", models.BooleanField(default=False)),
        migrations.AddField("videoconsensus", "changed_at", models.PositiveBigIntegerField(default=0)),
        migrations.AddField("analysis", "all_changed_at", models.PositiveBigIntegerField(default=0)),
        migrations.AddField("analysis", "reliabilities", models.JSONField(default=dict)),
        migrations.AddField("profile", "labels", models.JSONField(default=dict)),
        migrations.AddField("profile", "compared_ms", models.PositiveBigIntegerField(default=0)),
        migrations.AddField("profile", "rejected", models.PositiveIntegerField(default=0)),
        migrations.AddField("profile", "tests", models.PositiveIntegerField(default=0)),
        migrations.AddField("profile", "checks", models.PositiveIntegerField(default=0)),
        migrations.RemoveField("analysis", "reliability"),
        migrations.RemoveField("videoconsensus", "agreement"),
        migrations.RunPython(name_the_label, migrations.RunPython.noop),
        migrations.RemoveField("videoconsensus", "intervals"),
        migrations.RemoveField("videoconsensus", "seen"),
        migrations.RunPython(ask_for_updates, migrations.RunPython.noop),
    ]
