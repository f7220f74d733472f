"""The house game: bots playing the Play now preset, for whoever is in the lobby."""

from contextlib import suppress
from datetime import timedelta

from django.db import IntegrityError

from game.engines.registry import MAIN_GAME
from game.models import Episode, Preset
from game.services.tables import clock
from game.services.tables.seating import creation, occupants
from game.services.tables.storage.transactions import write_transaction

MAX_RETAINED_GAMES = 50
RESTART_DELAY = timedelta(seconds=20)
"""How long a finished game's end card stays before the next game starts."""


def ensure_house_game() -> str:
    """Return the code of the house game, first starting the next if it is time. Only viewers call this."""
    games = Episode.objects.filter(kind=Episode.Kind.HOUSE).order_by("-pk")
    latest_game = games.values_list("code", "status", "changed_at", named=True).first()
    if latest_game and (
        latest_game.status != Episode.Status.DONE or clock.now() - latest_game.changed_at < RESTART_DELAY
    ):
        return str(latest_game.code)
    preset = Preset.objects.select_related("current").get(game=MAIN_GAME.key, play_now=True)
    bot_names = MAIN_GAME.players.get_lineup(preset.config)
    seats = occupants.build_bot_seats([*bot_names, bot_names[0]])
    spec = creation.TableSpec(preset=preset, seats=seats, kind=Episode.Kind.HOUSE, turn_seconds=None, gallery="open")
    with suppress(IntegrityError):  # Another process started it first.
        creation.create_table(spec, None)
    with write_transaction():
        Episode.objects.filter(pk__in=list(games.values_list("pk", flat=True)[MAX_RETAINED_GAMES + 1 :])).delete()
    return games.values_list("code", flat=True)[0]
