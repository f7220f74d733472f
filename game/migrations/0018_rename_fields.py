"""Rename six fields in Python only. Each keeps its column, so no table is rebuilt."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("game", "0017_host_and_seat_indexes"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="classroom",
                    name="door_open",
                    field=models.BooleanField(db_column="door_open", default=True),
                ),
                migrations.RenameField(
                    model_name="classroom",
                    old_name="door_open",
                    new_name="is_enrolment_open",
                ),
                migrations.AlterField(
                    model_name="episode",
                    name="renewed_turn",
                    field=models.PositiveIntegerField(
                        db_column="renewed_turn", default=0, help_text="The last turn whose clock downtime renewed."
                    ),
                ),
                migrations.RenameField(
                    model_name="episode",
                    old_name="renewed_turn",
                    new_name="last_extended_turn",
                ),
                migrations.AlterField(
                    model_name="participant",
                    name="asked_by",
                    field=models.CharField(
                        blank=True,
                        db_column="asked_by",
                        help_text="Another browser that says it is theirs.",
                        max_length=64,
                    ),
                ),
                migrations.RenameField(
                    model_name="participant",
                    old_name="asked_by",
                    new_name="requesting_browser",
                ),
                migrations.AlterField(
                    model_name="seat",
                    name="missed_running",
                    field=models.PositiveSmallIntegerField(db_column="missed_running", default=0),
                ),
                migrations.RenameField(
                    model_name="seat",
                    old_name="missed_running",
                    new_name="consecutive_missed_turns",
                ),
                migrations.AlterField(
                    model_name="seat",
                    name="has_link",
                    field=models.BooleanField(
                        db_column="has_link",
                        default=False,
                        help_text="Its player had the gallery link before sitting down.",
                    ),
                ),
                migrations.RenameField(
                    model_name="seat",
                    old_name="has_link",
                    new_name="has_gallery_link",
                ),
                migrations.AlterField(
                    model_name="seat",
                    name="asked_by",
                    field=models.CharField(
                        blank=True,
                        db_column="asked_by",
                        help_text="Another browser that says it is its player's.",
                        max_length=64,
                    ),
                ),
                migrations.RenameField(
                    model_name="seat",
                    old_name="asked_by",
                    new_name="requesting_browser",
                ),
            ]
        )
    ]
