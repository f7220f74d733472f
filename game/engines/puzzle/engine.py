"""The puzzle's game logic. A puzzle has one seat, so every `seat` here is 0."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from game.engines.core.replies import IllegalMoveError
from game.engines.core.stop_reason import StopReason
from game.engines.puzzle.config import INVALID_LIMIT
from game.engines.puzzle.draws import Setup, find_counterexample
from game.engines.puzzle.events import End, Event, Invalid, Play, Start
from game.engines.puzzle.facts import Fact, list_consistent_rules
from game.engines.puzzle.moves import Move, parse_form, parse_move
from game.engines.puzzle.results import PuzzleMoveRow, Results, compute_score
from game.engines.puzzle.views import GalleryView, PublicView, SeatView
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.rule_names import parse_rule


class Engine:
    spectator_turn_seconds = 3

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.secret = parse_rule(setup.rule)
        self.events: list[Event] = []
        self.plays: tuple[Play, ...] = ()
        self.invalid_actions = 0
        self.stop_reason: StopReason | None = None

    @property
    def aliases(self) -> Sequence[str]:
        return self.setup.aliases

    @property
    def turn(self) -> int:
        return len(self.plays) + 1

    @property
    def is_over(self) -> bool:
        return self.stop_reason is not None

    def get_seat_turn(self, seat: int) -> int:
        return self.turn

    def is_playing(self, seat: int) -> bool:
        """While stored events are replayed, this is false from the last move, before `End` is applied."""
        solved = any(play.correct for play in self.plays)
        return not (self.is_over or solved or len(self.plays) == self.setup.config.max_moves)

    def apply(self, event: Event) -> None:
        self.events.append(event)
        match event:
            case Play():
                self.plays += (event,)
            case Invalid():
                self.invalid_actions += 1
            case End():
                self.stop_reason = event.stop

    def begin(self) -> None:
        self.apply(Start())

    def parse_reply(self, seat: int, reply: Mapping[str, object]) -> Move:
        self._require_playing()
        return parse_move(reply)

    def parse_form(self, seat: int, form: Mapping[str, str]) -> Move:
        self._require_playing()
        return parse_form(form, self.get_seat_view(seat))

    def assess(self, seat: int, move: Move) -> Play:
        """Evaluate `move` without changing state. A guess is compared by its truth table, whatever its name."""
        guess = parse_rule(move.guess) if move.guess else None
        correct = guess is not None and guess.is_equivalent_to(self.secret)
        fact = None
        if not correct:
            strip = find_counterexample(self.setup, self.secret, guess) if guess else move.experiment
            fact = Fact(strip, self.secret.get_verdict(strip))
        return Play(turn=self.turn, experiment=move.experiment, guess=move.guess, correct=correct, fact=fact)

    def commit(self, assessment: Play, at: float = 0.0) -> None:
        self._require_playing()
        if assessment.turn != self.turn:
            raise IllegalMoveError(f"That move is out of date. Your next is move {self.turn}.")
        self.apply(replace(assessment, at=at))
        if assessment.correct:
            self.apply(End(StopReason.SOLVED, at=at))
        elif len(self.plays) == self.setup.config.max_moves:
            self.apply(End(StopReason.MAX_TURNS, at=at))

    def get_move_result(self, seat: int, turn: int) -> Play | None:
        return next((play for play in self.plays if play.turn == turn), None)

    def record_invalid_action(self, seat: int, hint: str, at: float = 0.0) -> None:
        """Count a program's illegal reply. It uses no move."""
        self._require_playing()
        self.apply(Invalid(hint, at=at))
        if self.invalid_actions == INVALID_LIMIT:
            self.apply(End(StopReason.INVALID_ACTIONS, at=at))

    def is_retry(self, seat: int, message: object, at: float) -> bool:
        return False

    def send_message(self, seat: int, message: object, at: float = 0.0) -> None:
        raise IllegalMoveError("A puzzle is played alone, so there is no team to send a message to.")

    def retire_seat(self, seat: int, reason: StopReason, at: float = 0.0) -> None:
        if not self.is_over:
            self.apply(End(reason, at=at))

    def stop(self, at: float = 0.0) -> None:
        self.retire_seat(0, StopReason.DEADLINE, at)

    def get_public_view(self, *, sealed: bool = False) -> PublicView:
        return PublicView(
            config=self.setup.config,
            phase="done" if self.is_over else "play",
            par=self.setup.par,
            examples=self.setup.examples,
            moves_used=len(self.plays),
            moves_left=self.setup.config.max_moves - len(self.plays),
            stop=self.stop_reason,
        )

    def get_seat_view(self, seat: int, *, sealed: bool = False) -> SeatView:
        rule = self.setup.rule if self.is_over and not sealed else ""
        return SeatView(**self._build_player_view_fields(), seat=seat, turn=self.turn, rule=rule)

    def get_gallery_view(self) -> GalleryView:
        return GalleryView(**self._build_player_view_fields(), seed=self.setup.seed, rule=self.setup.rule)

    def results(self, names: Sequence[str], *, sealed: bool = False) -> Results:
        assert self.stop_reason is not None
        return Results(
            names=list(names),
            scores=[compute_score(self.get_public_view())],
            solved=self.stop_reason is StopReason.SOLVED,
            moves_used=len(self.plays),
            par=self.setup.par,
            invalid_actions=self.invalid_actions,
            stop_condition=self.stop_reason,
            rule="" if sealed else self.setup.rule,
        )

    def build_move_rows(self) -> list[PuzzleMoveRow]:
        return [
            PuzzleMoveRow(
                turn=play.turn,
                seat=0,
                experiment=play.experiment,
                guess=play.guess,
                solved=play.correct,
                strip=play.fact.strip if play.fact else None,
                verdict=play.fact.verdict if play.fact else None,
                seconds=play.at,
            )
            for play in self.plays
        ]

    def _build_player_view_fields(self) -> dict[str, Any]:
        discovered_facts = [play.fact for play in self.plays if play.fact]
        facts = tuple({fact.strip: fact for fact in (*self.setup.examples, *discovered_facts)}.values())
        remaining_rules = list_consistent_rules(get_catalogue(self.setup.config.catalogue), facts)
        return asdict(self.get_public_view()) | {
            "plays": self.plays,
            "facts": facts,
            "rules_left": len(remaining_rules),
        }

    def _require_playing(self) -> None:
        if self.is_over:
            raise IllegalMoveError("The puzzle is over.")
