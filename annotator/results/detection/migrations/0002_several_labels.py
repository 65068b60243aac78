"""Predictions get a label, and models and evaluations hold their videos' ids in place of names."""

from typing import Any

from django.db import migrations, models

DELETED = 0


def convert(apps: Any, schema_editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model(model).objects.using(schema_editor.connection.alias)

    def ids(names: list[str], study_id: int | None) -> list[int]:
        known = dict(rows("studies.Video").filter(study=study_id).values_list("name", "pk"))
        return [known.get(name, DELETED) for name in names]

    for model in rows("detection.TrainedModel"):
        label = rows("studies.Label").filter(study=model.study_id)
        model.label_keys = {"": label.get().key}
        model.video_ids = ids(model.video_names, model.study_id)
        model.save()
        model.predictions.update(label=model.label_keys[""])
        label.update(used=True)
    for evaluation in rows("detection.Evaluation").filter(ready=True):
        tested = evaluation.test_study_id if evaluation.split == "test" else evaluation.study_id
        figures = evaluation.figures
        figures["folds"] = [
            {"train": ids(fold["train"], evaluation.study_id), "test": ids(fold["test"], tested)}
            for fold in figures["folds"]
        ]
        # These began with the name of a recorder, who may ask to be forgotten.
        parts = (note.rpartition(" could not be tested") for note in figures["notes"])
        figures["notes"] = [f"A fold{middle}{end}" if middle else end for _, middle, end in parts]
        evaluation.save()


class Migration(migrations.Migration):
    dependencies = [("detection", "0001_initial"), ("studies", "0002_scheme")]

    operations = [
        migrations.AddField("trainedmodel", "wants_pictures", models.BooleanField(default=False)),
        migrations.AddField("trainedmodel", "pictures", models.BooleanField(default=False)),
        migrations.AddField("trainedmodel", "no_pictures_because", models.TextField(blank=True)),
        migrations.AddField("trainedmodel", "video_ids", models.JSONField(default=list)),
        migrations.AddField("trainedmodel", "label_keys", models.JSONField(default=dict)),
        migrations.AddField("prediction", "label", models.CharField(max_length=70, default=""), False),
        migrations.AddField("prediction", "pictures", models.BooleanField(default=False)),
        migrations.AddField("prediction", "unfamiliar", models.BooleanField(default=False)),
        migrations.AddField("evaluation", "pictures", models.BooleanField(default=True)),
        migrations.RunPython(convert),
    ]
