"""The three views of an episode. Each extends the public one; none is built by removing fields.

Views are immutable: their structs are frozen, and the engine replaces them as the game advances.
"""

# msgspec lets a frozen record extend one that is not, though dataclasses do not.
# mypy: disable-error-code="misc"

from collections.abc import Mapping

from game.common.structs import JsonStruct
from game.engines.strips.config import Config, Phase
from game.engines.strips.events import EndReason, Mode
from game.engines.strips.strip import Strip, Verdict


class Fact(JsonStruct, frozen=True):
    """A result pinned to the corkboard. An opening fact has no author, round 0, and the turn before its machine's."""

    strip: Strip
    verdict: Verdict
    author: int | None
    round: int
    turn: int


class Duplicate(JsonStruct, frozen=True):
    """A result published when its strip was already on the corkboard. It never earns."""

    strip: Strip
    seat: int
    turn: int


class Standing(JsonStruct, frozen=True):
    """A seat's line on the scoreboard. `score` is `knowledge` + `credit` + `claims` - `spend`.

    The figures cover the whole game. `hypothesis` and `claimed`, the turn of its claim, are the present machine's.
    """

    alias: str
    score: float = 0.0
    knowledge: float = 0.0
    credit: float = 0.0
    spend: float = 0.0
    experiments: int = 0
    published: int = 0
    hoarded: int = 0
    correct: int = 0
    answered: int = 0
    hypothesis: str = ""
    claims: float = 0.0
    claimed: int | None = None


class OpenTest(JsonStruct, frozen=True):
    """A prediction test. `reused` says that unseen strips ran out, so some have appeared before."""

    number: int
    turn: int
    strips: tuple[Strip, ...]
    reused: bool


class SettledTest(OpenTest, frozen=True):
    """A test that has paid. `correct`, `pool` and `credit` have an entry for each seat."""

    truth: tuple[Verdict, ...]
    correct: tuple[int, ...]
    pool: tuple[float, ...]
    credit: tuple[float, ...]


class Result(JsonStruct, frozen=True):
    """One of a seat's experiments. `mode` is null until the seat's next turn discloses it.

    With several machines, a result from a machine's last round is never disclosed.
    """

    round: int
    turn: int
    strip: Strip
    verdict: Verdict
    mode: Mode | None = None


class Sheet(JsonStruct, frozen=True):
    """A seat's answers in one test, and the credit that each test strip paid it."""

    answers: tuple[Verdict, ...]
    cited: Mapping[Strip, float]


class Guess(JsonStruct, frozen=True):
    """A hypothesis or a claim, and the turn in which it was stated."""

    turn: int
    text: str


class JudgedClaim(JsonStruct, frozen=True):
    """A claim on a machine that has ended. `amount` is the prize, or the penalty as a negative number.

    `name` is null while the rule is sealed: a seat's own is on its desk. `right` is null if the machine was cut short.
    """

    seat: int
    turn: int
    name: str | None
    right: bool | None
    amount: float


class FinishedMachine(JsonStruct, frozen=True):
    """A machine as it ended. `rule` and `ruleId` are null while another table is playing the same rule."""

    number: int
    first_turn: int
    last_turn: int
    rounds: int
    complete: bool
    rule_id: int | None
    rule: str | None
    claims: tuple[JudgedClaim, ...]
    scoreboard: tuple[Standing, ...]
    corkboard: tuple[Fact, ...]
    duplicates: tuple[Duplicate, ...]
    tests: tuple[SettledTest, ...]


class PastDesk(JsonStruct, frozen=True):
    """What a seat's desk held when a machine ended."""

    log: tuple[Result, ...]
    sheets: tuple[Sheet, ...]
    notes: str
    guesses: tuple[Guess, ...]
    claim: Guess | None


class Desk(JsonStruct, frozen=True):
    """All that is private to one seat. `missed` lists the turns in which a fallback moved for it.

    `log`, `sheets`, `guesses` and `claim` are the present machine's. `past` has an entry for each finished one.
    """

    log: tuple[Result, ...] = ()
    pending: Result | None = None
    sheets: tuple[Sheet, ...] = ()
    notes: str = ""
    missed: tuple[int, ...] = ()
    guesses: tuple[Guess, ...] = ()
    claim: Guess | None = None
    past: tuple[PastDesk, ...] = ()


class PublicView(JsonStruct, frozen=True):
    """What every seat knows. `schedule` and `turn` run through the whole game.

    `round`, `corkboard`, `duplicates` and `tests` are those of the present `machine`, which began at `firstTurn`.
    Once the game is over, that machine is also the last of `finished`.
    """

    config: Config
    schedule: tuple[Phase, ...]
    turn: int
    round: int
    phase: Phase
    scoreboard: tuple[Standing, ...]
    corkboard: tuple[Fact, ...]
    duplicates: tuple[Duplicate, ...]
    test: OpenTest | None
    tests: tuple[SettledTest, ...]
    reason: EndReason | None
    machine: int
    first_turn: int
    finished: tuple[FinishedMachine, ...]

    @property
    def last_turn(self) -> int:
        """The turn of the current machine's last test."""
        return self.machine * len(self.schedule) // self.config.machines

    @property
    def prize(self) -> float:
        """What a right claim would pay if it were made in this turn."""
        return self.config.compute_prize(self.turn)


class SeatView(PublicView, frozen=True):
    """What one seat knows."""

    seat: int
    desk: Desk

    @property
    def may_claim(self) -> bool:
        return bool(self.config.claim_prize) and self.desk.claim is None and self.reason is None


class GalleryView(PublicView, frozen=True):
    """Everything so far. The seed is text, since it is too long for most JSON readers' numbers."""

    seed: str
    rule_id: int
    rule: str
    desks: tuple[Desk, ...]
    truth: tuple[Verdict, ...] | None
