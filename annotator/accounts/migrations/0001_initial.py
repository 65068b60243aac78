from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('email', models.EmailField(max_length=254, unique=True)),
                ('is_admin', models.BooleanField(default=False, help_text='Runs this installation: the first account.')),
                ('may_spend', models.BooleanField(default=False, help_text="May pay a crowd from this installation's accounts.")),
                ('token_hash', models.CharField(blank=True, db_index=True, max_length=64)),
            ],
            options={
                'abstract': False,
            },
        ),
    ]
