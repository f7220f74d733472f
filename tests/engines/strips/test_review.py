import pytest

from game.engines.strips import notebook
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.review import build_seat_review, matches_rule
from game.engines.strips.rule_names import find_rule
from tests.engines.strips.scenarios import play_turn, start_game

RULES = get_catalogue("classic").rules


def count_consistent_rules(*strips):
    """Count by brute force the rules that agree with STARTS R on `strips`."""
    return sum(all((rule.get_verdict(s) == "pass") == s.startswith("R") for s in strips) for rule in RULES)


@pytest.fixture
def played():
    engine = start_game("STARTS R", ["RBBG BRRR", "RGGG YYYY"], cite_pot=1, experiment_cost=2)
    play_turn(engine, "RBBB")
    play_turn(engine, "+GRRR", "YYYB")
    play_turn(engine, "", "+PF", "PF")
    play_turn(engine, ("RRGG", {"hypothesis": "starts with red?"}))
    play_turn(engine, "+GGGG")
    play_turn(engine, "+", "PF")
    return engine


def test_the_review_of_a_small_game_matches_one_worked_by_hand(played):
    seat_review = build_seat_review(played.get_gallery_view(), 0)
    assert count_consistent_rules("RBBB", "GRRR") > 1
    assert (
        count_consistent_rules("RBBB", "GRRR", "YYYB", "RBBG", "BRRR")
        > count_consistent_rules("RBBB", "GRRR", "YYYB", "RBBG", "BRRR", "RRGG")
        == 1
    )
    count_after_test = count_consistent_rules("RBBB", "GRRR", "YYYB", "RBBG", "BRRR")
    assert seat_review.rules_left == [
        68,
        count_consistent_rules("RBBB"),
        count_consistent_rules("RBBB", "GRRR"),
        count_after_test,
        1,
        1,
        1,
    ]
    assert [(experiment.before, experiment.after) for experiment in seat_review.experiment_reviews] == [
        (68, count_consistent_rules("RBBB")),
        (count_consistent_rules("RBBB"), count_consistent_rules("RBBB", "GRRR")),
        (count_after_test, 1),
        (1, 1),
    ]
    # RBBB neighbours RBBG, which two rivals got right. RRGG neighbours RGGG, which one did. GGGG was too late.
    assert [experiment.earned for experiment in seat_review.experiment_reviews] == [2, 0, 1, 0]
    assert (seat_review.known_turn, seat_review.known_round, seat_review.named_turn) == (4, 3, 4)
    assert (seat_review.spent_after_known, seat_review.spent_after_named) == (2, 2)


def test_a_seat_that_never_named_the_rule_is_told_so(played):
    seat_review = build_seat_review(played.get_gallery_view(), 4)
    assert (seat_review.named_turn, seat_review.spent_after_named, seat_review.experiment_reviews) == (None, 0, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ENDS Y", True),
        ("ends in Y?", True),
        ("ENDS Y — whatever", True),
        ("not ENDS Y", False),
        ("ENDS Y OR ENDS R", False),
    ],
)
def test_naming_a_rule_takes_its_words_and_no_others(text, expected):
    assert matches_rule(text, RULES[51]) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ENDS B AND STARTS R", True),
        ("maybe it ends in blue and starts with red?", True),
        ("ENDS B OR STARTS R", False),
        ("STARTS R", False),
    ],
)
def test_a_rule_is_named_with_its_halves_in_either_order(text, expected):
    assert matches_rule(text, find_rule("STARTS R AND ENDS B")) is expected


def test_the_notebook_pairs_each_refuted_rule_with_a_clue_that_refutes_it():
    engine = start_game()
    play_turn(engine, "RBBB", "GGGG", "YYYY")
    play_turn(engine, "", "+")
    entries = list(notebook.iter_notebook_entries(engine.get_seat_view(0)))
    assert sorted(rule.id for rule, _ in entries) == list(range(68))
    assert sum(clue is None for _, clue in entries) == count_consistent_rules("RBBB", "GGGG")
    assert all(rule.get_verdict(clue.strip) is not clue.verdict for rule, clue in entries if clue)
