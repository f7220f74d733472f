"""Correct stored text that was untrue: the ending of a game that a model's failure cut short, and race's summary."""

from typing import Any

from django.db import migrations
from django.db.models import Q

RACE_SUMMARY = "Three machines, and a prize for naming each rule early."


def mark_interrupted_episodes(apps: Any, schema_editor: Any) -> None:
    episodes = apps.get_model("game", "Episode").objects
    is_unfinished = Q(seats__finish="cut-short") | Q(seats__finish="lost", seats__turns=0)
    cut_short = episodes.filter(is_unfinished, ending="played", seats__kind="model")
    cut_short.exclude(seats__removed=True).update(ending="interrupted")


def clear_outdated_race_summary(apps: Any, schema_editor: Any) -> None:
    presets = apps.get_model("game", "Preset").objects
    for preset in presets.filter(game="strips", summary=RACE_SUMMARY, current__isnull=False):
        if preset.current.config.get("machines") != 3 or not preset.current.config.get("claimPrize"):
            presets.filter(pk=preset.pk).update(summary="")


class Migration(migrations.Migration):
    dependencies = [("game", "0015_heartbeat_and_message_keys")]

    operations = [
        migrations.RunPython(mark_interrupted_episodes, migrations.RunPython.noop),
        migrations.RunPython(clear_outdated_race_summary, migrations.RunPython.noop),
    ]
