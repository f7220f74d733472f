"""Two games that differ only in what a viewer may not know must give that viewer the same views and prompts."""

from hypothesis import given, settings
from hypothesis import strategies as st

from game.common.structs import to_json
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.prompts import build_prompt
from tests.engines.strips.scenarios import ALIASES, play_turn, start_game, with_claim

RULE_NAMES = st.sampled_from([rule.name for rule in get_catalogue("classic").rules])
NOT_STARTS_R = RULE_NAMES.filter(lambda name: name != "STARTS R")
LATER_RULES = st.lists(NOT_STARTS_R, min_size=2, max_size=2, unique=True)
RACE_CONSTANTS = {"rounds": 3, "test_every": 3, "opening_facts": 1, "claim_prize": 24, "claim_penalty": 4}


def serialize_seat_0_views(engine, *, sealed=False):
    view = engine.get_seat_view(0, sealed=sealed)
    return to_json([engine.get_public_view(sealed=sealed), view, build_prompt(view, "")])


@settings(max_examples=40)
@given(st.tuples(LATER_RULES, LATER_RULES), st.tuples(RULE_NAMES, RULE_NAMES), st.integers(1, 3))
def test_a_rivals_claim_and_later_rules_are_hidden_while_a_machine_is_played(later, names, claim_turn):
    def play_variant(variant_index):
        engine = start_game(later=later[variant_index], **RACE_CONSTANTS)
        while engine.turn < 4:
            play_turn(engine, "+RBGY", with_claim(names[variant_index]) if engine.turn == claim_turn else "")
            yield serialize_seat_0_views(engine)

    assert list(play_variant(0)) == list(play_variant(1))


@settings(max_examples=20)
@given(st.tuples(LATER_RULES, LATER_RULES))
def test_machines_that_never_started_are_in_no_view_or_result(later):
    def play_variant(variant_index):
        engine = start_game(later=later[variant_index], **RACE_CONSTANTS)
        play_turn(engine, "RBGY", with_claim("ENDS G"))
        engine.stop()
        return serialize_seat_0_views(engine), to_json(engine.get_gallery_view()), engine.results(ALIASES)

    assert play_variant(0) == play_variant(1)


def test_a_sealed_game_tells_neither_its_rules_nor_rivals_claims_even_when_it_is_over():
    def play_variant(first_rule, second_rule, wrong_rule):
        """Every strip that is used starts and ends with one colour, so STARTS and ENDS agree on it."""
        engine = start_game(
            first_rule,
            later=[second_rule],
            openings=["RGGR", "BYYB"],
            tests=["RBBR GBBG", "BRRB YRRY"],
            **RACE_CONSTANTS,
        )
        snapshots = []
        while not engine.is_over:
            claims = [with_claim("CONTAINS G"), with_claim(engine.rule.name), with_claim(wrong_rule)]
            play_turn(engine, *(claims if engine.turn == engine.first_turn else []))
            snapshots.append(serialize_seat_0_views(engine, sealed=True))
        return [*snapshots, engine.results(ALIASES, sealed=True)], engine

    sealed, engine = play_variant("STARTS R", "STARTS B", "NO-REPEAT")
    other_snapshots, other_engine = play_variant("ENDS R", "ENDS B", "HAS-REPEAT")
    assert sealed == other_snapshots
    assert engine.results(ALIASES, sealed=True).claims == [-8, 48, -8, 0, 0]
    assert serialize_seat_0_views(engine) != serialize_seat_0_views(other_engine)
