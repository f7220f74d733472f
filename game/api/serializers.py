"""Serializers for the API's request bodies and query parameters."""

from typing import Any, override

from rest_framework import serializers

from game.engines.registry import GAMES, MAIN_GAME
from game.models import Episode
from game.services.tables.refereeing import deadlines, submissions
from game.services.tables.seating import creation

MAX_TURN = 100_000
SHORTHAND_FIELDS = ("bank", "difficulty")
"""Fields of a new episode that stand for the constants of the same names."""
AGENT_NAME_PATTERN = r"^[A-Za-z0-9_.-]{1,32}$"
AGENT_NAME_ERRORS = {"invalid": "Use 1 to 32 letters, digits, dots, hyphens or underscores."}


class StrictSerializer(serializers.Serializer[Any]):
    """Rejects an unknown field, so that a misspelt setting is not silently dropped."""

    @override
    def validate(self, attrs: Any) -> Any:
        if unknown := self.initial_data.keys() - self.fields.keys():
            field_names = ", ".join(self.fields)
            raise serializers.ValidationError(
                f"There is no field {min(unknown)[:40]!r}. The fields are: {field_names}."
            )
        return attrs


class NewEpisode(StrictSerializer):
    game = serializers.ChoiceField(list(GAMES), default=MAIN_GAME.key)
    preset = serializers.CharField(required=False, help_text="By default, the one that Play now uses.")
    seats = serializers.ListField(
        child=serializers.CharField(),
        max_length=100,
        help_text="In order, each `open`, a bot's name, `policy:NAME` or `model:NAME`. Strips has 5, and Cards 1 to 8.",
    )
    config = serializers.DictField(required=False, help_text="Constants to change from the preset's.")
    turnSeconds = serializers.IntegerField(
        source="turn_seconds",
        min_value=deadlines.TURN_SECONDS_RANGE[0],
        max_value=deadlines.TURN_SECONDS_RANGE[-1],
        default=deadlines.DEFAULT_TURN_SECONDS,
        allow_null=True,
        help_text="Strips only. Null for no turn clock.",
    )
    playSeconds = serializers.IntegerField(
        source="play_seconds",
        min_value=deadlines.PLAY_SECONDS_RANGE[0],
        max_value=deadlines.PLAY_SECONDS_RANGE[-1],
        required=False,
    )
    gallery = serializers.ChoiceField(Episode.Gallery.values, default=Episode.Gallery.SEALED.value)
    listed = serializers.BooleanField(default=True, help_text="Always false with a `seed` and no account token.")
    seed = serializers.IntegerField(min_value=0, max_value=creation.MAX_SEED, required=False)
    bank = serializers.CharField(required=False, help_text="Cards only: short for the constant of that name.")
    difficulty = serializers.CharField(required=False, help_text="Cards only: short for the constant of that name.")


class Join(StrictSerializer):
    name = serializers.RegexField(
        AGENT_NAME_PATTERN, default="agent", error_messages=AGENT_NAME_ERRORS, help_text="Shown to spectators."
    )


class Rated(StrictSerializer):
    preset = serializers.CharField(required=False)
    agent = serializers.RegexField(
        AGENT_NAME_PATTERN,
        required=False,
        error_messages=AGENT_NAME_ERRORS,
        help_text="Your program's name on the leaderboard.",
    )
    policy = serializers.CharField(required=False, help_text="One of your saved policies, to play instead of an agent.")
    token = serializers.RegexField(
        r"^[A-Za-z0-9_-]{32,100}$",
        required=False,
        error_messages={"invalid": "Use 32 to 100 random letters, digits, hyphens or underscores."},
        help_text="An agent's seat token, made at random for this game. The same token again gives the same seat.",
    )

    @override
    def validate(self, attrs: Any) -> Any:
        if ("agent" in super().validate(attrs)) == ("policy" in attrs):
            raise serializers.ValidationError("Send agent, your program's name; or else policy.")
        return attrs


class TurnSerializer(serializers.Serializer[Any]):
    turn = serializers.IntegerField(min_value=0, max_value=MAX_TURN, help_text="The observation's `turn`.")


class Message(StrictSerializer):
    message = serializers.CharField()
    idempotencyKey = serializers.CharField(
        source="idempotency_key",
        required=False,
        max_length=submissions.MAX_KEY_LENGTH,
        help_text="New for each message, and the same in its retries. The `Idempotency-Key` header also sets it.",
    )
    turn = serializers.IntegerField(required=False, help_text="Ignored: a message uses no turn.")


class MessageOffsetSerializer(serializers.Serializer[Any]):
    messagesFrom = serializers.IntegerField(
        source="messages_from",
        required=False,
        min_value=0,
        help_text="Cards: how many messages you already have. `messages` then holds only the later ones.",
    )


class ObservationQuerySerializer(MessageOffsetSerializer):
    after = serializers.IntegerField(
        required=False, help_text="Wait, for up to 25 seconds, until the turn is later than this or the game is over."
    )
    messages = serializers.IntegerField(
        required=False, help_text="Cards: how many messages you have read. By default, all that there are now."
    )


class EpisodeFilterSerializer(serializers.Serializer[Any]):
    game = serializers.ChoiceField(list(GAMES), required=False)
    status = serializers.ChoiceField(Episode.Status.values, required=False)
    mine = serializers.BooleanField(
        default=False,
        help_text="List the tables at which your account has a seat, including those that are not listed.",
    )


class LeaderboardQuerySerializer(serializers.Serializer[Any]):
    preset = serializers.CharField(required=False)
    revision = serializers.IntegerField(required=False, min_value=1)
    page = serializers.IntegerField(required=False, min_value=1)


def validate_data(serializer_class: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    serializer = serializer_class(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
