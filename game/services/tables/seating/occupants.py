"""The people, agents, bots and models that can be seated, as unsaved seats."""

from collections.abc import Sequence

from game.engines.core.contract import GameDefinition
from game.engines.core.replies import quote_value
from game.models import LanguageModel, Seat, User
from game.services.tables.errors import RequestError
from game.services.tables.names.nicknames import GUEST_SUFFIX
from game.services.tables.request_identity import RequestIdentity, hash_token
from game.services.tables.seating import allowance


def build_person_seat(identity: RequestIdentity) -> Seat:
    return Seat(
        kind=Seat.Kind.PERSON, name=identity.name or "Guest", browser=identity.browser, user_id=identity.user_id
    )


def build_agent_seat(caller: RequestIdentity, name: str, token: str) -> Seat:
    name = f"{caller.name}/{name}" if caller.user_id else name + GUEST_SUFFIX
    return Seat(kind=Seat.Kind.AGENT, name=name, token=hash_token(token), user_id=caller.user_id)


def build_bot_seats(names: Sequence[str]) -> list[Seat]:
    return [Seat(kind=Seat.Kind.BOT, name=name) for name in names]


def list_seat_choices(game: GameDefinition, host: RequestIdentity) -> list[tuple[str, str]]:
    """List the value and label of each occupant that `host` may put in a seat."""
    seat_choices = [("open", "Open: invite someone"), *((name, f"Bot: {name}") for name in game.players.bots)]
    for choice in _build_model_seats(host):
        kind, name = choice.split(":", 1)
        seat_choices.append((choice, f"{kind.capitalize()}: {name}"))
    return seat_choices


def build_chosen_seat(game: GameDefinition, choice: str, host: RequestIdentity) -> Seat:
    if choice == "open":
        return Seat(kind=Seat.Kind.OPEN)
    if choice in game.players.bots:
        return build_bot_seats([choice])[0]
    if seat := _build_model_seats(host).get(choice):
        allowance.require_allowance(seat)
        return seat
    if not host.user_id and choice.startswith(("model:", "policy:")):
        raise RequestError("no_account", "Guests cannot seat a model. Send your account's token, or sign in.", 403)
    allowed = ", ".join(value for value, _ in list_seat_choices(game, host))
    raise RequestError("unknown_seat", f"You cannot seat {quote_value(choice)}. Choose from: {allowed}.", 400)


def copy_seat_for_rematch(seat: Seat, host: RequestIdentity) -> Seat:
    """Return a seat for a rematch. Bots are kept, as are models billed to `host`. Other seats are left open."""
    if seat.kind == Seat.Kind.BOT:
        return build_bot_seats([seat.name])[0]
    if seat.kind == Seat.Kind.MODEL and host.user_id and seat.user_id == host.user_id:
        return Seat(
            kind=seat.kind, name=seat.name, user_id=seat.user_id, model_id=seat.model_id, strategy=seat.strategy
        )
    return Seat(kind=Seat.Kind.OPEN)


def _build_model_seats(host: RequestIdentity) -> dict[str, Seat]:
    """Return the model seats that `host` may choose, by choice value. Calls are billed to each seat's `user`."""
    if not (user := host.user_id and User.objects.filter(pk=host.user_id).first()):
        return {}
    models = LanguageModel.objects.filter_available_to(user)
    seats = {}
    for policy in user.policies.filter(model__in=models).select_related("model"):
        seats[f"policy:{policy.name}"] = Seat(
            kind=Seat.Kind.MODEL, name=f"{user}/{policy.name}", user=user, model=policy.model, strategy=policy.strategy
        )
    for model in models:
        seats[f"model:{model.name}"] = Seat(kind=Seat.Kind.MODEL, name=f"{model} (model)", user=user, model=model)
    return seats
