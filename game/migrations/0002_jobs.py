from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("game", "0001_initial")]

    operations = [
        migrations.RemoveIndex("episode", "tables_with_errands"),
        migrations.RenameField("episode", "has_errands", "has_jobs"),
        migrations.AddIndex(
            "episode", models.Index(models.F("has_jobs"), condition=models.Q(has_jobs=True), name="tables_with_jobs")
        ),
    ]
