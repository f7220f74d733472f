import random
from collections import Counter
from itertools import islice

import msgspec
import pytest

from game.engines.cards.bank import generator
from game.engines.cards.bank.gates import check_bank
from game.engines.cards.bank.rules import BUILT_IN_FILE, FAMILIES, Bank, Rule, load_built_in_bank
from game.engines.cards.bot import CeilingBot
from game.engines.cards.config import Config
from game.engines.cards.deal import deal_benchmark_game
from game.engines.cards.engine import Engine
from game.engines.cards.table import TableEngine
from game.engines.core.steppers import SelfPacedStepper


def play_episode(setup, bot):
    stepper = SelfPacedStepper(TableEngine(setup))
    stepper.play_to_end([bot])
    return stepper.match


def test_the_built_in_bank_is_balanced_and_labelled():
    rules = load_built_in_bank().rules
    expected_counts = {(family, split): size for family in FAMILIES for split, size in (("train", 256), ("test", 64))}
    assert Counter((rule.family, rule.split) for rule in rules) == expected_counts
    assert len({r.rule_id for r in rules}) == len({r.code for r in rules}) == len({r.label for r in rules}) == 2560


def test_a_selection_interleaves_its_families():
    assert [rule.family for rule in load_built_in_bank().select_rules(split="test")[:16]] == list(FAMILIES) * 2
    assert {rule.family for rule in load_built_in_bank().select_rules(difficulty="easy")} == set(list(FAMILIES)[:2])
    novice, easy = (load_built_in_bank().select_rules(difficulty=level) for level in ("novice", "easy"))
    assert (len(novice), all(rule in easy for rule in novice)) == (64, True)
    assert not any(" and is " in rule.label or " or is " in rule.label for rule in novice)


def test_the_generator_writes_the_start_of_the_shipped_file():
    prefix = msgspec.json.Encoder().encode_lines(list(islice(generator.generate_rows(), 200)))
    assert BUILT_IN_FILE.read_bytes().startswith(prefix)


def test_a_sample_of_every_family_passes_the_gates():
    bank, rng = load_built_in_bank(), random.Random(5)
    sample = [rng.choice([n for n, rule in enumerate(bank.rules) if rule.family == f]) for f in FAMILIES]
    assert [report.errors for report in check_bank(bank, sample)] == [[]] * 8


@pytest.mark.parametrize("length", [0, 1, 4, 11])
def test_the_bots_tables_agree_with_every_rules_code(length):
    bank, line = load_built_in_bank(), bytes(random.Random(length).choices(range(52), k=length))
    all_indexes = range(len(bank.rules))
    assert bank.compute_masks(line, all_indexes) == Bank(bank.rules).compute_masks(line, all_indexes)


def collect_gate_errors(**codes):
    bank = Bank(Rule(name, code) for name, code in codes.items())
    return {report.rule.rule_id: " ".join(report.errors) for report in check_bank(bank)}


def test_each_gate_reports_its_error():
    errors = collect_gate_errors(
        sound="card.rank % 2 == 0",
        late="len(mainline) > 0",
        unguarded="card.suit != mainline[-1].suit",
        narrow="card.symbol == 'AS'",
        wide="card.symbol != 'AS'",
        stuck="not mainline or card.rank > mainline[-1].rank",
        red="card.color == 'red'",
        same="not mainline or card.color == mainline[-1].color",
    )
    assert errors["sound"] == errors["same"] == ""
    assert "no starter" in errors["late"]
    assert "fails after an empty mainline: IndexError" in errors["unguarded"]
    assert "1.9%" in errors["narrow"]
    assert "98.1%" in errors["wide"]
    assert "no card after KH" in errors["stuck"]
    assert "same is judged correct" in errors["red"]


def test_a_non_terminating_rule_is_reported():
    errors = collect_gate_errors(sound="card.is_face", endless="while True: pass\nreturn 1")
    assert errors == {"sound": "", "endless": "The rule takes too long."}


def test_a_rule_that_the_bot_cannot_single_out_fails(monkeypatch):
    monkeypatch.setattr("game.engines.cards.bank.gates.Config", lambda: Config(max_turns=1))
    errors = collect_gate_errors(
        **{f"r{n}": f"card.is_face or len(mainline) == 1 and card.rank == {n}" for n in range(1, 9)}
    )
    assert any("does not find" in error_message for error_message in errors.values())


def test_the_bot_finds_rules_quickly_and_a_new_bot_would_play_the_same():
    for rule in load_built_in_bank().select_rules(split="test")[8:13]:
        engine = play_episode(deal_benchmark_game(Config(), rule), CeilingBot(random.Random(1)))
        assert engine.results(["bot"]).scores[0] > 0.7
        replayed_engine = Engine(engine.setup)
        for event in engine.events[1:-1]:
            move = CeilingBot(random.Random(1)).choose_move(replayed_engine.get_seat_view(0))
            assert (move.card, move.rule) == (event.card, event.rule)
            replayed_engine.apply(event)


def test_the_bot_plays_on_when_the_secret_is_not_in_its_bank():
    bot = CeilingBot(random.Random(1), Bank([Rule("red", "card.color == 'red'")]))
    assert (
        play_episode(deal_benchmark_game(Config(max_turns=4), Rule("face", "card.is_face")), bot).public.reason
        == "exhausted"
    )


def test_the_bot_plays_a_bank_over_the_memory_limit_with_a_non_terminating_rule(monkeypatch):
    monkeypatch.setattr(
        "game.engines.cards.judge.sandbox.MAX_MEMORY_BYTES", 2 << 20
    )  # So that a small bank exceeds it.
    rules = [Rule(str(n), f"card.rank == {n % 13 + 1} or card.suit == '{n} {'x' * 1900}'") for n in range(1200)]
    secret = Rule("red", "card.color == 'red'")
    bank = Bank([Rule("endless", "sum(range(10**12))"), *rules, secret])
    assert (
        play_episode(deal_benchmark_game(Config(), secret), CeilingBot(random.Random(1), bank)).public.reason
        == "solved"
    )
