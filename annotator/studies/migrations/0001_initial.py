import annotator.web.links
import annotator.studies.models.study
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('simulated', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('label', models.CharField(default='engaged', max_length=60)),
                ('instructions', models.TextField(default="This video comes from a camera worn on someone's head. Imagine that you are that person, and mark each stretch in which you are **engaged**: some object has caught your interest, and you pause what you were doing to find out more about it.\n\nPeople who are engaged often:\n\n- move in or lean toward the object,\n- keep their eyes on it for a while,\n- look at it from another side,\n- pick it up or touch it.\n\nMerely standing still, as in a queue, does not count, and neither does a passing glance. A person can be engaged while walking, for instance slowly along a shelf.\n\nMake each interval tight: start when the interest begins, and end as soon as it is over.\n")),
                ('consent', models.TextField(blank=True)),
                ('questions', models.JSONField(default=annotator.studies.models.study.engagement_questions)),
                ('min_interval_ms', models.PositiveIntegerField(default=1000)),
                ('must_watch', models.BooleanField(default=True)),
                ('pass_score', models.FloatField(default=0.6)),
                ('chunk_s', models.PositiveIntegerField(default=180)),
                ('overlap_s', models.PositiveIntegerField(default=20)),
                ('proxy_fps', models.PositiveSmallIntegerField(default=15)),
                ('proxy_longest_side', models.PositiveSmallIntegerField(default=640)),
                ('annotators_per_chunk', models.PositiveSmallIntegerField(default=10)),
                ('stop_early', models.BooleanField(default=False)),
                ('consensus_rule', models.CharField(choices=[('weighted', 'Weighted'), ('majority', 'Majority')], default='weighted', max_length=10)),
            ],
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('viewer', 'Viewer'), ('owner', 'Owner')], max_length=10)),
                ('token', models.CharField(default=annotator.web.links.new_token, max_length=32, unique=True)),
                ('expires_at', models.DateTimeField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='studies.study')),
            ],
        ),
        migrations.CreateModel(
            name='Video',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('recorder', models.CharField(blank=True, max_length=100)),
                ('scenario', models.CharField(blank=True, max_length=100)),
                ('released', models.BooleanField(default=False)),
                ('private_stretches', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('content_hash', models.CharField(max_length=64)),
                ('source_key', models.CharField(max_length=500)),
                ('state', models.CharField(choices=[('preparing', 'Preparing'), ('ready', 'Ready')], default='preparing', max_length=10)),
                ('duration_ms', models.PositiveIntegerField(default=0)),
                ('fps', models.PositiveSmallIntegerField(default=15)),
                ('width', models.PositiveSmallIntegerField(default=0)),
                ('height', models.PositiveSmallIntegerField(default=0)),
                ('proxy_key', models.CharField(blank=True, max_length=500)),
                ('thumbnails', models.JSONField(default=dict)),
                ('motion_key', models.CharField(blank=True, max_length=500)),
                ('warnings', models.JSONField(default=list)),
                ('blacked_out', models.JSONField(default=list)),
                ('withdrawn_key', models.CharField(blank=True, max_length=500)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='videos', to='studies.study')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=annotator.web.links.new_token, max_length=32, unique=True)),
                ('name', models.CharField(max_length=255)),
                ('size', models.PositiveBigIntegerField()),
                ('fingerprint', models.CharField(blank=True, max_length=100)),
                ('received', models.PositiveBigIntegerField(default=0)),
                ('pieces', models.JSONField(default=list)),
                ('touched_at', models.DateTimeField(auto_now=True)),
                ('refusal', models.TextField(blank=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='studies.study')),
                ('video', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='studies.video')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Example',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start_ms', models.PositiveIntegerField()),
                ('end_ms', models.PositiveIntegerField()),
                ('caption', models.CharField(max_length=300)),
                ('media_key', models.CharField(blank=True, max_length=500)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='examples', to='studies.study')),
                ('video', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='examples', to='studies.video')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Chunk',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start_ms', models.PositiveIntegerField()),
                ('end_ms', models.PositiveIntegerField()),
                ('media_key', models.CharField(blank=True, max_length=500)),
                ('thumbnails', models.JSONField(default=dict)),
                ('withdrawn', models.BooleanField(default=False)),
                ('wanted', models.PositiveSmallIntegerField()),
                ('priority', models.FloatField(default=0)),
                ('taken', models.PositiveSmallIntegerField(default=0)),
                ('submitted', models.PositiveSmallIntegerField(default=0)),
                ('video', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='chunks', to='studies.video')),
            ],
            options={
                'ordering': ['video_id', 'start_ms'],
            },
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('viewer', 'Viewer'), ('owner', 'Owner')], max_length=10)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='studies.study')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('study', 'user'), name='one_role_per_member')],
            },
        ),
        migrations.AddConstraint(
            model_name='video',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='one_video_per_name'),
        ),
        migrations.AddConstraint(
            model_name='video',
            constraint=models.UniqueConstraint(fields=('study', 'content_hash'), name='one_video_per_content'),
        ),
        migrations.AddIndex(
            model_name='chunk',
            index=models.Index(condition=models.Q(('taken__lt', models.F('wanted'))), fields=['video'], name='open_chunks'),
        ),
    ]
