"""Small games whose every move a test chooses."""

from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import Config
from game.engines.strips.engine import Engine
from game.engines.strips.state import Setup

ALIASES = ["Axle", "Bobbin", "Cam", "Dynamo", "Ferrule"]


def start_game(rule="STARTS R", tests=(), later=(), openings=(), **constants):
    """Start a game with named rules, one for each machine. `tests` and `openings` give space-separated strips."""
    config = Config(**{"rounds": 4, "test_every": 2, "test_strips": 2, "machines": 1 + len(later)} | constants)
    rule_ids = {catalogue_rule.name: catalogue_rule.id for catalogue_rule in get_catalogue(config.catalogue).rules}
    later_ids = tuple(rule_ids[name] for name in later)
    engine = Engine(Setup(config=config, seed=1, rule_id=rule_ids[rule], later_rule_ids=later_ids, aliases=ALIASES))
    if tests:
        test_draws = iter(tests)
        engine.draw_test = lambda: (next(test_draws).split(), False)
    if openings:
        engine.draw_opening_strips = lambda machine: openings[machine - 1].split()
    engine.begin()
    return engine


def with_claim(name, move=""):
    return move, {"claim": name}


def skip_turns(engine, turn_count):
    for _ in range(turn_count):
        play_turn(engine)
    return engine.public


def play_turn(engine, *moves):
    """Play a turn. A move is a strip or answers like `PF`, after a `+` to publish. Other seats skip, or answer FAIL."""
    replies = []
    for move in [*moves, *[""] * (5 - len(moves))]:
        text, extra_fields = (move, {}) if isinstance(move, str) else move
        body = text.removeprefix("+")
        answers = engine.public.test and [letter == "P" for letter in body.ljust(engine.config.test_strips, "F")]
        replies.append({"publish": text.startswith("+"), "experiment": body, "answers": answers, **extra_fields})
    engine.resolve([engine.parse_reply(seat, reply) for seat, reply in enumerate(replies)])
    return engine.public
