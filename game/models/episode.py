"""An episode, and its seats, moves, events and calls. Only `game.services.tables` writes these rows."""

import secrets

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from game.engines.core.outcomes import Outcome
from game.engines.registry import GAMES
from game.models.policy import LanguageModel
from game.models.preset import Revision, game_choices


def new_code() -> str:
    """Generate an unguessable code (70 bits) with no confusable characters."""
    return "".join(secrets.choice("abcdefghijkmnpqrstuvwxyz23456789") for _ in range(14))


class EpisodeQuerySet(models.QuerySet["Episode"]):
    def filter_unfinished(self) -> EpisodeQuerySet:
        return self.filter(status__in=[Episode.Status.LOBBY, Episode.Status.LIVE])

    def filter_revealed(self) -> EpisodeQuerySet:
        """Keep the finished episodes whose secret no other table is still playing."""
        unfinished_in_group = Episode.objects.filter_unfinished().filter(secret_group=OuterRef("secret_group"))
        return self.filter(Q(secret_group="") | ~Exists(unfinished_in_group), status=Episode.Status.DONE)


class Episode(models.Model):
    CUSTOM_PRESET_NAME = "own constants"
    """The `preset_name` of a table whose constants match no preset."""

    class Kind(models.TextChoices):
        PRACTICE = "practice"
        RATED = "rated"
        CUSTOM = "custom"
        HOUSE = "house"
        CLASS = "class"

    class Status(models.TextChoices):
        LOBBY = "lobby", "Waiting"
        LIVE = "live"
        DONE = "done"

    class Gallery(models.TextChoices):
        SEALED = "sealed", "Sealed: spectators see only what every seat knows"
        LINK = "link", "By link: whoever has the gallery link sees everything"
        OPEN = "open", "Open: every spectator sees everything"

    class Ending(models.TextChoices):
        PLAYED = "played", "Played to the end"
        PLAY_CLOCK = "play-clock", "The play clock ran out"
        ABANDONED = "abandoned", "The last player left"
        STOPPED = "stopped", "An admin stopped the game"
        BROKEN = "broken", "The secret rule failed with an error"
        INTERRUPTED = "interrupted", "A model could not play on"

    code = models.CharField(max_length=20, unique=True, default=new_code)
    game = models.CharField(max_length=20, choices=game_choices)
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.LOBBY)
    listed = models.BooleanField(default=True)
    gallery = models.CharField(max_length=10, choices=Gallery)
    preset_name = models.CharField("preset", max_length=60)
    revision = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="+")
    config = models.JSONField("constants")
    seed = models.CharField(max_length=40)
    seed_typed = models.BooleanField(default=False)
    secret_group = models.CharField(
        max_length=20, blank=True, help_text="Tables in a group share a secret, which is sealed until the last ends."
    )
    own_names = models.BooleanField(default=False, help_text="Seats play under their players' names, not aliases.")
    level = models.PositiveSmallIntegerField(null=True, help_text="Which of its game's levels it is, from 1.")
    hints_allowed = models.BooleanField(default=False)
    setup = models.TextField(help_text="The game's own JSON for all that was fixed before the first turn.")

    host_browser = models.CharField(max_length=64, blank=True)
    host_token = models.CharField(max_length=64, blank=True)
    host_address = models.CharField(max_length=64, blank=True)
    host_user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="hosted")
    rematch = models.CharField(max_length=20, blank=True, help_text="The code of the table that Play again made.")
    rematch_of = models.CharField(max_length=20, blank=True, help_text="The code of the table that it was made from.")
    series = models.CharField(max_length=20, blank=True, help_text="The code of the first table in a run of rematches.")
    freed = models.JSONField(default=list, help_text="The browsers and tokens whose seats the host has freed.")

    classroom = models.ForeignKey("Classroom", models.CASCADE, null=True, to_field="code", related_name="episodes")
    class_game = models.PositiveSmallIntegerField(default=0, help_text="Which of its class's games it is in, from 1.")

    version = models.PositiveIntegerField(default=0, help_text="Rises with every change to the table or its seats.")
    event_count = models.PositiveIntegerField(default=0)
    turn = models.PositiveIntegerField(default=0)
    turn_seconds = models.PositiveIntegerField(null=True)
    play_seconds = models.PositiveIntegerField()
    turn_opened_at = models.DateTimeField(null=True)
    turn_deadline = models.DateTimeField(null=True)
    last_call = models.BooleanField(default=False)
    play_deadline = models.DateTimeField(null=True)
    paused_at = models.DateTimeField(null=True, help_text="When its clocks were stopped, if they are.")
    last_extended_turn = models.PositiveIntegerField(
        db_column="renewed_turn", default=0, help_text="The last turn whose clock downtime renewed."
    )
    due_at = models.DateTimeField(null=True, help_text="When the referee must next look at the table.")
    has_jobs = models.BooleanField(default=False, help_text="A move awaits the judge, a bot or a model.")
    lease_holder = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True)
    fault = models.CharField(max_length=200, blank=True)

    created_at = models.DateTimeField("created")
    changed_at = models.DateTimeField("last change")
    ending = models.CharField(max_length=12, choices=Ending, blank=True)
    results = models.JSONField(null=True)
    rating_note = models.CharField(max_length=200, blank=True)

    objects = EpisodeQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index("secret_group", "status", name="tables_by_secret"),
            models.Index("due_at", condition=Q(due_at__isnull=False), name="due_tables"),
            models.Index("has_jobs", condition=Q(has_jobs=True), name="tables_with_jobs"),
            models.Index("status", "changed_at", name="tables_by_status"),
            models.Index("series", name="tables_by_series"),
            models.Index("game", "id", name="tables_by_game"),
            models.Index("kind", "id", name="tables_by_kind"),
            models.Index("host_user", "status", "kind", name="tables_by_host"),
            models.Index("host_user", "level", condition=Q(level__isnull=False), name="levels_by_account"),
            models.Index("host_browser", "level", condition=Q(level__isnull=False), name="levels_by_browser"),
        ]
        constraints = [
            models.UniqueConstraint("kind", condition=Q(kind="house", status="live"), name="one_live_house_game")
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("table", args=[self.code])

    @property
    def ending_text(self) -> str:
        if self.classroom_id and self.ending == Episode.Ending.STOPPED:
            return "The teacher stopped the table"
        return self.get_ending_display()

    def get_sibling_episodes(self) -> EpisodeQuerySet:
        """Return the other episodes in the same `secret_group`."""
        if not self.secret_group:
            return Episode.objects.none()
        return Episode.objects.filter(secret_group=self.secret_group).exclude(pk=self.pk)

    def is_sealed(self) -> bool:
        """Query whether another episode in the same `secret_group` is unfinished."""
        return bool(self.secret_group) and self.get_sibling_episodes().filter_unfinished().exists()


class Seat(models.Model):
    AWAY_THRESHOLD = 2
    """The number of consecutive missed turns after which the table stops waiting for the seat."""

    class Kind(models.TextChoices):
        OPEN = "open"
        PERSON = "person"
        AGENT = "agent"
        MODEL = "model"
        BOT = "bot"

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="seats", db_index=False)
    number = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=200, blank=True, help_text="Who or what sits here; a bot's name picks it.")
    browser = models.CharField(max_length=64, blank=True, db_index=True)
    token = models.CharField(max_length=64, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="seats")

    model = models.ForeignKey(LanguageModel, models.SET_NULL, null=True, related_name="+")
    strategy = models.TextField(blank=True, help_text="A copy of the policy's prompt.")

    consecutive_missed_turns = models.PositiveSmallIntegerField(db_column="missed_running", default=0)
    illegal_turn = models.PositiveIntegerField(default=0, help_text="The last turn with an illegal reply.")
    first_turn = models.PositiveIntegerField(
        default=1, help_text="The first turn of its current player, who may have replaced a bot."
    )
    left = models.BooleanField(default=False)
    absent = models.BooleanField(default=False, help_text="Its player has no page of the table open.")
    requesting_browser = models.CharField(
        db_column="asked_by", max_length=64, blank=True, help_text="Another browser that says it is its player's."
    )
    removed = models.BooleanField(default=False, help_text="It left because an admin took it from its player.")
    has_gallery_link = models.BooleanField(
        db_column="has_link", default=False, help_text="Its player had the gallery link before sitting down."
    )
    hints = models.JSONField(default=list, help_text="The turns in which its player asked for a hint.")
    entered = models.JSONField(default=dict, help_text="Its player's unsent move form, which names its turn.")
    interruption = models.CharField(
        max_length=200, blank=True, help_text="Why its model could not be called, if the fault was not the model's."
    )
    last_failure = models.CharField(
        max_length=200,
        blank=True,
        db_default="",
        default="",
        help_text="Why its model's latest turn got no reply. The next reply clears it.",
    )
    fallbacks = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0, help_text="Model calls that gave no legal move.")
    tokens = models.PositiveIntegerField(default=0)

    # The seat's outcome. These fields are empty until the game ends.
    score = models.FloatField(null=True)
    finish = models.CharField(max_length=10, blank=True, choices=[(finish.value, finish.value) for finish in Outcome])
    place = models.PositiveSmallIntegerField(null=True)
    turns = models.PositiveIntegerField(default=0)
    bot_turns = models.PositiveIntegerField(default=0, help_text="How many of its turns a stand-in played.")
    forfeit = models.CharField(max_length=100, blank=True, help_text="Why it could not win.")

    class Meta:
        indexes = [models.Index("user", "episode", name="seats_by_user_and_episode")]
        constraints = [models.UniqueConstraint("episode", "number", name="one_seat_of_a_number")]

    def __str__(self) -> str:
        return self.name or "open seat"

    @property
    def is_external(self) -> bool:
        return self.kind in (Seat.Kind.PERSON, Seat.Kind.AGENT)

    @property
    def is_guest(self) -> bool:
        """A person with no account. A deleted account's seat has no `browser`, and is not a guest's."""
        return self.kind == Seat.Kind.PERSON and not self.user_id and bool(self.browser)

    @property
    def score_text(self) -> str:
        return "" if self.score is None else GAMES[self.episode.game].records.format_score(self.score)

    @property
    def away(self) -> bool:
        return self.consecutive_missed_turns >= self.AWAY_THRESHOLD


class Move(models.Model):
    """An accepted move, stored before it is acknowledged. Empty data forfeits the turn to the stand-in."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="moves", db_index=False)
    turn = models.PositiveIntegerField()
    seat = models.PositiveSmallIntegerField()
    data = models.TextField(blank=True)
    seconds = models.FloatField(null=True, help_text="How long its turn had been open, where all seats move at once.")

    class Meta:
        constraints = [models.UniqueConstraint("episode", "turn", "seat", name="one_move_a_turn")]

    def __str__(self) -> str:
        return f"turn {self.turn}, seat {self.seat}"


class Event(models.Model):
    """One of the game's events, as JSON text: a whole episode then decodes in one call."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="events", db_index=False)
    number = models.PositiveIntegerField()
    data = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("episode", "number", name="one_event_of_a_number")]

    def __str__(self) -> str:
        return f"event {self.number}"


class Call(models.Model):
    """One request to a model, with its prompt and reply, as JSON text."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="calls")
    turn = models.PositiveIntegerField()
    seat = models.PositiveSmallIntegerField()
    data = models.TextField()

    def __str__(self) -> str:
        return f"turn {self.turn}, seat {self.seat}"
