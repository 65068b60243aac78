from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('work', '0002_scheme'),
    ]

    operations = [
        migrations.AddField(
            model_name='annotator',
            name='next_recorder',
            field=models.CharField(blank=True, max_length=200),
        ),
    ]
