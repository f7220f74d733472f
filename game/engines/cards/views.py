"""The three views of an episode. Each extends the public view; none is made by removing fields.

The engine never mutates a view, so each is a snapshot of the moment at which it was created.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from game.common.structs import JsonStruct
from game.engines.cards.bank.rules import Rule
from game.engines.cards.config import Coaching, Config
from game.engines.cards.deck import Card, encode_line
from game.engines.cards.events import Counterexample, EndReason
from game.engines.cards.judge.equivalence import (
    HypothesisPreview,
    Mismatch,
    ObservedVerdict,
    find_mismatch,
    preview_hypothesis,
)
from game.engines.core.stop_reason import StopReason


class Standing(JsonStruct, kw_only=True):
    """How far a seat has got. `stop` says why it can play no more."""

    alias: str
    turns_used: int = 0
    invalid_actions: int = 0
    stop: StopReason | None = None


class Said(JsonStruct, kw_only=True):
    """A message to the team, sent `at` seconds into the game."""

    seat: int
    text: str
    at: float


class Played(JsonStruct, kw_only=True):
    """One of a seat's plays, made on the first `after` cards of its mainline. A rejected card hangs below the last."""

    turn: int
    card: Card
    after: int
    accepted: bool
    drawn: Card | None
    rule: str
    correct: bool
    error: str
    unrunnable: bool
    counterexample: Counterexample | None

    def has_hypothesis(self, hypothesis: str) -> bool:
        return self.rule.strip() == hypothesis.strip()


class Desk(JsonStruct, kw_only=True):
    """All that is private to one seat."""

    hand: tuple[Card, ...]
    mainline: tuple[Card, ...]
    plays: tuple[Played, ...]

    def list_observations(self) -> Sequence[ObservedVerdict]:
        line = encode_line(self.mainline)
        return [ObservedVerdict(line[: play.after], play.card, play.accepted) for play in self.plays]

    def list_counterexamples(self) -> Sequence[ObservedVerdict]:
        examples = [play.counterexample for play in self.plays if play.counterexample]
        return [ObservedVerdict(encode_line(example.mainline), example.card, example.accepted) for example in examples]

    def count_consecutive_plays(self, hypothesis: str) -> int:
        """Count the consecutive most recent plays whose hypothesis was `hypothesis`."""
        return len(list(takewhile(lambda play: play.has_hypothesis(hypothesis), reversed(self.plays))))

    def find_last_wrong_play(self) -> Played | None:
        """Return the last play with a non-empty, incorrect hypothesis, or None."""
        return next((play for play in reversed(self.plays) if play.rule and not play.correct), None)

    def evaluate_hypothesis(self, hypothesis: str) -> HypothesisPreview:
        """Test `hypothesis` on this seat's plays, then its counterexamples, and on its hand.

        It blocks on the sandbox, and never uses the secret.
        """
        observations = [*self.list_observations(), *self.list_counterexamples()]
        return preview_hypothesis(hypothesis, observations, encode_line(self.mainline), self.hand)


class PublicView(JsonStruct, kw_only=True):
    """What every seat knows."""

    config: Config
    coaching: Coaching
    phase: Literal["play", "done"]
    starter: Card
    team: tuple[Standing, ...]
    messages: tuple[Said, ...]
    reason: EndReason | None


class SeatView(PublicView, kw_only=True):
    """What one seat knows. `turn` is the number of its next play."""

    seat: int
    turn: int
    desk: Desk


class GalleryView(PublicView, kw_only=True):
    """Everything. The seed is text, since it is too long for most JSON readers' numbers."""

    seed: str
    rule: Rule
    pile: tuple[Card, ...]
    desks: tuple[Desk, ...]

    def find_last_mismatch(self, seat: int) -> Mismatch | None:
        """Once the episode is over, find a play that refutes a seat's last wrong hypothesis. Blocks on the sandbox."""
        desk = self.desks[seat]
        wrong_play = desk.find_last_wrong_play()
        if not self.reason or wrong_play is None or wrong_play.unrunnable:
            return None
        return find_mismatch(self.rule.code, wrong_play.rule, desk.list_observations(), self.config.max_turns)
