"""Apart from the last migration, since PostgreSQL cannot alter a table in the transaction that filled it."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("detection", "0002_several_labels")]

    operations = [
        migrations.RemoveField("trainedmodel", "video_names"),
        migrations.RemoveField("trainedmodel", "untested_because"),
        migrations.RemoveField("evaluation", "title"),
        migrations.RemoveConstraint("prediction", "one_prediction_per_model"),
        migrations.AddConstraint(
            "prediction",
            models.UniqueConstraint(fields=("model", "video", "label"), name="one_prediction_per_label"),
        ),
    ]
