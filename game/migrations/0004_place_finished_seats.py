"""Fill in, for tables that were stored without them, each seat's placing and the group of a shared secret."""

from typing import Any

import msgspec
from django.db import migrations

from game.engines.registry import GAMES


def place_seats(apps: Any, schema_editor: Any) -> None:
    """Fold each finished game with its engine, which reads the events of every release.

    Its results gain any figure that is new, and keep those that were stored.
    """
    episodes, seats = apps.get_model("game", "Episode").objects, apps.get_model("game", "Seat").objects
    for episode in episodes.filter(status="done").only("game", "setup", "results").iterator():
        game = GAMES[episode.game]
        match = game.rules.match(msgspec.json.decode(episode.setup, type=game.rules.setup_type))
        events = episode.events.order_by("number").values_list("data", flat=True)
        for event in game.records.read_events(f"[{','.join(events)}]"):
            match.apply(event)
        results = msgspec.to_builtins(match.results(match.aliases))
        episodes.filter(pk=episode.pk).update(results=results | episode.results)
        left = list(episode.seats.filter(left=True).values_list("number", flat=True))
        for number, placing in enumerate(game.records.placings(match, left)):
            seats.filter(episode=episode, number=number).update(
                finish=placing.finish,
                place=placing.place,
                turns=placing.turns,
                bot_turns=placing.bot_turns,
                forfeit=placing.forfeit,
            )


def group_typed_seeds(apps: Any, schema_editor: Any) -> None:
    episodes = apps.get_model("game", "Episode").objects
    for episode in episodes.filter(status__in=["lobby", "live"], seed_typed=True):
        same_seed = episodes.filter(game=episode.game, seed=episode.seed)
        if episode.host_user_id:
            same_seed.filter(host_user=episode.host_user_id).update(secret_group=episode.code)
        elif episode.host_browser:
            same_seed.filter(host_browser=episode.host_browser).update(secret_group=episode.code)


def allow_hints_in_practice(apps: Any, schema_editor: Any) -> None:
    apps.get_model("game", "Episode").objects.filter(kind="practice", status="live").update(hints_allowed=True)


class Migration(migrations.Migration):
    dependencies = [("game", "0003_seals_hints_and_placings")]

    operations = [
        migrations.RunPython(place_seats, migrations.RunPython.noop),
        migrations.RunPython(group_typed_seeds, migrations.RunPython.noop),
        migrations.RunPython(allow_hints_in_practice, migrations.RunPython.noop),
    ]
