from typing import Any

from django.db import migrations

FIRST_RELEASE = {
    "strips": ["quick", "standard", "open-science", "closed-shop", "frontier"],
    "cards": ["novice", "easy", "medium", "hard"],
}


def record_presets(apps: Any, schema_editor: Any) -> None:
    """A site that has any of a game's presets was given all that the first release shipped."""
    Preset, InstalledPreset = apps.get_model("game", "Preset"), apps.get_model("game", "InstalledPreset")
    for game, names in FIRST_RELEASE.items():
        if Preset.objects.filter(game=game).exists():
            for name in names:
                InstalledPreset.objects.create(key=f"{game}/{name}", play_now=name == names[0])


def remove_presets_of_deleted_banks(apps: Any, schema_editor: Any) -> None:
    """The first release kept a bank's presets when the bank was deleted, though they could no longer be played."""
    banks = {"built-in", *apps.get_model("game", "Bank").objects.values_list("name", flat=True)}
    presets = list(apps.get_model("game", "Preset").objects.filter(game="cards").order_by("pk"))
    playable = [preset for preset in presets if preset.current.config["bank"] in banks]
    if not playable:  # A game must keep a Play now preset, which an admin can then mend.
        return
    for preset in presets:
        if preset not in playable:
            preset.delete()
    if not any(preset.play_now for preset in playable):
        playable[0].play_now = True
        playable[0].save()


def pool_ratings(apps: Any, schema_editor: Any) -> None:
    """Merge an account's lines of one kind under the newest name. Each name keeps its own sums within the line."""
    pooled: dict[tuple[int, int, str], Any] = {}
    for old in apps.get_model("game", "Rating").objects.order_by("-pk"):
        line = pooled.setdefault((old.revision_id, old.user_id, old.kind), old)
        line.by_name[old.name] = {"count": old.games, "total": old.total, "squares": old.squares}
        if line is not old:
            line.games += old.games
            line.total += old.total
            line.squares += old.squares
            old.delete()
    for line in pooled.values():
        line.save()


class Migration(migrations.Migration):
    dependencies = [("game", "0005_accounts_presets_and_boards")]

    operations = [
        migrations.RunPython(record_presets),
        migrations.RunPython(remove_presets_of_deleted_banks),
        migrations.RunPython(pool_ratings),
    ]
