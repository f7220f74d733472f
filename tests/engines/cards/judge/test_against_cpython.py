"""A rule means in the sandbox what it means in CPython. The code that these tests `exec` is their own."""

import random
import re
import textwrap
from dataclasses import make_dataclass

import pytest

from game.engines.cards.deck import CARD_ATTRIBUTES, CardAttributes
from game.engines.cards.judge.language import translate_rule
from game.engines.cards.judge.sandbox import CodeRole, Interpreter, RuleRunner

Card = make_dataclass(
    "Card",
    CardAttributes._fields,
    frozen=True,
    namespace={"__contains__": lambda card, part: part in card.symbol, "__str__": lambda card: card.symbol},
)
CARDS = [Card(*attributes) for attributes in CARD_ATTRIBUTES]

# fmt: off
EXPRESSIONS = [
    "max((counts := {c.suit: c.rank for c in mainline}), key=counts.get)",
    "sorted(['b', 'C', card.suit], key=str.lower)",
    "list(map(str.upper, [card.suit, card.color]))",
    "list(map('HDCS'.index, (c.suit_symbol for c in mainline)))",
    "max([c.rank for c in mainline], key=[c.rank for c in mainline].count)",
    "list(filter(str.isdigit, card.symbol))",
    "(str.join('-', [card.suit, card.color]), list.index(mainline, mainline[-1]), int.bit_count(card.rank))",
    "(dict.fromkeys(card.suit, 0), list(map(dict.fromkeys, ['ab'])), dict.get({}, 1, 2))",
    "sorted(set.union(*({c.rank} for c in mainline)))",
    "sorted(set.intersection({1, card.rank}, {1, 2}))",
    "card.count", "str.append",
    "any(mainline[-k].rank > 3 for k in range(1, 9))",
    "all(mainline[-k].rank > 3 for k in range(1, 9))",
    "next(mainline[-k].rank for k in range(1, 9) if mainline[-k].color == 'red')",
    "next((c.symbol for c in reversed(mainline) if c.is_face), None)",
    "next(c for c in mainline if c.rank > 13)",
    "card.suit in (mainline[-k].suit for k in range(1, 9))",
    "any(mainline[i].rank > mainline[j].rank for i in range(9) for j in range(i) if i != j)",
    "any(10 // (a.rank - b.rank) for a, b in zip(mainline, mainline[1:]))",
    "any(1 / (2 - k) for i, (c, n) in enumerate(zip(mainline, range(9))) if i != 1 for k in range(n + 1))",
    "next(i for i, c in enumerate(mainline[k] for k in range(9)) if c.rank > 4)",
    "next(zip((mainline[k].rank for k in range(9)), 'ab'))",
    "list(zip(mainline, 'ab', strict=True)) and 1",
    "(next(reversed(mainline)).rank, next(enumerate('ab', start=3)), next(zip('ab', 'cd')), list(zip()))",
    "[n for n, _ in enumerate({c.rank: 0 for c in mainline}.items(), 2)]",
    "len(c for c in mainline)", "next(mainline)", "zip(mainline, mainline)[0]", "bool(c for c in [])",
    "any(all(a.rank >= b.rank for b in mainline) for a in [card, *mainline])",
    "any((gap := card.rank - c.rank) > 2 and gap < 6 for c in mainline)",
    "list(gap for c in mainline if (gap := card.rank - c.rank) > 0)",
    "(lambda: any(gap > 3 for c in mainline if (gap := card.rank - c.rank)))()",
    "''.join(c.color[0] for c in mainline).endswith(('rr', 'bb'))",
    "(sum(c.is_face for c in mainline), min((c.rank for c in mainline[3:]), default=0))",
    "dict((c.suit, c.rank) for c in mainline)",
    "(f'{card}', str(card), f'{card.rank:02d}{card.suit!r}', '%s' % card, '{0.rank}'.format(card), 'H' in card)",
    "f'{sum(c.rank for c in mainline)} {any(c.is_ace for c in mainline)}'",
    "(card in mainline, mainline.count(card), len(set(mainline)), card == mainline[-1], card != 'AS')",
    "sorted(mainline + [card])",
    "[c.symbol for c in sorted(mainline, key=lambda c: (c.color, -c.rank), reverse=True)]",
    "(divmod(-card.rank, 4), card.rank / 2, round(card.rank / 2), card.rank ** 0.5 % 1 == 0, pow(card.rank, 2, 5))",
    "(bin(card.rank).count('1'), ord(card.suit[0]), chr(64 + card.rank), card.is_face ^ card.is_ace)",
    "(int(card.rank_label), 0)",
    "(getattr(card, 'suit'), getattr(card, 'value', 0), hasattr(card, 'rank'), hasattr(mainline, 'index'))",
    "(isinstance(card.rank, int), isinstance(mainline, list), type(card.suit) is str)",
    "(card.rank in range(1, 14, 2), [c.rank for c in mainline[::-2]], 1 < card.rank <= 7 != 8)",
]
BODIES = [
    "def deep(n):\n    return not n or all(any(deep(n - 1) for _ in 'a') for _ in 'b')\nreturn deep(100)",
    "left = set(range(14))\nleft.difference_update([c.rank for c in mainline], [card.rank])\nreturn left",
    "a = {0}\na.update([card.rank], [1, 2])\na.intersection_update(range(9))\nreturn a, a.difference([0], [1])",
    "a = {1, 2}\na.symmetric_difference_update([card.rank])\nd = {}\nd.update({1: 2}, x=3)\nreturn a, d, a.union()",
    "n = card.rank\nwhile n > 1:\n    n //= 2\n    if n == 3:\n        break\nelse:\n    assert n\nreturn n",
    "(a, b), c = d = (card.rank, 1), 2\na, b = b, a\nf = lambda x, y=b, *, z=c: x + y + z\nreturn f(a), d",
    "ranks = (c.rank for c in mainline)\nreturn sum(ranks), sum(ranks)",
    "ranks = (c.rank for c in mainline)\nreturn any(r > 6 for r in ranks), list(ranks)",
    "pairs = zip(mainline, mainline[1:])\nreturn len(list(pairs)), len(list(pairs))",
    "back = reversed(mainline)\nnext(back)\nreturn [c.rank for c in back]",
    "limit = 3\nhigh = (c.rank for c in mainline if c.rank > limit)\nlimit = 9\nreturn list(high)",
    "for c in (mainline[-k] for k in range(9)):\n    if c.rank > 3:\n        break\nelse:\n    c = 0\nreturn not c",
    "total = 0\nreturn all((total := total + c.rank) < 20 for c in mainline), total",
    "if any((hit := c).is_face for c in mainline):\n    return hit.symbol\nreturn hit.rank",
    "n = 0\ndef count():\n    nonlocal n\n    return any((n := n + 1) > 2 for _ in mainline)\nreturn count(), n",
    "first, *rest = (c.rank for c in mainline)\nreturn first, rest",
    "seen = []\nadd = seen.append\nfor c in mainline:\n    add(c.rank)\nreturn seen",
    "list = [card.rank]\nlist.append(2)\nstr = card.suit\nreturn list, str.upper()",
    "def sum(items):\n    return next(items)\nreturn sum(mainline[k].rank for k in range(9))",
    "map = {'red': 1}\nzip = filter = 2\nreturn any(map.get(c.color) == zip - 1 for c in mainline if filter)",
    "seen = {}\nfor c in mainline:\n    seen[c.suit] = seen.get(c.suit, 0) + 1\nreturn min(seen, key=seen.get)",
    "match [c.color for c in mainline]:\n    case [*_, 'red', last]:\n        return last\nreturn 0",
    "try:\n    return all(mainline[k].rank for k in range(4))\nexcept IndexError:\n    return 'short'",
    "def rises(line):\n    return not line[1:] or any(rises(line[k:]) for k in (1, 2))\nreturn rises(mainline)",
]

GRAMMAR = {
    "TEST": [
        "NUMBER > NUMBER", "NUMBER % 3 == 1", "TEXT == TEXT", "(TEST and TEST)", "(TEST or TEST)", "(not TEST)",
        "any(TEST for c in CARDS)", "all(TEST for c in CARDS if TEST)", "NUMBER in NUMBERS", "'H' in CARD",
        "any(TEST for k in range(1, 5) for c in [mainline[-k]])", "all(TEST for k, c in enumerate(CARDS))",
        "card.suit in ('hearts', 'clubs')", "card.rank > 7", "card.rank % 2 == 0", "CARD.is_face",
    ],
    "NUMBER": [
        "(NUMBER - NUMBER)", "(NUMBER // NUMBER)", "sum(NUMBERS)", "max(NUMBERS, default=0)", "next(iter(NUMBERS), 0)",
        "(NUMBER if TEST else NUMBER)", "len(set(NUMBERS))", "len(mainline)", "k", "card.rank % 4", "CARD.rank",
    ],
    "NUMBERS": [
        "(NUMBER for c in CARDS)", "[NUMBER for c in CARDS if TEST]", "map(abs, NUMBERS)", "sorted(NUMBERS)",
        "map([1, 2, 3].count, NUMBERS)", "(k - n for k, n in zip(NUMBERS, NUMBERS))", "range(3)",
    ],
    "TEXT": ["str.upper(TEXT)", "max(TEXT, key=TEXT.count)", "TEXT[0]", "CARD.suit", "CARD.color"],
    "CARDS": ["reversed(mainline)", "(mainline[-k] for k in (1, 2, 5))", "(c for c in CARDS if TEST)", "mainline"],
    "CARD": ["mainline[-1]", "mainline[-2]", "card", "c"],
}
# fmt: on


def expand_symbol(symbol, rng, depth):
    """Generate a random expression for `symbol`. Each symbol's last production terminates."""
    production = rng.choice(GRAMMAR[symbol]) if depth > 0 or symbol == "CARD" else GRAMMAR[symbol][-1]
    return re.sub(r"\b[A-Z]{4,}\b", lambda inner: expand_symbol(inner[0], rng, depth - 1), production)


def compile_in_cpython(body):
    scope = {}
    exec(f"def rule(card, mainline):\n{textwrap.indent(body, ' ')}", scope)
    return scope["rule"]


def evaluate_rule(rule, card, line):
    try:
        return rule(card, [CARDS[card_index] for card_index in line])
    except Exception as error:
        return type(error).__name__


def sample_lines(rng, count):
    return [bytes(rng.choices(range(52), k=rng.randint(1, 6))) for _ in range(count)]


OUTCOME_SOURCE = """
def _outcome(line, place):
    try:
        return _rule(_DECK[place], [_DECK[place] for place in line])
    except Exception as error:
        return type(error).__name__
"""


@pytest.mark.parametrize("body", [f"return {expression}" for expression in EXPRESSIONS] + BODIES)
def test_an_idiom_gives_cpythons_value_or_error(body):
    rng, rule = random.Random(body), compile_in_cpython(body)
    plays = [(line, rng.randrange(52)) for line in sample_lines(rng, 40)]
    with Interpreter(translate_rule(body).source + OUTCOME_SOURCE, CodeRole.HYPOTHESIS) as interpreter:
        actual = interpreter.run("[_outcome(*play) for play in _plays]", _plays=plays)
    assert actual == [evaluate_rule(rule, CARDS[card_index], line) for line, card_index in plays]


@pytest.mark.parametrize("seed", range(4))
def test_random_rules_accept_the_cards_that_they_accept_in_cpython(seed):
    """This exercises the judge's optimizations, which run equivalent lines and equivalent cards only once."""
    rng = random.Random(seed)
    for _ in range(100):
        body = f"c, k = mainline[-1], 2\nreturn {expand_symbol('TEST', rng, 4)}"
        rule, lines = compile_in_cpython(body), sample_lines(rng, 4)
        with RuleRunner(translate_rule(body), CodeRole.HYPOTHESIS) as runner:
            for line, mask in zip(lines, runner.iter_masks(lines), strict=True):
                verdicts = [evaluate_rule(lambda *play: bool(rule(*play)), card, line) for card in CARDS]  # noqa: B023
                if errors := [verdict for verdict in verdicts if isinstance(verdict, str)]:
                    assert str(mask).startswith(errors[0]), body
                else:
                    assert mask == sum(verdict << card_index for card_index, verdict in enumerate(verdicts)), body
