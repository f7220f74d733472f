import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.engines.cards.deck import CARD_ATTRIBUTES, CARD_INDEX, DECK, encode_line
from game.engines.cards.judge.equivalence import ObservedVerdict, find_mismatch, judge_hypothesis, preview_hypothesis
from game.engines.cards.judge.language import RuleCodeError, translate_rule
from game.engines.cards.judge.sandbox import CodeRole, RuleRunner
from game.engines.cards.judge.secret import iter_battery_stages

NEW_SUIT = "not mainline or card.suit != mainline[-1].suit"
OBSERVATIONS = [
    ObservedVerdict(encode_line(["5H"]), "9D", True),
    ObservedVerdict(encode_line(["5H", "9D"]), "2D", False),
]


@pytest.mark.parametrize(
    "hypothesis",
    [
        "card.suit_symbol not in mainline[-1]",
        "\n  return mainline[-1].suit != card.suit  # return early\n",
        "top = mainline[-1]\ntop.suit != card.suit",
        "lambda c, line: c.suit != line[-1].suit",
        "def rule(c: Card, line: list[Card]) -> bool:\n    return not same(c, line[-1])\n"
        "def same(a, b):\n    return a.suit == b.suit",
        "SUITS = 'HDCS'\ndef rule(card, mainline, step=0):\n    '''Change suit.'''\n"
        "    return SUITS.index(card.suit_symbol) - SUITS.index(mainline[-1].suit_symbol) != step",
        "def rule(card):\n    return card.suit != mainline[-1].suit",
        "next(c.suit for c in mainline[-2:][::-1]) != card.suit",
        "next((False for c in mainline[-1:] if c.suit == card.suit), True)",
        "suits = (c.suit for c in [card, mainline[-1]])\nreturn next(suits) != next(suits)",
        "for _ in range(2):\n    print(card)\nreturn getattr(card, 'suit') != mainline[-1].suit",
        "mainline.pop().suit != card.suit",
        "last = lambda line: line[-1]\nchanges = lambda c, line: c.suit != last(line).suit",
        "def changes(card, mainline):\n    return card.suit != mainline[-1].suit\n\nchanges",
        "card.suit ≠ mainline[–1].suit\u00a0and card.color in (‘red’, “black”)",
        "# Don’t repeat a suit.\ncard.suit != mainline[-1].suit and 'don’t'",
        "```python\ndef rule(card, mainline):\n    return card.suit != mainline[-1].suit\n```",
        "`card.suit != mainline[-1].suit`",
        "def swap(f):\n    return lambda a, b: f(b, a)\n@swap\ndef rule(x, y):\n    return y.suit != x[-1].suit",
    ],
)
def test_the_rule_is_recognised_in_any_form(hypothesis):
    assert judge_hypothesis(NEW_SUIT, hypothesis, OBSERVATIONS, horizon=20).correct


@pytest.mark.parametrize(
    "flaw",
    [
        "len(mainline) == 100",
        "len(mainline) == 1 and mainline[0].symbol == 'JC'",
        "len(mainline) == 2 and mainline[0].symbol == '4S'",
        "card.symbol == 'KS'",
        "len(mainline) > 5 and all(c.color == 'red' for c in mainline[-6:])",
        "len(mainline) > 3 and len({c.rank for c in mainline[-4:]}) == 1",
        "1 / (len(mainline) - 70) > 5",
    ],
)
def test_a_hypothesis_that_is_wrong_only_rarely_is_wrong(flaw):
    assert not judge_hypothesis(NEW_SUIT, f"(card.suit != mainline[-1].suit) != ({flaw})").correct


def test_lines_that_cannot_occur_do_not_count():
    assert judge_hypothesis("card.is_face", "card.rank > 10 and mainline[-1].is_face").correct
    assert judge_hypothesis(NEW_SUIT, "card.suit != mainline[-1].suit and len(mainline) <= 30", horizon=30).correct


def test_a_hypothesis_must_fit_what_the_seat_saw_even_off_the_battery():
    cards = ["5H", "9D", "2C", "KS", "KH"]
    hypothesis = f"card.suit != mainline[-1].suit and [c.symbol for c in mainline] != {cards}"
    assert judge_hypothesis(NEW_SUIT, hypothesis, horizon=10).correct
    assert not judge_hypothesis(
        NEW_SUIT, hypothesis, [ObservedVerdict(encode_line(cards), "AS", True)], horizon=10
    ).correct


def test_the_battery_holds_every_starter_and_only_legal_lines_up_to_the_horizon():
    opening_stage, walk_stage = iter_battery_stages(
        "card.rank > 2 and (not mainline or card.color != mainline[-1].color)", 40
    )
    assert {line[0] for line in opening_stage.iter_lines()} == {
        CARD_INDEX[attributes.symbol] for attributes in CARD_ATTRIBUTES if attributes.rank > 2
    }
    assert [len(full_line) for full_line in opening_stage.full_lines] == [2] * 44
    assert [len(full_line) for full_line in walk_stage.full_lines] == [40] * 8
    for full_line in [*opening_stage.full_lines, *walk_stage.full_lines]:
        assert all(CARD_ATTRIBUTES[card_index].rank > 2 for card_index in full_line)
        assert all(
            CARD_ATTRIBUTES[full_line[i]].color != CARD_ATTRIBUTES[full_line[i - 1]].color
            for i in range(1, len(full_line))
        )


@pytest.mark.parametrize(
    ("code", "explanation"),
    [
        ("", "empty"),
        ("# a thought", "empty"),
        ("True\ncard.rank >", "line 2"),
        ("red = card.color == 'red'", "no answer"),
        ("\n\ncard.rank >", "line 3"),
        ("```python\nTrue\ncard.rank >\n```", "line 3"),
        ("def rule(card, mainline):\n    card.rank > 3", "rule returns nothing"),
        ("def rule(card):\n    def inner():\n        return 1\n    return", "rule returns nothing"),
        ("callable(card)", "cannot use callable"),
        ("card.suit.translate({})", "cannot use .translate"),
        ("def f():\n    yield 1\nf()", "cannot use yield"),
        ("getattr(card.suit, 'upper')()", "Write .upper instead"),
        ("range(1, 14).index(card.rank)", "lacks range's .index"),
        ("lambda card: any((hit := c) for c in mainline) and hit", ":= cannot carry hit"),
        ("card.rank = 3", "write =="),
        ("import math\nTrue", "import"),
        ("global n\nTrue", "global"),
        ("def f(card, mainline, seen=[]):\n    return True", "default argument"),
        ("def f(a, b, c):\n    return True", "must take"),
        ("card.__class__", "underscore"),
        ("_DECK.pop()", "underscore"),
        ("match card:\n    case object(__class__=c):\n        return c", "underscore"),
        ("getattr(card, '__class__')", "underscore"),
        ("setattr(type(card), 'n', 1)", "setattr"),
        ("eval('_DECK')", "eval"),
        ("open('bank.jsonl')", "open"),
        ("card.colour", "A card has rank"),
        ("card.color == red", "needs quotes"),
        ("mainline[-2].is_ace", "as little as one card"),
        ("1 + " * 600 + "1", "2,000 characters"),
    ],
)
def test_a_mistake_is_explained_before_the_first_play(code, explanation):
    assert explanation in preview_hypothesis(code, [], encode_line(["5H"]), ["9D"]).error


@pytest.mark.parametrize(
    ("code", "warning"),
    [
        ('card.color == "Red"', 'No card has the color "Red". Did you mean "red"?'),
        ('card.suit == "H"', 'No card has the suit "H". Did you mean "hearts"?'),
        ('card.rank == "K"', 'No card has the rank "K". Did you mean 13?'),
        ('"spade" != mainline[-1].suit', 'No card has the suit "spade". Did you mean "spades"?'),
        ("card.rank_label in ['A', 7]", 'No card has the rank_label 7. Did you mean "7"?'),
        ("card.rank == 14", "No card has the rank 14. It is a number from 1 (ace) to 13 (king)."),
        ("card == 'AS'", 'A card is never equal to text. Compare card.symbol, as in card.symbol == "AH".'),
        ("card.color == “red” and card.rank in (1, 13) and card.is_face == 1 and card.suit_symbol in 'HD'", ""),
    ],
)
def test_a_preview_warns_of_a_value_that_no_card_has(code, warning):
    result = preview_hypothesis(code, [], encode_line(["5H"]), ["9D"])
    assert (result.error, result.warning) == ("", warning)


def test_a_rule_that_reads_the_whole_line_tracks_card_traits():
    code = "def rule(c, line):\n    return c.suit == 'clubs' or c.rank % 2 == sum(x.rank for x in line) % 2"
    assert translate_rule(code).traits == ("card.suit == 'clubs'", "card.rank % 2")
    assert translate_rule("card.rank > 3 and card not in mainline").traits == ("card.symbol", "card.rank > 3")


def test_a_preview_marks_the_plays_that_a_hypothesis_gets_wrong():
    line = encode_line(["5H", "9D"])
    assert [
        preview_hypothesis(code, OBSERVATIONS, line, ["AS"]).wrong for code in ("True", "False", "card.rank > 5")
    ] == [[2], [1], []]


def test_the_mismatch_is_an_observed_play_if_one_refutes_the_hypothesis():
    result = find_mismatch(NEW_SUIT, "True", OBSERVATIONS, 100)
    assert (result.mainline, result.card, result.accepted) == (["5H", "9D"], "2D", False)


def test_otherwise_the_mismatch_is_a_short_legal_line():
    result = find_mismatch(NEW_SUIT, "card.suit != mainline[-1].suit or len(mainline) == 4", OBSERVATIONS, 100)
    assert (len(result.mainline), result.card[-1], result.accepted) == (4, result.mainline[-1][-1], False)
    assert "ZeroDivision" in find_mismatch(NEW_SUIT, "card.suit != mainline[-1].suit and 1 / ~-card.rank", [], 9).error
    assert find_mismatch(NEW_SUIT, "card.suit != mainline[-1].suit", OBSERVATIONS, 100) is None
    assert find_mismatch(NEW_SUIT, "not code at all", OBSERVATIONS, 100) is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(["def f(c):", "\n", " ", "return ", "card", "lambda c:", "(", ")", "f"])))
def test_any_text_is_translated_or_explained(text):
    try:
        assert translate_rule("".join(text)).source.startswith("def _rule(card, mainline):")
    except RuleCodeError as error:
        assert str(error).endswith(".")  # noqa: PT017


MAINLINE_EXPRESSIONS = [
    "mainline[-1].rank", "mainline[0].rank", "mainline[-2:][0].rank", "mainline[-0].rank", "len(mainline[-3:])",
    "len(mainline)", "len(mainline) % 2", "len(mainline) % 3", "7 % len(mainline)", "(not mainline)",
    "len(mainline[:-1])", "(1 if mainline else 0)", "mainline[-3::2][0].rank",
    "(lambda len: len(mainline) % 5)(lambda cards: cards[0].rank)",
]  # fmt: skip


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(MAINLINE_EXPRESSIONS), min_size=1, max_size=3), st.randoms(use_true_random=True))
def test_caching_equivalent_lines_never_changes_a_verdict(readings, rng):
    lines = [bytes(rng.choices(range(3), k=rng.randint(1, 6))) for _ in range(30)]
    with RuleRunner(translate_rule(f"card.rank == ({' + '.join(readings)}) % 13 + 1"), CodeRole.HYPOTHESIS) as runner:
        for line, mask in zip(lines, runner.iter_masks(lines), strict=True):
            verdicts = runner.compute_verdicts([(line, card_index) for card_index in range(13)])
            assert verdicts == [bool(mask >> CARD_INDEX[card] & 1) for card in DECK[:13]]
