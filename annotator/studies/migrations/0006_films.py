"""Films get rows of their own, each with the recipe that it was made by. No file is made again."""

import json
from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.utils import timezone

NAMED, CROWD = 1, 2
CUT = 'annotator.studies.design.examples:cut'
PREPARE = 'annotator.studies.videos.preparing:prepare'


def gather_films(apps: Any, schema_editor: Any) -> None:
    alias, Film = schema_editor.connection.alias, apps.get_model('studies', 'Film')
    for video in apps.get_model('studies', 'Video').objects.using(alias).iterator():
        chunks, examples = video.chunks.all(), video.examples.all()
        stored: list[tuple[int, int, int, str, dict[str, Any]]] = [
            (0, video.duration_ms, NAMED, video.proxy_key, video.thumbnails),
            *((each.start_ms, each.end_ms, CROWD, each.media_key, each.thumbnails) for each in chunks),
            *((each.start_ms, each.end_ms, CROWD, each.media_key, {}) for each in examples),
        ]
        Film.objects.using(alias).bulk_create(
            Film(
                video=video, start_ms=start_ms, end_ms=end_ms, audience=audience, key=key, thumbnails=thumbnails,
                made_by=_recipe(video.blacked_out, start_ms, end_ms),
            )
            for start_ms, end_ms, audience, key, thumbnails in stored
            if key
        )


def _recipe(black: list[list[int]], start_ms: int, end_ms: int) -> dict[str, Any]:
    inside = [[max(start, start_ms), min(end, end_ms)] for start, end in black if start < end_ms and end > start_ms]
    return {'private': inside, 'faces': '', 'sound': False, 'size': None}


def hand_over_examples(apps: Any, schema_editor: Any) -> None:
    """The job that prepares a video now cuts its examples too."""
    alias = schema_editor.connection.alias
    jobs = apps.get_model('jobs', 'Job').objects.using(alias)
    jobs.filter(function=CUT).delete()
    for example in apps.get_model('studies', 'Example').objects.using(alias).filter(media_key=''):
        arguments = {'video_id': example.video_id}
        jobs.get_or_create(
            key=f'{PREPARE} {json.dumps(arguments)}',
            state='pending',
            defaults={
                'function': PREPARE, 'arguments': arguments, 'lane': 'long', 'study_id': example.study_id,
                'title': f'Preparing: {example.video.name}', 'due_at': timezone.now(),
            },
        )


class Migration(migrations.Migration):

    dependencies = [('studies', '0005_awaited_videos'), ('jobs', '0002_urgency')]

    operations = [
        migrations.CreateModel(
            name='Film',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start_ms', models.PositiveIntegerField()),
                ('end_ms', models.PositiveIntegerField()),
                ('audience', models.PositiveSmallIntegerField(choices=[(0, 'Members'), (1, 'Named'), (2, 'Crowd')])),
                ('made_by', models.JSONField()),
                ('key', models.CharField(max_length=500)),
                ('thumbnails', models.JSONField(default=dict)),
                ('waveform_key', models.CharField(blank=True, max_length=500)),
                ('video', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='films', to='studies.video')),
            ],
            options={
                'ordering': ['audience', '-pk'],
                'indexes': [models.Index(fields=['video', 'start_ms'], name='films_by_start')],
            },
        ),
        migrations.RunPython(gather_films),
        migrations.RunPython(hand_over_examples),
    ]
