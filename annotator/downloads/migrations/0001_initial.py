import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0009_faces"),
    ]

    operations = [
        migrations.CreateModel(
            name="Download",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("what", models.CharField(max_length=20)),
                ("query", models.JSONField()),
                ("for_spreadsheets", models.BooleanField()),
                ("title", models.CharField(max_length=200)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("facts", models.BinaryField(default=b"")),
                ("version", models.CharField(blank=True, max_length=32)),
                ("key", models.CharField(blank=True, max_length=100)),
                ("finished_at", models.DateTimeField(null=True)),
                ("name", models.CharField(blank=True, max_length=255)),
                ("size", models.PositiveBigIntegerField(null=True)),
                ("refusal", models.TextField(blank=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="downloads",
                        to="studies.member",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
    ]
