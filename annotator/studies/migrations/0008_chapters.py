"""Videos of several files, and when a study last changed who hears its sound."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('studies', '0007_sound'),
    ]

    operations = [
        migrations.AddField(
            model_name='study',
            name='sound_changed_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='video',
            name='began_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='video',
            name='stands_alone',
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name='Chapter',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('content_hash', models.CharField(db_index=True, max_length=64)),
                ('key', models.CharField(max_length=500)),
                ('video', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='chapters', to='studies.video')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
    ]
