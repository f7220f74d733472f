import pytest

from game.engines.strips import notebook
from game.engines.strips.config import PRESETS
from game.engines.strips.draws import draw_setup
from game.engines.strips.engine import Engine
from game.engines.strips.game import STRIPS
from game.engines.strips.rule_names import parse_rule
from game.engines.strips.strip import PASS
from tests.benchmarks import race

BOT_NAMES = ["student", "postdoc", "professor", "openbook", "hoarder"]


def iter_decisions(name, preset="quick"):
    """Yield a bot's every view and move, in several games."""
    for seed in range(10):
        engine = Engine(draw_setup(PRESETS[preset].config, seed))
        bots = [STRIPS.create_bot(bot_name, seed, seat) for seat, bot_name in enumerate(BOT_NAMES)]
        engine.begin()
        while not engine.is_over:
            moves = [bot.choose_move(engine.get_seat_view(seat)) for seat, bot in enumerate(bots)]
            yield engine.get_seat_view(BOT_NAMES.index(name)), moves[BOT_NAMES.index(name)]
            engine.resolve(moves)


def is_hypothesis_consistent(view, move):
    hypothesis = parse_rule(move.hypothesis)
    return all(hypothesis.get_verdict(clue.strip) is clue.verdict for clue in notebook.list_seat_clues(view))


def test_a_student_forgets_old_clues_and_runs_only_strips_that_should_pass():
    decisions = list(iter_decisions("student"))
    assert not all(is_hypothesis_consistent(view, move) for view, move in decisions)
    assert {parse_rule(move.hypothesis).get_verdict(move.experiment) for _, move in decisions if move.experiment} == {
        PASS
    }


def test_a_postdocs_hypothesis_fits_every_clue_and_is_in_its_notes():
    for view, move in iter_decisions("postdoc"):
        assert is_hypothesis_consistent(view, move)
        assert parse_rule(move.hypothesis).words in move.notes


def test_a_professor_experiments_exactly_while_several_rules_remain():
    for view, move in iter_decisions("professor"):
        assert bool(move.experiment) == (not view.test and notebook.find_remaining_rules(view).bit_count() > 1)


@pytest.mark.parametrize("name", ["student", "postdoc", "professor"])
def test_each_bot_claims_and_does_not_experiment_in_the_same_move(name):
    claiming_moves = [move for _, move in iter_decisions(name, "race") if move.claim]
    assert {move.experiment for move in claiming_moves} == {""}


@pytest.mark.parametrize(("bot", "rival"), [matchup[:2] for matchup in race.LADDER])
def test_each_bot_wins_well_over_its_share_against_four_of_the_next(bot, rival):
    assert race.compute_win_rate(bot, [rival] * 4, range(100)) > 0.3


def test_rated_race_seats_one_of_each_and_older_boards_keep_their_bots():
    line_up = STRIPS.players.get_lineup
    assert line_up(PRESETS["race"].config) == ("student", "postdoc", "professor", "strategist")
    assert line_up(PRESETS["quick"].config) == ("openbook", "hoarder", "freerider", "strategist")
