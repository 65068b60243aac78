import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('studies', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Highlights',
            fields=[
                ('video', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='highlights', serialize=False, to='studies.video')),
                ('basis', models.CharField(choices=[('consensus', 'Consensus, with corrections'), ('prediction', "The model's prediction")], default='consensus', max_length=10)),
                ('max_seconds', models.PositiveIntegerField(blank=True, null=True)),
                ('key', models.CharField(blank=True, max_length=500)),
                ('stretches', models.JSONField(default=list)),
                ('duration_ms', models.PositiveIntegerField(default=0)),
            ],
        ),
    ]
