"""Observation arrays encode only the information that is visible to the seat."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from msgspec.structs import replace

from eleusis.rl import episodes, parallel_env
from eleusis.rl.observations import ObservationEncoder, ObservationLayout
from game.engines.strips import notebook
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import PRESETS
from game.engines.strips.draws import draw_setup
from game.engines.strips.engine import Engine
from game.engines.strips.game import STRIPS as GAME
from game.engines.strips.strip import STRIP_INDICES, STRIPS
from tests.engines.strips.scenarios import play_turn, start_game, with_claim

CATALOGUE = get_catalogue("classic")
RULE_IDS = {rule.name: rule.id for rule in CATALOGUE.rules}


def get_observation_parts(engine, seat):
    layout = ObservationLayout(engine.config)
    observation = ObservationEncoder(layout).observe(engine.get_seat_view(seat))
    return {name: observation[part_slice] for name, part_slice in layout.slices.items()}


def get_nonzero_strips(part):
    return {STRIPS[index]: part[index] for index in np.flatnonzero(part)}


def test_each_part_holds_what_the_manual_says():
    engine = start_game("STARTS R", tests=["RRRR BBBB", "GRRR RGGG"], claim_prize=9, experiment_cost=2)
    play_turn(engine, "RBGY", "BRRR", "RYYY")
    play_turn(engine, "+", "+GGGG", with_claim("ENDS G"))
    play_turn(engine, "PF", "PP")
    play_turn(engine)
    play_turn(engine, "", "YYYB")
    parts = get_observation_parts(engine, seat=1)
    assert parts["clock"] == pytest.approx([1, 0, 1 / 6, 1])
    assert get_nonzero_strips(parts["seen"]) == {"RBGY": 1, "BRRR": -1, "GGGG": -1, "RRRR": 1, "BBBB": -1, "YYYB": -1}
    assert get_nonzero_strips(parts["corkboard"]) == {"RBGY": 1, "BRRR": 1}
    assert get_nonzero_strips(parts["authored"]) == {"BRRR": 1}
    assert parts["pending"].tolist() == [0, 0, 0, 1] * 3 + [0, 1, 0, 0] + [-1]
    assert parts["test"].reshape(2, 4, 4).argmax(axis=2).tolist() == [[2, 0, 0, 0], [0, 2, 2, 2]]
    assert parts["claimed"].tolist() == [0, 1, 0, 0, 0]
    consistent_rules = CATALOGUE.list_rules(notebook.find_remaining_rules(engine.get_seat_view(1)))
    assert np.flatnonzero(parts["rules"]).tolist() == [rule.id for rule in consistent_rules]
    votes = [np.mean([1 if rule.get_verdict(strip) == "pass" else -1 for rule in consistent_rules]) for strip in STRIPS]
    assert parts["votes"] == pytest.approx(votes)
    assert parts["test_votes"] == pytest.approx([votes[STRIP_INDICES["GRRR"]], votes[STRIP_INDICES["RGGG"]]])
    seat_score, money_scale = engine.scoreboard[1], 2 * (20 + 0.5 * 2 * 4) + 9 + 1
    money = np.array([seat_score.score, 20 / 6, seat_score.credit, 0, 6]) / money_scale
    assert parts["scoreboard"][:9] == pytest.approx([*money, 3 / 4, 1 / 4, 1 / 4, 1 / 4])


def test_a_new_machine_resets_the_observation_and_excludes_the_previous_rule():
    engine = start_game("STARTS R", later=["ENDS G"], rounds=2)
    for move in ("RBGY", "+", ""):
        play_turn(engine, move)
    parts = get_observation_parts(engine, seat=0)
    assert (get_nonzero_strips(parts["seen"]), parts["clock"].tolist()) == ({}, [0, 1, 1, 0.5])
    assert np.flatnonzero(parts["rules"] == 0).tolist() == [RULE_IDS["STARTS R"]]


@pytest.mark.parametrize("preset", ["race", "quick", "frontier"])
def test_an_incrementally_updated_observer_agrees_with_a_new_one(preset):
    config = PRESETS[preset].config
    layout, engine = ObservationLayout(config), Engine(draw_setup(config, seed=5))
    bots = [GAME.create_bot(name, 5, 0) for name in ("student", "postdoc", "professor", "openbook", "hoarder")]
    incremental_observers = [ObservationEncoder(layout) for _ in bots]
    engine.begin()
    while not engine.is_over:
        engine.resolve([bot.choose_move(engine.get_seat_view(seat)) for seat, bot in enumerate(bots)])
        for seat, incremental_observer in enumerate(incremental_observers):
            view = engine.get_seat_view(seat)
            assert np.array_equal(incremental_observer.observe(view), ObservationEncoder(layout).observe(view))


def test_two_episodes_that_differ_only_in_secrets_give_a_seat_the_same_arrays(monkeypatch):
    """The two episodes differ in seed, rules, a test's verdicts, and everything that opponents hoard and claim."""

    def play_variant(seed, rules, hoarded_strip, claimed_rule):
        def create_fixed_engine(setup):
            first_rule_id, *later_rule_ids = (RULE_IDS[name] for name in rules)
            engine = Engine(replace(setup, rule_id=first_rule_id, later_rule_ids=tuple(later_rule_ids)))
            # STARTS R and ENDS R agree on the opening fact, on what seat 0 runs and on what seat 1 publishes.
            engine.draw_opening_strips = lambda machine: ["RGGR"]
            engine.draw_test = lambda: (["RBBB", "BBBR", "RYYG", "GYYR"], False)
            return engine

        monkeypatch.setattr(episodes, "Engine", create_fixed_engine)
        env = parallel_env("race")
        steps = [env.reset(seed=seed)]
        for own_strip, published_strip in [("RBBR", "GRRG"), ("YBBY", "RRRR"), ("BGGB", "YYYY")]:
            actions = dict.fromkeys(
                env.agents, (1 + STRIP_INDICES[hoarded_strip], 0, 1 + RULE_IDS[claimed_rule], 0, 0, 0, 0)
            )
            actions["seat_0"] = [1 + STRIP_INDICES[own_strip], 0, 0, 0, 0, 0, 0]
            actions["seat_1"] = [1 + STRIP_INDICES[published_strip], 1, 0, 0, 0, 0, 0]
            steps.append(env.step(actions))
        return {agent: tuple(part[agent] for step in steps for part in step) for agent in env.agents}

    first_variant = play_variant(
        1, ["STARTS R", "CONTAINS G", "NO-REPEAT"], hoarded_strip="RGBY", claimed_rule="STARTS R"
    )
    second_variant = play_variant(
        2, ["ENDS R", "ENDS-SAME", "STARTS B"], hoarded_strip="GGBY", claimed_rule="HAS-REPEAT"
    )
    assert data_equivalence(first_variant["seat_0"], second_variant["seat_0"], exact=True)
    assert not data_equivalence(first_variant["seat_2"], second_variant["seat_2"], exact=True)
    assert first_variant["seat_0"][0].base is None, "An observation must not be a view of a larger array."
