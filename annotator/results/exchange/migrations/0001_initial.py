import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('studies', '0001_initial'),
        ('work', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('preview', 'Preview'), ('done', 'Done'), ('undone', 'Undone')], default='preview', max_length=10)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('file_names', models.JSONField(default=list)),
                ('options', models.JSONField(default=dict)),
                ('preview', models.JSONField(default=dict)),
                ('corrections', models.JSONField(default=dict)),
                ('references', models.JSONField(default=dict)),
                ('assignments', models.ManyToManyField(related_name='imports', to='work.assignment')),
                ('new_annotators', models.ManyToManyField(related_name='imports', to='work.annotator')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to='studies.study')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='PendingFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('data', models.BinaryField()),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='files', to='exchange.import')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
    ]
