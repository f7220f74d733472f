from statistics import fmean

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

from game.common.rng import create_rng
from game.engines.strips.bots.baselines import Freerider, Hoarder, Openbook
from game.engines.strips.bots.strategist import Strategist
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import PRESETS, Config
from game.engines.strips.draws import draw_setup
from game.engines.strips.engine import Engine
from game.engines.strips.moves import Move
from game.engines.strips.notebook import find_remaining_rules
from game.engines.strips.strip import NEIGHBOURS
from game.engines.strips.views import OpenTest

MIXED_RIVALS = [Openbook, Openbook, Hoarder, Freerider]
HOARDERS = [Hoarder] * 4
FREERIDERS = [Freerider] * 4
RULES = {rule.name: rule for rule in get_catalogue("classic").rules}


def start_game(config, seed=0, rule=None):
    setup = draw_setup(config, seed)
    engine = Engine(replace(setup, rule_id=RULES[rule].id) if rule else setup)
    engine.begin()
    return engine


def iter_moves(engine, rivals, bot=Strategist):
    """Play on with the bot in seat 0, and yield its move before each turn resolves."""
    bots = [bot_class(create_rng(engine.setup.seed, f"seat {seat}")) for seat, bot_class in enumerate([bot, *rivals])]
    while not engine.is_over:
        moves = [seat_bot.choose_move(engine.get_seat_view(seat)) for seat, seat_bot in enumerate(bots)]
        yield moves[0]
        engine.resolve(moves)


def play_game(config, rivals, seed=0, rule=None, bot=Strategist):
    engine = start_game(config, seed, rule)
    list(iter_moves(engine, rivals, bot))
    return engine


def play_and_get_standing(*args, **kwargs):
    return play_game(*args, **kwargs).public.scoreboard[0]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_new_strategist_each_turn_moves_as_a_reused_one(preset):
    engine = start_game(PRESETS[preset].config, seed=3)
    for move in iter_moves(engine, MIXED_RIVALS):
        assert Strategist(create_rng(3, "seat 0")).choose_move(engine.get_seat_view(0)) == move


@pytest.mark.parametrize(
    "config",
    [
        Config(rounds=4, test_every=20, test_strips=2),
        Config(experiment_cost=0, knowledge_pool=0, cite_pot=0),
        Config(experiment_cost=10, knowledge_pool=200, cite_pot=10, catalogue="frontier"),
        Config(rounds=60, test_every=2, test_strips=12, experiment_cost=0, cite_pot=10),
    ],
)
@pytest.mark.parametrize("rivals", [MIXED_RIVALS, [Strategist] * 4])
def test_its_moves_are_legal_and_explained_at_the_ends_of_every_range(config, rivals):
    engine = start_game(config)
    for move in iter_moves(engine, rivals):
        assert replace(engine.parse_reply(0, to_builtins(move)), scripted=True) == move
        assert move.notes


@pytest.mark.parametrize("preset", ["standard", "quick", "frontier"])
def test_it_outscores_every_baseline_in_its_seat(preset):
    def compute_mean_score(bot):
        return fmean(
            play_and_get_standing(PRESETS[preset].config, MIXED_RIVALS, seed, bot=bot).score for seed in range(20)
        )

    assert compute_mean_score(Strategist) > max(map(compute_mean_score, [Openbook, Hoarder, Freerider]))


def test_it_runs_no_experiment_when_nothing_pays():
    assert play_and_get_standing(Config(knowledge_pool=0, cite_pot=0), HOARDERS).experiments == 0


def test_it_stops_paying_once_it_knows_the_rule_if_citations_pay_nothing():
    engine = start_game(Config(knowledge_pool=200, cite_pot=0))
    remaining_counts = [
        find_remaining_rules(engine.get_seat_view(0)).bit_count()
        for move in iter_moves(engine, HOARDERS)
        if move.experiment
    ]
    assert min(remaining_counts) > 1
    assert engine.public.scoreboard[0].correct == engine.public.scoreboard[0].answered


def test_it_leaves_the_search_to_rivals_who_publish():
    config = Config(knowledge_pool=100, cite_pot=0)
    assert (
        play_and_get_standing(config, [Openbook] * 4).experiments < play_and_get_standing(config, HOARDERS).experiments
    )


def test_it_hoards_for_the_pool_and_publishes_for_citations():
    pool_standing = play_and_get_standing(Config(knowledge_pool=200, cite_pot=0.1), FREERIDERS)
    citation_standing = play_and_get_standing(Config(knowledge_pool=0, cite_pot=1.5), FREERIDERS)
    assert pool_standing.hoarded > pool_standing.published
    assert citation_standing.published > citation_standing.hoarded == 0


def test_its_hypothesis_keeps_a_hoarded_rule_secret():
    engine = play_game(Config(knowledge_pool=200, cite_pot=0), FREERIDERS)
    assert engine.rule.name in engine.desks[0].notes
    assert engine.desks[0].guesses == ()


def test_it_names_a_rule_that_the_corkboard_determines():
    assert play_and_get_standing(Config(), MIXED_RIVALS, rule="STARTS G").hypothesis == "STARTS G"


def test_it_publishes_beside_the_rarer_side_of_the_rule():
    # A quarter of the strips start with G, yet they fill half of every test.
    engine = play_game(PRESETS["open-science"].config, HOARDERS, rule="STARTS G")
    covered_strips = {neighbour for fact in engine.public.corkboard[:12] for neighbour in NEIGHBOURS[fact.strip]}
    assert fmean(strip[0] == "G" for strip in covered_strips) > 1 / 3


def test_it_keeps_earning_when_tests_reuse_strips():
    engine = start_game(Config(rounds=60, test_every=2, test_strips=12))
    list(iter_moves(engine, HOARDERS))
    reused_tests = [test for test in engine.public.tests if test.reused]
    assert fmean(test.credit[0] for test in reused_tests) > 0.9 * 12 * 4 * engine.config.cite_pot


def test_it_uses_the_balance_of_a_test():
    engine = start_game(Config(test_strips=2), rule="STARTS G")
    engine.resolve([Move(experiment="GRBY"), *[Move()] * 4])
    # Most rules that pass GRBY pass GRBB too, but one of the two must fail.
    view = replace(engine.get_seat_view(0), test=OpenTest(1, engine.turn, ["GRBY", "GRBB"], reused=True))
    assert Freerider(create_rng(0, "")).choose_move(view).answers == ("pass", "pass")
    assert Strategist(create_rng(0, "")).choose_move(view).answers == ("pass", "fail")


def test_it_learns_the_rule_from_settled_tests_alone():
    engine = play_game(Config(experiment_cost=10), FREERIDERS)
    assert engine.public.scoreboard[0].experiments == 0
    assert engine.public.tests[-1].correct[0] == engine.config.test_strips


def test_it_claims_an_uncertain_rule_only_if_the_penalty_is_small():
    def count_wrong_claims(penalty):
        config = replace(PRESETS["race"].config, claim_penalty=penalty)
        machines = [machine for seed in range(15) for machine in play_game(config, HOARDERS, seed).finished]
        return [claim.right for machine in machines for claim in machine.claims].count(False)

    assert count_wrong_claims(50) < count_wrong_claims(0) / 4


def test_it_hoards_more_when_a_clue_could_win_rivals_a_prize():
    def count_hoarded(prize):
        config = replace(PRESETS["race"].config, claim_prize=prize)
        return sum(play_and_get_standing(config, MIXED_RIVALS, seed).hoarded for seed in range(10))

    assert count_hoarded(24) > 2 * count_hoarded(0)
