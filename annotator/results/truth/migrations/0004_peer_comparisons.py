from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [('truth', '0003_settled')]

    operations = [migrations.RenameField('videoconsensus', 'standings', 'peer_comparisons')]
