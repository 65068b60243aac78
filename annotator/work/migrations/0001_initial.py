import annotator.web.links
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('studies', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Annotator',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('identity', models.CharField(blank=True, max_length=200)),
                ('role', models.CharField(choices=[('crowd', 'Crowd'), ('recorder', 'Recorder')], default='crowd', max_length=10)),
                ('recorder', models.CharField(blank=True, max_length=200)),
                ('excluded', models.BooleanField(default=False)),
                ('failed_test', models.BooleanField(default=False)),
                ('consent', models.TextField(blank=True)),
                ('consented_at', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotators', to='studies.study')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('label', 'Label'), ('practice', 'Practice'), ('test', 'Test'), ('check', 'Check')], default='label', max_length=10)),
                ('start_ms', models.PositiveIntegerField()),
                ('end_ms', models.PositiveIntegerField()),
                ('fps', models.PositiveSmallIntegerField()),
                ('questions', models.JSONField(default=list)),
                ('min_interval_ms', models.PositiveIntegerField(default=0)),
                ('must_watch', models.BooleanField(default=False)),
                ('marks', models.JSONField(default=list)),
                ('open_ms', models.PositiveIntegerField(null=True)),
                ('watched', models.JSONField(default=list)),
                ('active_ms', models.PositiveIntegerField(default=0)),
                ('writer', models.CharField(blank=True, max_length=32)),
                ('sequence', models.PositiveIntegerField(default=0)),
                ('state', models.CharField(choices=[('working', 'Working'), ('released', 'Released'), ('skipped', 'Skipped'), ('submitted', 'Submitted')], default='working', max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('touched_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('submitted_at', models.DateTimeField(null=True)),
                ('score', models.FloatField(null=True)),
                ('review', models.CharField(choices=[('pending', 'Pending'), ('approved', 'Approved'), ('rejected', 'Rejected')], default='pending', max_length=10)),
                ('review_reason', models.TextField(blank=True)),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='work.annotator')),
                ('chunk', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='assignments', to='studies.chunk')),
                ('video', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='studies.video')),
            ],
        ),
        migrations.CreateModel(
            name='OpenLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=annotator.web.links.new_token, max_length=40, unique=True)),
                ('cap', models.PositiveIntegerField(default=30)),
                ('quota', models.PositiveIntegerField(default=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('revoked_at', models.DateTimeField(null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='open_links', to='studies.study')),
            ],
        ),
        migrations.CreateModel(
            name='Problem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='problems', to='work.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Reference',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('use', models.CharField(blank=True, choices=[('practice', 'Practice clip'), ('test', 'Entry test'), ('check', 'Hidden check')], max_length=10)),
                ('marks', models.JSONField(default=list)),
                ('chunk', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='reference', to='studies.chunk')),
            ],
        ),
        migrations.CreateModel(
            name='Ticket',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=annotator.web.links.new_token, max_length=40, unique=True)),
                ('quota', models.PositiveIntegerField(null=True)),
                ('finish_route', models.CharField(blank=True, max_length=100)),
                ('newcomer', models.BooleanField(default=False)),
                ('network', models.CharField(blank=True, max_length=16)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('revoked_at', models.DateTimeField(null=True)),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tickets', to='work.annotator')),
                ('open_link', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='tickets', to='work.openlink')),
            ],
        ),
        migrations.AddField(
            model_name='assignment',
            name='ticket',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='assignments', to='work.ticket'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='one_annotator_per_name'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(condition=models.Q(('identity', ''), _negated=True), fields=('study', 'identity'), name='one_annotator_per_identity'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['state', 'touched_at'], name='work_assign_state_bb4f3b_idx'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('annotator', 'chunk'), name='never_twice_to_one_person'),
        ),
    ]
