"""The game rules: converts seats' actions into events. Seats are self-paced, so there is no shared turn.

Only `assess` is slow. A method that appends to `events` takes `at`, in seconds since the start.
"""

from collections.abc import Mapping, Sequence

from game.common.structs import JsonStruct
from game.engines.cards import events as e
from game.engines.cards.deck import encode_line, has_card
from game.engines.cards.judge.equivalence import Judgement, ObservedVerdict, find_mismatch, judge_hypothesis
from game.engines.cards.judge.secret import get_accepted_mask
from game.engines.cards.moves import MAX_MESSAGE_LENGTH, Move, parse_message, parse_move
from game.engines.cards.records.results import Results, compute_results
from game.engines.cards.state import CardsState
from game.engines.cards.views import Desk
from game.engines.core.replies import IllegalMoveError
from game.engines.core.stop_reason import StopReason


class StaleActionError(IllegalMoveError):
    """An action by a seat whose game has ended, or for a turn that it has already played."""


class Assessment(JsonStruct):
    """The result that `move` will have if it is committed as turn `turn` of `seat`."""

    seat: int
    turn: int
    move: Move
    accepted: bool
    judgement: Judgement
    counterexample: e.Counterexample | None = None


class Engine(CardsState):
    def begin(self) -> None:
        self.apply(e.Start())

    def parse_reply(self, seat: int, reply: Mapping[str, object]) -> Move:
        """Parse `reply` into the seat's next move, or raise `InvalidActionError` or `StaleActionError`.

        Does not mutate the engine.
        """
        self._require_playing(seat)
        return parse_move(reply, self.desks[seat].hand)

    def assess(self, seat: int, move: Move) -> Assessment:
        """Get the verdict and the judgement from the sandbox. Blocks, mutates nothing, and is thread-safe.

        Raises `BrokenRuleError` if the secret itself fails.
        """
        desk = self.desks[seat]  # The only read of state that another thread may mutate.
        line = encode_line(desk.mainline)
        secret = self.setup.rule.code
        accepted = has_card(get_accepted_mask(secret, line), move.card)
        observations = [*desk.list_observations(), ObservedVerdict(line, move.card, accepted)]
        judgement = judge_hypothesis(secret, move.rule, observations, self.config.max_turns)
        needs_counterexample = not (judgement.correct or judgement.unrunnable) and self._has_reached_repeat_limit(
            desk, move.rule
        )
        return Assessment(
            seat=seat,
            turn=len(observations),
            move=move,
            accepted=accepted,
            judgement=judgement,
            counterexample=self._find_counterexample(move.rule, [*observations, *desk.list_counterexamples()])
            if needs_counterexample
            else None,
        )

    def commit(self, assessment: Assessment, at: float = 0.0) -> e.Play:
        """Apply an assessed play. Teammates may have moved since the assessment.

        Raise `StaleActionError` if this seat has moved or stopped since.
        """
        seat, turn, move, judgement = assessment.seat, assessment.turn, assessment.move, assessment.judgement
        self._require_playing(seat)
        if turn != self.get_seat_turn(seat) or move.card not in self.desks[seat].hand:
            raise StaleActionError(f"That move is out of date. Your next play is turn {self.get_seat_turn(seat)}.")
        pile = self.setup.deal.pile
        play = e.Play(
            seat=seat,
            turn=turn,
            card=move.card,
            rule=move.rule,
            accepted=assessment.accepted,
            correct=judgement.correct,
            drawn=pile[turn - 1] if turn <= len(pile) else None,
            error=judgement.error,
            unrunnable=judgement.unrunnable,
            counterexample=assessment.counterexample,
            judge_version=judgement.version,
            at=at,
        )
        self._apply_seat_event(play)
        return play

    def record_invalid_action(self, seat: int, hint: str, at: float = 0.0) -> None:
        """Count an invalid action. It uses no turn and judges no hypothesis."""
        self._require_playing(seat)
        self._apply_seat_event(e.Invalid(seat, hint, at=at))

    def send_message(self, seat: int, message: object, at: float = 0.0, *, limit: int = MAX_MESSAGE_LENGTH) -> None:
        """Send `message` to the team, or raise `IllegalMoveError`."""
        self._require_playing(seat)
        if len(self.desks) == 1:
            raise IllegalMoveError("You are playing alone, so there is no team to send a message to.")
        self.apply(e.Message(seat, parse_message(message, limit), at=at))

    def retire_seat(self, seat: int, reason: StopReason, at: float = 0.0) -> None:
        """Stop a seat, if it has not stopped. Its teammates play on."""
        if self.is_playing(seat):
            self._apply_seat_event(e.Retire(seat, reason, at=at))

    def stop(self, at: float = 0.0) -> None:
        """End the episode with the reason `deadline`, unless it has already ended."""
        if not self.is_over:
            self.apply(e.End("deadline", at=at))

    def results(self, names: Sequence[str], *, sealed: bool = False) -> Results:
        return compute_results(self, names, sealed=sealed)

    def _has_reached_repeat_limit(self, desk: Desk, hypothesis: str) -> bool:
        """Return whether one more play of `hypothesis` makes `counterexample_after` consecutive plays of it."""
        return 0 < self.public.coaching.counterexample_after <= desk.count_consecutive_plays(hypothesis) + 1

    def _find_counterexample(self, hypothesis: str, observations: Sequence[ObservedVerdict]) -> e.Counterexample | None:
        """Return a play that refutes `hypothesis`, or None if there is none or it is already in `list_observations`."""
        mismatch = find_mismatch(self.setup.rule.code, hypothesis, observations, self.config.max_turns)
        if (
            mismatch is None
            or ObservedVerdict(encode_line(mismatch.mainline), mismatch.card, mismatch.accepted) in observations
        ):
            return None
        return e.Counterexample(mainline=tuple(mismatch.mainline), card=mismatch.card, accepted=mismatch.accepted)

    def _require_playing(self, seat: int) -> None:
        if not self.is_playing(seat):
            raise StaleActionError(
                "The game is over." if self.is_over else "Your game has ended. Your teammates play on."
            )

    def _apply_seat_event(self, event: e.Play | e.Invalid | e.Retire) -> None:
        self.apply(event)
        if self.public.team[event.seat].stop is StopReason.SOLVED:
            self.apply(e.End("solved", at=event.at))
        elif all(standing.stop for standing in self.public.team):
            self.apply(e.End("exhausted", at=event.at))
