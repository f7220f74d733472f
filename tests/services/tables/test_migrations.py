import sqlite3
from contextlib import closing
from pathlib import Path

from tests.site import Site

RELEASE = Path(__file__).parents[2] / "stored" / "0.1.0"
CHECK = """
from game.services.tables import export
from game.services.tables.storage import store
done = Episode.objects.filter_revealed()
for episode in done:
    table = store.load_table(episode.code)
    stored = [(seat.finish, seat.place, seat.turns, seat.bot_turns) for seat in table.seats]
    outcomes = table.compute_seat_outcomes()
    assert stored == [(outcome.finish, outcome.place, outcome.turns, outcome.bot_turns) for outcome in outcomes]
lines = "".join(export.stream_export(done, "seats", "jsonl"))
print(sorted({episode.game for episode in done}), '"finish":"won"' in lines, '"duplicates":0' in lines)
print(Episode.objects.filter(game="strips").values("secret_group").distinct().count(), done.count())
"""


def test_released_games_gain_placings_and_new_figures_and_shared_seeds_are_sealed(tmp_path):
    with closing(sqlite3.connect(tmp_path / "eleusis.sqlite3")) as database:
        database.executescript((RELEASE / "site.sql").read_text())
        live_strips = "game = 'strips' AND status = 'live'"
        database.execute(f"UPDATE game_episode SET seed_typed = 1, host_browser = 'a' WHERE {live_strips}")
        database.commit()
    site = Site(tmp_path)
    assert site.run_management_command("migrate").returncode == 0
    assert site.run_shell(CHECK).splitlines() == ["['cards', 'strips'] True True", "2 2"]
