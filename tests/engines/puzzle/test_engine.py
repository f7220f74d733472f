import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from game.common.structs import to_json
from game.engines.core.contract import BadReplay, SetupParams
from game.engines.core.outcomes import Outcome
from game.engines.core.replies import IllegalMoveError
from game.engines.core.steppers import create_stepper
from game.engines.core.stop_reason import StopReason
from game.engines.puzzle import ending, replay
from game.engines.puzzle.bot import ParBot
from game.engines.puzzle.config import INVALID_LIMIT, WEEKDAY, WEEKEND
from game.engines.puzzle.draws import draw_setup
from game.engines.puzzle.engine import Engine
from game.engines.puzzle.facts import list_consistent_rules
from game.engines.puzzle.game import PUZZLE
from game.engines.puzzle.solver import Solver
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.rule_names import parse_rule
from game.engines.strips.strip import STRIPS

CLASSIC = get_catalogue("classic")


def start_puzzle(config=WEEKDAY, seed=1, **overrides):
    return create_stepper(PUZZLE, replace(draw_setup(SetupParams(config, seed, 1)), **overrides)).match


def play_move(engine, **reply):
    engine.commit(engine.assess(0, engine.parse_reply(0, reply)))
    return engine.plays[-1]


def compute_par_by_brute_force(catalogue, candidates):
    """Search every experiment, every guess in the catalogue, and every strip that could answer the guess."""
    sides = [
        [frozenset(rule for rule in candidates if rule.get_verdict(strip) == verdict) for verdict in ("pass", "fail")]
        for strip in STRIPS
    ]
    outcomes = {frozenset(pair) for pair in sides}
    for guess in catalogue.rules:
        outcomes.add(
            frozenset(pair[guess.get_verdict(strip) == "pass"] for strip, pair in zip(STRIPS, sides, strict=True))
        )

    @cache
    def count_min_moves(rules):
        if len(rules) <= 1:
            return len(rules)
        partitions = ({rules & side for side in outcome} for outcome in outcomes)
        return 1 + min(max(map(count_min_moves, parts)) for parts in partitions if rules not in parts)

    return count_min_moves(frozenset(candidates))


@settings(max_examples=30)
@given(st.sets(st.sampled_from(CLASSIC.rules), min_size=1, max_size=7))
def test_par_matches_a_brute_force_search(left):
    assert Solver(CLASSIC, list(left)).compute_par() == compute_par_by_brute_force(CLASSIC, left)


def test_par_accounts_for_the_counterexample_to_a_wrong_guess():
    """Three rules need three moves by experiments. But no strip refutes the first while fitting both others."""
    candidates = [parse_rule(name) for name in ("CONTAINS R", "STARTS R", "CONTAINS R OR STARTS B")]
    assert Solver(CLASSIC, candidates).compute_par() == 2
    assert Solver(CLASSIC, candidates).choose_best_move().guess == "CONTAINS R"


@pytest.mark.parametrize("config", [WEEKDAY, WEEKEND], ids=["weekday", "weekend"])
@pytest.mark.parametrize("seed", range(4))
def test_the_bot_stays_within_par_for_every_secret_rule(config, seed):
    setup = draw_setup(SetupParams(config, seed, 1))
    for rule in list_consistent_rules(get_catalogue(config.catalogue), setup.examples):
        stepper = create_stepper(PUZZLE, replace(setup, rule=rule.name))
        stepper.play_to_end([ParBot(None)])
        assert stepper.match.stop_reason is StopReason.SOLVED
        assert len(stepper.match.plays) <= setup.par


def test_a_seed_keeps_the_puzzle_that_its_replays_and_links_rely_on():
    weekday, weekend = (draw_setup(SetupParams(config, 1, 1)) for config in (WEEKDAY, WEEKEND))
    assert (weekday.rule, weekday.par) == ("ADJACENT R B", 5)
    assert [fact.strip for fact in weekday.examples] == ["RBRR", "YYBB", "RBBR", "BGYY"]
    assert (weekend.rule, weekend.par, weekend.examples[-1].strip) == ("BEFORE Y G OR MORE Y THAN G", 4, "BYYY")


def test_a_guess_is_judged_by_its_truth_table():
    engine = start_puzzle(rule="CONTAINS R")
    assert play_move(engine, guess="starts r or contains r").correct
    assert engine.results(["x"]).scores == [1.0]


def test_a_wrong_guess_gets_the_same_refuting_strip_whatever_came_before():
    first, second = start_puzzle(rule="STARTS R"), start_puzzle(rule="STARTS R")
    fact = play_move(first, guess="ENDS R").fact
    play_move(second, experiment=fact.strip)
    assert play_move(second, guess="ENDS R AND CONTAINS R").fact == fact
    assert (
        fact.verdict == parse_rule("STARTS R").get_verdict(fact.strip) != parse_rule("ENDS R").get_verdict(fact.strip)
    )
    assert second.get_seat_view(0).facts == (*second.setup.examples, fact)


def test_eight_moves_end_the_puzzle_and_only_then_is_the_rule_shown():
    engine = start_puzzle()
    for strip in STRIPS[:8]:
        assert not engine.get_seat_view(0).rule
        play_move(engine, experiment=strip)
    assert (engine.stop_reason, engine.get_seat_view(0).rule) == (StopReason.MAX_TURNS, engine.setup.rule)
    assert not engine.get_seat_view(0, sealed=True).rule
    assert PUZZLE.records.placings(engine, [])[0].finish is Outcome.LOST
    with pytest.raises(IllegalMoveError, match="over"):
        engine.parse_reply(0, {"guess": engine.setup.rule})


@pytest.mark.parametrize(
    ("reply", "hint"),
    [
        ({}, "exactly one"),
        ({"experiment": "RRRR", "guess": "STARTS R"}, "exactly one"),
        ({"experiment": "RRR", "guess": None}, "not a strip"),
        ({"experiment": " ", "guess": "is pretty"}, "not a rule's name"),
    ],
)
def test_an_illegal_reply_gets_a_hint(reply, hint):
    with pytest.raises(IllegalMoveError, match=hint):
        start_puzzle().parse_reply(0, reply)


def test_illegal_replies_use_no_move_but_end_the_puzzle_at_their_limit():
    engine = start_puzzle()
    for _ in range(INVALID_LIMIT):
        engine.record_invalid_action(0, "no")
    assert (engine.stop_reason, engine.turn) == (StopReason.INVALID_ACTIONS, 1)
    assert (
        replay.verify_replay(json.loads(to_json(replay.build_replay(engine, ["x"])))).invalid_actions == INVALID_LIMIT
    )


def test_the_form_rejects_a_move_that_cannot_help():
    engine = start_puzzle(rule="STARTS R")
    play_move(engine, guess="HAS-REPEAT")
    for form, hint in [
        ({"move": "experiment", "experiment": engine.setup.examples[0].strip}, "already on the board"),
        ({"move": "experiment", "experiment": "RB"}, "four colours"),
        ({"move": "guess", "rule": "HAS-REPEAT"}, "already guessed"),
        ({"move": "guess", "rule": ""}, "Finish the sentence"),
    ]:
        with pytest.raises(IllegalMoveError, match=hint):
            engine.parse_form(0, form)
    for strip in STRIPS[:6]:
        play_move(engine, experiment=strip)
    with pytest.raises(IllegalMoveError, match="last move"):
        engine.parse_form(0, {"move": "experiment", "experiment": "YYYY"})


def test_the_share_text_contains_only_the_kinds_of_move():
    engine = start_puzzle(rule="STARTS R", par=4)
    play_move(engine, experiment="RBGY"), play_move(engine, guess="ENDS R"), play_move(engine, guess="STARTS R")
    assert ending.format_share_text(engine.get_seat_view(0), hinted=False) == "3/8 🧪❌✅ (par 4)"
    assert ending.format_par_comparison(engine.get_seat_view(0)) == "That is 1 under par, which was 4."


@pytest.mark.parametrize(
    ("tamper", "expected_error"),
    [
        (lambda document: document["setup"].update(par=9), "setup: par"),
        (lambda document: document["setup"].update(rule="NO SUCH"), "setup: rule"),
        (lambda document: document["setup"].update(seed="x"), "setup.seed"),
        (lambda document: document["events"][1]["fact"].update(strip="RRRR"), r"event 1 \(play\): fact"),
        (lambda document: document["events"][1].update(experiment="nope"), "not a strip"),
        (lambda document: document["events"][2].update(stop="solved"), "cannot happen"),
        (lambda document: document["results"].update(scores=[1.0]), "results: scores"),
        (lambda document: document.pop("events"), "not an eleusis.puzzle.replay.v1 file"),
    ],
)
def test_the_verifier_names_what_was_changed(tamper, expected_error):
    engine = start_puzzle()
    play_move(engine, experiment="RBGY")
    engine.retire_seat(0, StopReason.LEFT)
    document = json.loads(to_json(replay.build_replay(engine, ["x"])))
    assert replay.verify_replay(document).stop_condition is StopReason.LEFT
    tamper(document)
    with pytest.raises(BadReplay, match=expected_error):
        replay.verify_replay(document)


def test_a_model_is_told_each_answer():
    engine = Engine(replace(draw_setup(SetupParams(WEEKDAY, 1, 1)), rule="STARTS R"))
    play_move(engine, experiment="RBGY")
    assert PUZZLE.narrator.describe_result(engine.get_seat_view(0)) == "Move 1: RBGY is PASS. You have 7 moves left."
    fact = play_move(engine, guess="ENDS R").fact
    assert f"ENDS R is wrong, since {fact.strip} is {fact.verdict.upper()}" in PUZZLE.narrator.describe_result(
        engine.get_seat_view(0)
    )
