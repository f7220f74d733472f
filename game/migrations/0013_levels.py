from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('game', '0012_daily_puzzle'),
    ]

    operations = [
        migrations.AddField(
            model_name='episode',
            name='level',
            field=models.PositiveSmallIntegerField(help_text="Which of its game's levels it is, from 1.", null=True),
        ),
        migrations.AddIndex(
            model_name='episode',
            index=models.Index(models.F('host_user'), models.F('level'), condition=models.Q(('level__isnull', False)), name='levels_by_account'),
        ),
        migrations.AddIndex(
            model_name='episode',
            index=models.Index(models.F('host_browser'), models.F('level'), condition=models.Q(('level__isnull', False)), name='levels_by_browser'),
        ),
    ]
