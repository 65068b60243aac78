import annotator.crowd.models
import annotator.web.links
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('studies', '0001_initial'),
        ('work', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Budget',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('currency', models.CharField(max_length=3)),
                ('cap_cents', models.PositiveIntegerField(default=0)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='budget', to='studies.study')),
            ],
        ),
        migrations.CreateModel(
            name='Recruitment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('platform_name', models.CharField(max_length=30)),
                ('key', models.CharField(default=annotator.web.links.new_token, max_length=40, unique=True)),
                ('title', models.CharField(max_length=128)),
                ('description', models.TextField()),
                ('settings', models.JSONField(default=dict)),
                ('completion_code', models.CharField(default=annotator.crowd.models.new_code, max_length=20)),
                ('entry_url', models.CharField(blank=True, max_length=500)),
                ('clips', models.PositiveSmallIntegerField()),
                ('reading_minutes', models.PositiveSmallIntegerField()),
                ('minutes', models.PositiveIntegerField()),
                ('currency', models.CharField(max_length=3)),
                ('reward_cents', models.PositiveIntegerField()),
                ('fee_cents', models.PositiveIntegerField(default=0)),
                ('balance_cents', models.BigIntegerField(null=True)),
                ('places', models.PositiveIntegerField()),
                ('places_sent', models.PositiveIntegerField(default=0)),
                ('most_places', models.PositiveIntegerField()),
                ('remote_id', models.CharField(blank=True, max_length=128)),
                ('phase', models.CharField(default='draft', max_length=10)),
                ('request', models.CharField(blank=True, choices=[('draft', 'Saving'), ('publish', 'Opening'), ('pause', 'Pausing'), ('stop', 'Stopping')], max_length=10)),
                ('excluded_sent', models.JSONField(default=list)),
                ('launched_at', models.DateTimeField(null=True)),
                ('stopped_at', models.DateTimeField(null=True)),
                ('synced_at', models.DateTimeField(null=True)),
                ('trouble', models.TextField(blank=True)),
                ('refusal', models.TextField(blank=True)),
                ('launched_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='recruitments', to='studies.study')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('remote_id', models.CharField(blank=True, max_length=128)),
                ('status', models.CharField(default='working', max_length=10)),
                ('arrived_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('approves_itself_at', models.DateTimeField(null=True)),
                ('decision', models.CharField(choices=[('pending', 'Pending'), ('approved', 'Approved'), ('rejected', 'Rejected')], default='pending', max_length=10)),
                ('decided_at', models.DateTimeField(null=True)),
                ('recruitment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='submissions', to='crowd.recruitment')),
                ('ticket', models.OneToOneField(on_delete=django.db.models.deletion.RESTRICT, related_name='submission', to='work.ticket')),
            ],
        ),
        migrations.CreateModel(
            name='Entry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('reward', 'Reward'), ('share', 'Pay for work done'), ('bonus', 'Bonus'), ('rejection', 'Rejection'), ('return', 'Request to return')], max_length=10)),
                ('key', models.CharField(default=annotator.web.links.new_token, max_length=40, unique=True)),
                ('cents', models.PositiveIntegerField(default=0)),
                ('fee_cents', models.PositiveIntegerField(default=0)),
                ('ground', models.CharField(blank=True, max_length=20)),
                ('message', models.TextField(blank=True)),
                ('state', models.CharField(choices=[('due', 'Due'), ('sending', 'Sending'), ('sent', 'Sent'), ('done', 'Done'), ('unclear', 'Unclear'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='due', max_length=10)),
                ('note', models.TextField(blank=True)),
                ('alike_before', models.PositiveIntegerField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('sent_at', models.DateTimeField(null=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('submission', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='crowd.submission')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(fields=['recruitment', 'remote_id'], name='crowd_submi_recruit_8e2292_idx'),
        ),
        migrations.AddConstraint(
            model_name='entry',
            constraint=models.UniqueConstraint(condition=models.Q(('kind__in', ['reward', 'share', 'rejection']), models.Q(('state', 'cancelled'), _negated=True)), fields=('submission', 'kind'), name='one_decision_of_a_kind'),
        ),
    ]
