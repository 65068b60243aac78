"""Apart from the one before, as PostgreSQL cannot alter a table in the transaction that filled another from it."""

from django.db import migrations, models

LISTENERS = [('nobody', 'Nobody'), ('team', 'Members, recorders and named coders'), ('everyone', 'Everyone, a crowd included')]


class Migration(migrations.Migration):

    dependencies = [('studies', '0006_films')]

    operations = [
        migrations.RemoveField('video', 'thumbnails'),
        migrations.RemoveField('chunk', 'media_key'),
        migrations.RemoveField('chunk', 'thumbnails'),
        migrations.RemoveField('example', 'media_key'),
        migrations.AddField('study', 'sound', models.CharField(choices=LISTENERS, default='nobody', max_length=10)),
        migrations.AddField('video', 'has_sound', models.BooleanField(null=True)),
        migrations.AddField('video', 'sound_key', models.CharField(blank=True, max_length=500)),
    ]
