import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('studies', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Evaluation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('split', models.CharField(max_length=10)),
                ('methods', models.JSONField()),
                ('trees', models.PositiveIntegerField(default=2400, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000)])),
                ('title', models.TextField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('ready', models.BooleanField(default=False)),
                ('labels_stamp', models.CharField(blank=True, max_length=64)),
                ('figures', models.JSONField(null=True)),
                ('plots', models.JSONField(default=list)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='evaluations', to='studies.study')),
                ('test_study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='studies.study')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='TrainedModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('method', models.CharField(blank=True, max_length=40)),
                ('trees', models.PositiveIntegerField(default=2400, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000)])),
                ('uploaded_as', models.CharField(blank=True, max_length=255)),
                ('file_key', models.CharField(blank=True, max_length=500)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('ready', models.BooleanField(default=False)),
                ('video_count', models.PositiveIntegerField(default=0)),
                ('labelled_ms', models.PositiveBigIntegerField(default=0)),
                ('video_names', models.JSONField(default=list)),
                ('labels_stamp', models.CharField(blank=True, max_length=64)),
                ('held_out', models.JSONField(null=True)),
                ('untested_because', models.TextField(blank=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='trained_models', to='studies.study')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Choice',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='model_choice', serialize=False, to='studies.study')),
                ('by_hand', models.BooleanField(default=False)),
                ('least_sure_first', models.BooleanField(default=False)),
                ('model', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='detection.trainedmodel')),
            ],
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('basis', models.CharField(choices=[('unseen', 'This model did not train on this video.'), ('held_out', 'Predicted by the same method, trained without this video.'), ('trained_on', 'This model trained on this video, and there is no version of it that did not. The prediction therefore looks better than it would on new video.')], max_length=10)),
                ('marks', models.JSONField()),
                ('scores', models.BinaryField()),
                ('video', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='studies.video')),
                ('model', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='detection.trainedmodel')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('model', 'video'), name='one_prediction_per_model')],
            },
        ),
    ]
