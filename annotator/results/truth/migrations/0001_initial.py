import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('studies', '0001_initial'),
        ('work', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Analysis',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='analysis', serialize=False, to='studies.study')),
                ('changes', models.PositiveBigIntegerField(default=0)),
                ('reliability', models.JSONField(null=True)),
                ('fitted_from', models.PositiveBigIntegerField(default=0)),
                ('figures', models.JSONField(null=True)),
                ('finished_from', models.PositiveBigIntegerField(default=0)),
                ('took_s', models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Correction',
            fields=[
                ('video', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='correction', serialize=False, to='studies.video')),
                ('stretches', models.JSONField(default=list)),
                ('marks', models.JSONField(default=list)),
                ('version', models.PositiveIntegerField(default=0)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Profile',
            fields=[
                ('annotator', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='profile', serialize=False, to='work.annotator')),
                ('chunks', models.PositiveIntegerField()),
                ('seen_ms', models.PositiveBigIntegerField()),
                ('active_ms', models.PositiveBigIntegerField(null=True)),
                ('pace', models.FloatField(null=True)),
                ('watched_share', models.FloatField(null=True)),
                ('agreement', models.FloatField(null=True)),
                ('bias', models.FloatField(null=True)),
                ('test_score', models.FloatField(null=True)),
                ('check_score', models.FloatField(null=True)),
                ('flags', models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name='VideoConsensus',
            fields=[
                ('video', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='consensus', serialize=False, to='studies.video')),
                ('intervals', models.JSONField(default=list)),
                ('seen', models.JSONField(default=list)),
                ('people', models.PositiveIntegerField(default=0)),
                ('agreement', models.FloatField(null=True)),
                ('provisional', models.BooleanField(default=True)),
                ('standings', models.JSONField(default=dict)),
                ('made_from', models.PositiveBigIntegerField(default=0)),
                ('fitted_from', models.PositiveBigIntegerField(default=0)),
            ],
        ),
    ]
