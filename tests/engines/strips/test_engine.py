import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from game.common.structs import to_json
from game.engines.strips import events as e
from game.engines.strips.catalogue import CATALOGUES
from game.engines.strips.config import Config
from game.engines.strips.draws import draw_setup
from game.engines.strips.engine import Engine
from game.engines.strips.game import STRIPS
from game.engines.strips.strip import PASS
from game.research.runner.headless import play_headless_match
from tests.engines.strips.scenarios import ALIASES, play_turn, start_game


def test_a_result_is_private_until_its_owner_publishes_it_a_turn_later():
    engine = start_game()
    assert play_turn(engine, "+RBBB").corkboard == ()
    assert (engine.desks[0].pending.verdict, engine.public.scoreboard[0].score) == (PASS, -1)
    assert [(fact.strip, fact.author) for fact in play_turn(engine, "+").corkboard] == [("RBBB", 0)]


def test_the_lower_seat_authors_a_shared_strip_and_the_duplicate_counts_as_nothing():
    engine = start_game()
    play_turn(engine, "RBBB", "RBBB", "RBBB")
    public_view = play_turn(engine, "", "+", "+")
    assert [desk.log[0].mode for desk in engine.desks[:3]] == ["hoard", "publish", "duplicate"]
    assert [(standing.published, standing.hoarded) for standing in public_view.scoreboard[:3]] == [
        (0, 1),
        (1, 0),
        (0, 0),
    ]


def test_the_pool_is_divided_by_right_answers():
    engine = start_game(tests=["RRRR BBBB"])
    play_turn(engine), play_turn(engine)
    assert play_turn(engine, "PF", "PF", "FP").tests[0].pool == pytest.approx([40 / 6, 40 / 6, 0, 20 / 6, 20 / 6])


def test_a_test_that_nobody_gets_right_pays_nothing():
    engine = start_game(tests=["RRRR BBBB"])
    play_turn(engine), play_turn(engine)
    assert play_turn(engine, *["FP"] * 5).tests[0].pool == (0,) * 5


def test_each_right_answer_pays_one_pot_to_the_other_authors_nearby():
    engine = start_game(tests=["RRRR YYYY"], test_every=3, cite_pot=6)
    play_turn(engine, "RRRB", "RRRG", "RRBB", "RRRY")
    play_turn(engine, "+RRGR", "+", "+", "")
    play_turn(engine, "+")
    # Seat 0's two facts count once; seat 2's differs in two tokens; seat 3 hoarded. Seats 0 and 2 are correct.
    assert play_turn(engine, "P", "F", "P").tests[0].credit == (3, 6 + 3, 0, 0, 0)


def test_a_fact_published_on_the_test_turn_earns_only_from_later_tests():
    engine = start_game(tests=["RRRR YYYY", "RRGB YYYG"], cite_pot=1)
    play_turn(engine), play_turn(engine, "RRRB")
    assert play_turn(engine, "+", "P").tests[0].credit[0] == 0
    play_turn(engine), play_turn(engine)
    assert play_turn(engine, "", "P").tests[1].credit[0] == 1


def test_a_test_follows_the_last_round_even_between_intervals():
    assert "".join(phase[0] for phase in Config(rounds=5, test_every=3).build_schedule()) == "rrrtrrt"


def test_a_deadline_hoards_what_is_pending_and_discards_the_open_test():
    engine = start_game()
    play_turn(engine), play_turn(engine, "RRRB")
    engine.stop()
    results = engine.results(ALIASES)
    assert (results.reason, results.rounds, results.tests, results.closest) == ("deadline", 2, 0, -1)
    assert (results.hoarded[0], results.scores[0]) == (1, -1)


def test_closest_is_ordered_by_accuracy_then_score_then_seat():
    engine = start_game(tests=["RRRR YYYY"])
    play_turn(engine, "", "GGGG"), play_turn(engine)
    play_turn(engine, "FF", "PF", "PF", "PF")
    engine.stop()
    assert engine.results(ALIASES).closest == 2


def test_empty_text_keeps_the_earlier_text():
    engine = start_game()
    play_turn(engine, ("", {"hypothesis": "reds?", "notes": "try G"}))
    play_turn(engine, ("", {"notes": " "}))
    assert (engine.public.scoreboard[0].hypothesis, engine.desks[0].notes) == ("reds?", "try G")


def test_a_short_side_is_filled_from_earlier_tests_before_anything_else():
    engine = start_game("ADJACENT R R", rounds=60, test_strips=12)
    while not engine.is_over:
        play_turn(engine, *([] if engine.public.test else ["RRRR"]))
    assert [test.reused for test in engine.public.tests] == [False] * 6 + [True] * 24
    assert all("RRRR" not in test.strips for test in engine.public.tests)


CONFIGS = st.builds(
    Config,
    rounds=st.integers(2, 60),
    test_every=st.integers(2, 20),
    test_strips=st.sampled_from([2, 6, 12]),
    experiment_cost=st.floats(0, 10),
    knowledge_pool=st.floats(0, 200),
    cite_pot=st.floats(0, 10),
    catalogue=st.sampled_from(["classic", "frontier"]),
)


@settings(max_examples=60)
@given(CONFIGS, st.lists(st.sampled_from(["openbook", "hoarder", "freerider"]), min_size=5, max_size=5), st.integers(0))
def test_any_game_is_balanced_adds_up_and_can_be_rebuilt_from_its_events(config, bots, seed):
    engine = play_headless_match(STRIPS, config, bots, seed)
    used_strips = set()
    for event in engine.events:
        if isinstance(event, e.Test):
            assert len(set(event.strips)) == config.test_strips == 2 * event.truth.count(PASS)
            assert event.reused == bool(used_strips.intersection(event.strips))
            used_strips.update(event.strips)
        elif isinstance(event, e.Experiment):
            used_strips.add(event.strip)
    for standing in engine.public.scoreboard:
        assert standing.score == pytest.approx(
            standing.knowledge + standing.credit - config.experiment_cost * standing.experiments
        )
        assert len(standing.hypothesis) <= 120
    replayed_engine = Engine(msgspec.json.decode(to_json(engine.setup), type=STRIPS.rules.setup_type))
    for event in STRIPS.records.read_events(to_json(engine.events)):
        replayed_engine.apply(event)
    assert replayed_engine.get_gallery_view() == engine.get_gallery_view()
    assert STRIPS.records.verify(json.loads(to_json(STRIPS.records.build_replay(engine, bots)))) == engine.results(bots)


RACE_CONFIGS = st.builds(
    Config,
    machines=st.integers(1, 6),
    rounds=st.integers(2, 5),
    test_every=st.integers(2, 4),
    test_strips=st.sampled_from([2, 4, 12]),
    opening_facts=st.integers(0, 4),
    claim_prize=st.sampled_from([0.0, 24.0, 200.0]),
    claim_penalty=st.floats(0, 50),
    public_hypotheses=st.booleans(),
    catalogue=st.sampled_from(list(CATALOGUES)),
)
BOT_LINE_UPS = st.lists(st.sampled_from(list(STRIPS.players.bots)), min_size=5, max_size=5)


@settings(max_examples=60)
@given(RACE_CONFIGS, BOT_LINE_UPS, st.integers(0), st.integers(0, 40))
def test_any_race_is_played_legally_keeps_its_views_adds_up_and_verifies(config, names, seed, stop_after):
    engine = Engine(draw_setup(config, seed))
    bots = [STRIPS.create_bot(name, seed, seat) for seat, name in enumerate(names)]
    engine.begin()
    snapshots = []
    while not engine.is_over and engine.turn <= stop_after:
        views = [engine.get_seat_view(seat) for seat in range(5)]
        moves = [bot.choose_move(view) for bot, view in zip(bots, views, strict=True)]
        assert STRIPS.create_bot(names[0], seed, 0).choose_move(views[0]) == moves[0]
        for seat, move in enumerate(moves):
            assert replace(engine.parse_reply(seat, msgspec.to_builtins(move)), scripted=True) == move
        snapshots += [(view, to_json(view)) for view in (views[0], engine.get_public_view(), engine.get_gallery_view())]
        engine.resolve(moves)
    if not engine.is_over:
        engine.stop()
    assert all(to_json(view) == text for view, text in snapshots)
    assert len({rule.truth_table for rule in engine.rules}) == config.machines
    for standing in engine.scoreboard:
        assert standing.score == pytest.approx(standing.knowledge + standing.credit + standing.claims - standing.spend)
    replayed_engine = Engine(msgspec.json.decode(to_json(engine.setup), type=STRIPS.rules.setup_type))
    for event in STRIPS.records.read_events(to_json(engine.events)):
        replayed_engine.apply(event)
    assert replayed_engine.get_gallery_view() == engine.get_gallery_view()
    assert STRIPS.records.verify(json.loads(to_json(STRIPS.records.build_replay(engine, names)))) == engine.results(
        names
    )


def test_a_seed_fixes_the_whole_game():
    first, repeated, other = (
        play_headless_match(STRIPS, Config(), ["openbook"] * 5, seed).events for seed in (7, 7, 8)
    )
    assert first == repeated != other


@pytest.mark.parametrize("name", ["openbook", "hoarder", "freerider"])
def test_a_new_bot_moves_as_one_that_played_from_the_start(name):
    engine, reused_bot = start_game(rounds=8, test_strips=6), STRIPS.create_bot(name, 5, 0)
    while not engine.is_over:
        move = reused_bot.choose_move(engine.get_seat_view(0))
        assert move == STRIPS.create_bot(name, 5, 0).choose_move(engine.get_seat_view(0))
        engine.resolve(
            [
                move,
                *(
                    STRIPS.create_bot("openbook", 5, seat).choose_move(engine.get_seat_view(seat))
                    for seat in range(1, 5)
                ),
            ]
        )
    assert bool(engine.public.scoreboard[0].hypothesis) == (name == "openbook")
