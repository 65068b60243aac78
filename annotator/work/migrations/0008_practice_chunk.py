from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("work", "0007_spot_checks")]

    operations = [
        migrations.AlterField(
            model_name="reference",
            name="use",
            field=models.CharField(
                blank=True,
                choices=[("practice", "Practice chunk"), ("test", "Entry test"), ("check", "Hidden check")],
                max_length=10,
            ),
        ),
    ]
