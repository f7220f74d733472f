from django.db import migrations, models

import game.models.names


class Migration(migrations.Migration):
    dependencies = [("game", "0004_place_finished_seats")]

    operations = [
        migrations.CreateModel(
            "FirstAdminLink",
            [
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            "InstalledPreset",
            [
                (
                    "key",
                    models.CharField(
                        help_text="Its game and name, like strips/quick.",
                        max_length=61,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("play_now", models.BooleanField(default=False, help_text="It shipped as the Play now preset.")),
            ],
        ),
        migrations.AlterField(
            "preset",
            "name",
            game.models.names.NameField(
                help_text="What players pick and programs type, like open-science.", max_length=40
            ),
        ),
        migrations.RenameField("revision", "marks", "bot_scores"),
        migrations.AlterField(
            "revision",
            "bot_scores",
            models.JSONField(default=dict, help_text="What each bot scores in a rated seat, as far as is known."),
        ),
        migrations.AddField(
            "rating",
            "by_name",
            models.JSONField(default=dict, help_text="The sums below, for each name that it has used."),
        ),
        migrations.AlterField(
            "rating", "name", models.CharField(help_text="The name under which it last played.", max_length=200)
        ),
        migrations.RemoveConstraint("rating", "one_rating_an_entrant"),
    ]
