"""The only entry point for the moves and messages of external seats (people and agents)."""

from collections.abc import Callable, Mapping

from game.common.structs import JsonStruct
from game.engines.core.contract import GameDefinition, SimultaneousGame
from game.engines.core.match import Match
from game.engines.core.replies import IllegalMoveError
from game.models import MessageKey, Seat
from game.services.tables import access
from game.services.tables.errors import RequestError
from game.services.tables.refereeing.turn_handlers import get_turn_handler
from game.services.tables.request_identity import RequestIdentity, hash_token
from game.services.tables.storage import store
from game.services.tables.storage.transactions import write_transaction
from game.services.tables.table import Table, TableDraft

MoveParser = Callable[[Match, int], JsonStruct]

MAX_KEY_LENGTH = 255


def submit_reply(code: str, identity: RequestIdentity, turn: int, reply: Mapping[str, object]) -> Table:
    """Store a program's `reply` as its move. Resubmitting the same move is a no-op, even after `turn` ends."""
    _reject_unknown_fields(store.load_table(code).game, reply)
    return _submit_move(code, identity, turn, lambda match, seat: match.parse_reply(seat, reply))


def submit_form(code: str, identity: RequestIdentity, turn: int, form: Mapping[str, str]) -> Table:
    return _submit_move(code, identity, turn, lambda match, seat: match.parse_form(seat, form))


def submit_message(code: str, identity: RequestIdentity, message: object, idempotency_key: object = "") -> None:
    """Send a team message. A repeat of a seat's `idempotency_key` has no effect, even after the game has ended."""
    if not isinstance(idempotency_key, str) or len(idempotency_key) > MAX_KEY_LENGTH:
        raise RequestError("invalid", f"idempotencyKey: Give a string of up to {MAX_KEY_LENGTH} characters.", 400)
    key_hash, message_hash = hash_token(ascii(idempotency_key)), hash_token(ascii(message))

    def append_message(draft: TableDraft) -> None:
        seat = access.require_seat(draft, identity)
        if idempotency_key and (stored_key := MessageKey.objects.filter(seat=seat, key_hash=key_hash).first()):
            if stored_key.message_hash != message_hash:
                raise RequestError(
                    "key_reused", "That idempotency key was used for a different message. Send a new key."
                )
            return
        if request_error := get_move_error(draft, seat):
            raise request_error
        try:
            get_turn_handler(draft.game).send_message(draft, seat, message, has_key=bool(idempotency_key))
        except IllegalMoveError as error:
            raise RequestError("illegal_message", str(error), 400) from None
        if idempotency_key:
            draft.on_save.append(MessageKey(seat_id=seat.pk, key_hash=key_hash, message_hash=message_hash).save)

    store.update_table(code, append_message)


def save_unsent_form(code: str, identity: RequestIdentity, turn: int, form: Mapping[str, str]) -> None:
    """Save a person's unsent `form` for use on a turn timeout. It is discarded if `turn` is not open.

    It is in no view and does not change the table's version, so other viewers cannot detect the save.
    """
    table = store.load_table(code)
    seat = access.require_seat(table, identity)
    if table.live and not seat.left and not _get_turn_error(table, seat, turn):
        max_lengths = table.game.draft_fields if isinstance(table.game, SimultaneousGame) else {}
        # PostgreSQL rejects NUL characters.
        unsent_fields = {
            name: form[name][:length] for name, length in max_lengths.items() if "\0" not in form.get(name, "\0")
        }
        with write_transaction():
            Seat.objects.filter(pk=seat.pk).update(entered=unsent_fields | {"turn": str(turn)})


def request_hint(code: str, identity: RequestIdentity, turn: int) -> None:
    """Record that a seat asked for a hint in the open turn. Its page then shows one."""

    def record_hint(draft: TableDraft) -> None:
        seat = access.require_seat(draft, identity)
        if request_error := get_move_error(draft, seat):
            raise request_error
        if not draft.episode.hints_allowed:
            raise RequestError("no_hints", "This table does not allow hints.", 403)
        if turn in seat.hints:
            return
        if turn != draft.match.get_seat_turn(seat.number):
            raise RequestError("wrong_turn", "That turn has ended. Ask again if you still want a hint.")
        seat.hints = [*seat.hints, turn]

    store.update_table(code, record_hint)


def _reject_unknown_fields(game: GameDefinition, reply: Mapping[str, object]) -> None:
    """Raise `RequestError` for an unknown field in `reply`. This does not count as an illegal move."""
    try:
        game.reject_unknown_fields(reply)
    except IllegalMoveError as error:
        raise RequestError("invalid", str(error), 400) from None


def _submit_move(code: str, identity: RequestIdentity, turn: int, parse_move: MoveParser) -> Table:
    def record_move(draft: TableDraft) -> Table | RequestError:
        seat = access.require_seat(draft, identity)
        if request_error := get_move_error(draft, seat) or _get_turn_error(draft, seat, turn):
            return draft if _is_duplicate_move(draft, seat, turn, parse_move) else request_error
        try:
            draft.accept_move(seat, parse_move(draft.match, seat.number))
        except IllegalMoveError as error:
            hint = str(error)
            if seat.kind == Seat.Kind.AGENT:  # A person may correct a form until the deadline.
                hint = get_turn_handler(draft.game).record_illegal_move(draft, seat, hint)
            return RequestError("illegal_move", hint, 400)
        seat.consecutive_missed_turns = 0
        return draft

    # The error is returned, not raised, so that the illegal reply is recorded.
    outcome = store.update_table(code, record_move)
    if isinstance(outcome, RequestError):
        raise outcome
    return outcome


def _is_duplicate_move(draft: TableDraft, seat: Seat, turn: int, parse_move: MoveParser) -> bool:
    if not 0 < turn <= draft.match.get_seat_turn(seat.number):
        return False
    stored_move = store.load_moves(draft, {seat.number: turn}).get(seat.number)
    if stored_move is None:
        return False
    past_match = draft.rebuild_match(lambda match: match.get_seat_turn(seat.number) == turn)
    try:
        return stored_move == parse_move(past_match, seat.number)
    except IllegalMoveError:
        return False


def get_move_error(table: Table, seat: Seat) -> RequestError | None:
    if table.waiting:
        return RequestError("not_started", "The game has not started. Wait for turn 1.")
    if table.done:
        return RequestError("game_over", "The game is over.")
    if seat.removed:
        actor = "The teacher" if table.episode.classroom_id else "An admin"
        return RequestError("left", f"{actor} took you out of this game, so you cannot play in it.")
    if seat.left:
        return RequestError("left", "You left this table, and cannot play at it.")
    if not get_turn_handler(table.game).is_playing(table, seat):
        return RequestError("stopped", "Your game has ended. Your teammates play on.")
    if table.episode.paused_at:
        return RequestError("paused", "The teacher has paused the class. Send that again when the game goes on.")
    return None


def _get_turn_error(table: Table, seat: Seat, turn: int) -> RequestError | None:
    if turn != (current_turn := table.match.get_seat_turn(seat.number)):
        return RequestError(
            "wrong_turn", f"That move was for turn {turn}, but this is turn {current_turn}. Look again, then move."
        )
    if seat.number in table.moves:
        return RequestError("already_moved", "Your seat has already moved this turn, and its first move stands.")
    return None
