from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("game", "0006_pool_ratings_and_record_presets")]

    operations = [
        migrations.AddConstraint(
            "rating",
            models.UniqueConstraint(
                models.F("revision"), models.F("user"), models.F("kind"), name="one_rating_an_entrant"
            ),
        ),
    ]
