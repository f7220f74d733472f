import pytest

from game.engines.registry import GAMES
from game.engines.strips.config import PRESETS
from game.engines.strips.draws import draw_setup
from game.engines.strips.engine import Engine
from game.engines.strips.screens.stakes import estimate_publishing


@pytest.mark.parametrize(("preset", "game_count"), [("race", 150), ("quick", 60), ("open-science", 20)])
def test_estimated_credit_approximates_actual_credit(preset, game_count):
    estimated_credit = actual_credit = 0
    for seed in range(game_count):
        engine = Engine(draw_setup(PRESETS[preset].config, seed))
        engine.begin()
        names = ["openbook", "openbook", "openbook", "hoarder", "freerider"]
        bots = [GAMES["strips"].create_bot(name, seed, seat) for seat, name in enumerate(names)]
        while not engine.is_over:
            view = engine.get_seat_view(0)
            if view.desk.pending:
                estimated_credit += estimate_publishing(view, view.desk.pending).earns
            engine.resolve([bot.choose_move(engine.get_seat_view(seat)) for seat, bot in enumerate(bots)])
        actual_credit += engine.get_public_view().scoreboard[0].credit
    assert estimated_credit == pytest.approx(actual_credit, rel=0.3)
