import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import game.models.episode
import game.models.preset
import game.models.user


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Bank",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.SlugField(
                        help_text="What a preset's bank constant names.",
                        max_length=40,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^built-in$", "That is the name of the site's own bank.", inverse_match=True
                            )
                        ],
                    ),
                ),
                ("size", models.PositiveIntegerField(editable=False, verbose_name="rules")),
                ("rules", models.TextField(editable=False, help_text="A JSON list.")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="added")),
            ],
        ),
        migrations.CreateModel(
            name="LanguageModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(help_text="What players see.", max_length=40, unique=True)),
                (
                    "provider",
                    models.CharField(
                        choices=[
                            ("anthropic", "Anthropic"),
                            ("openai", "OpenAI"),
                            ("compatible", "OpenAI-compatible (vLLM, Ollama, llama.cpp, OpenRouter)"),
                        ],
                        max_length=12,
                    ),
                ),
                ("model", models.CharField(help_text="The provider's own name for it.", max_length=200)),
                (
                    "base_url",
                    models.CharField(
                        blank=True,
                        help_text="For an OpenAI-compatible provider, like http://localhost:11434/v1. Otherwise leave it empty.",
                        max_length=300,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^https?://[^\\s@?]+\\Z", "Give an http or https address with no key or password in it."
                            )
                        ],
                        verbose_name="address",
                    ),
                ),
                (
                    "key_variable",
                    models.CharField(
                        blank=True,
                        help_text="The name of the environment variable that holds the key, never the key. Empty means ANTHROPIC_API_KEY or OPENAI_API_KEY at the provider's own address, and no key at any other.",
                        max_length=80,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Z0-9_]+_API_KEY\\Z", "Give the name of a variable that ends in _API_KEY."
                            )
                        ],
                    ),
                ),
                (
                    "max_tokens",
                    models.PositiveIntegerField(
                        default=4000,
                        help_text="In one reply.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "temperature",
                    models.FloatField(
                        blank=True,
                        help_text="Empty for its default.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2),
                        ],
                    ),
                ),
                (
                    "daily_calls",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Calls a day that each account may make. At 0, only staff can seat it. Guests never can.",
                    ),
                ),
                ("fault", models.CharField(blank=True, editable=False, max_length=500)),
            ],
            options={
                "verbose_name": "model",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Preset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("game", models.CharField(choices=game.models.preset.game_choices, max_length=20)),
                (
                    "name",
                    models.SlugField(
                        help_text="What players pick and programs type, like open-science.", max_length=40
                    ),
                ),
                ("summary", models.CharField(blank=True, help_text="One line for the New table page.", max_length=120)),
                (
                    "play_now",
                    models.BooleanField(
                        default=False, help_text="Each game has one such preset.", verbose_name="used by Play now"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            managers=[
                ("objects", game.models.user.Users()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=40, verbose_name="What is it for?")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Episode",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(default=game.models.episode.new_code, max_length=20, unique=True)),
                ("game", models.CharField(choices=game.models.preset.game_choices, max_length=20)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("practice", "Practice"),
                            ("rated", "Rated"),
                            ("custom", "Custom"),
                            ("house", "House"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("lobby", "Waiting"), ("live", "Live"), ("done", "Done")],
                        default="lobby",
                        max_length=10,
                    ),
                ),
                ("listed", models.BooleanField(default=True)),
                (
                    "gallery",
                    models.CharField(
                        choices=[
                            ("sealed", "Sealed: spectators see only what every seat knows"),
                            ("link", "By link: whoever has the gallery link sees everything"),
                            ("open", "Open: every spectator sees everything"),
                        ],
                        max_length=10,
                    ),
                ),
                ("preset_name", models.CharField(max_length=60, verbose_name="preset")),
                ("config", models.JSONField(verbose_name="constants")),
                ("seed", models.CharField(max_length=40)),
                ("seed_typed", models.BooleanField(default=False)),
                (
                    "setup",
                    models.TextField(help_text="The game's own JSON for all that was fixed before the first turn."),
                ),
                ("host_browser", models.CharField(blank=True, max_length=64)),
                ("host_token", models.CharField(blank=True, max_length=64)),
                ("host_address", models.CharField(blank=True, max_length=64)),
                (
                    "rematch",
                    models.CharField(
                        blank=True, help_text="The code of the table that Play again made.", max_length=20
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        default=0, help_text="Rises with every change to the table or its seats."
                    ),
                ),
                ("event_count", models.PositiveIntegerField(default=0)),
                ("turn", models.PositiveIntegerField(default=0)),
                ("turn_seconds", models.PositiveIntegerField(null=True)),
                ("play_seconds", models.PositiveIntegerField()),
                ("turn_opened_at", models.DateTimeField(null=True)),
                ("turn_deadline", models.DateTimeField(null=True)),
                ("last_call", models.BooleanField(default=False)),
                ("play_deadline", models.DateTimeField(null=True)),
                (
                    "renewed_turn",
                    models.PositiveIntegerField(default=0, help_text="The last turn whose clock downtime renewed."),
                ),
                ("due_at", models.DateTimeField(help_text="When the referee must next look at the table.", null=True)),
                (
                    "has_errands",
                    models.BooleanField(default=False, help_text="A move awaits the judge, a bot or a model."),
                ),
                ("lease_holder", models.CharField(blank=True, max_length=32)),
                ("lease_until", models.DateTimeField(null=True)),
                ("fault", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("changed_at", models.DateTimeField(verbose_name="last change")),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("played", "Played to the end"),
                            ("play-clock", "The play clock ran out"),
                            ("abandoned", "The last player left"),
                            ("stopped", "An admin stopped the game"),
                            ("broken", "The secret rule failed with an error"),
                        ],
                        max_length=12,
                    ),
                ),
                ("results", models.JSONField(null=True)),
                ("rating_note", models.CharField(blank=True, max_length=200)),
                (
                    "host_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="hosted",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("turn", models.PositiveIntegerField()),
                ("seat", models.PositiveSmallIntegerField()),
                ("data", models.TextField()),
                (
                    "episode",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="calls", to="game.episode"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("data", models.TextField()),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="game.episode",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("calls", models.PositiveIntegerField(default=0)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="game.languagemodel"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Move",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("turn", models.PositiveIntegerField()),
                ("seat", models.PositiveSmallIntegerField()),
                ("data", models.TextField(blank=True)),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="moves",
                        to="game.episode",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(db_index=False, help_text="Letters, digits, - and _.", max_length=32)),
                (
                    "strategy",
                    models.TextField(
                        blank=True,
                        help_text="Up to 4,000 characters of advice. The model is already told the rules and how to reply. Spectators can read it, in the gallery.",
                        validators=[django.core.validators.MaxLengthValidator(4000)],
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="policies", to="game.languagemodel"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="policies",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("config", models.JSONField(verbose_name="constants")),
                (
                    "marks",
                    models.JSONField(
                        default=dict, help_text="What each bot scores in a rated seat, as it is worked out."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="saved")),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "preset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="game.preset"
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("person", "Person"),
                            ("agent", "Agent"),
                            ("model", "Model"),
                            ("bot", "Bot"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("games", models.PositiveIntegerField(default=0)),
                ("total", models.FloatField(default=0)),
                ("squares", models.FloatField(default=0)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="ratings", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="game.revision",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="preset",
            name="current",
            field=models.OneToOneField(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="game.revision",
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="revision",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="game.revision"
            ),
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("person", "Person"),
                            ("agent", "Agent"),
                            ("model", "Model"),
                            ("bot", "Bot"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True, help_text="Who or what sits here; a bot's name picks it.", max_length=200
                    ),
                ),
                ("browser", models.CharField(blank=True, db_index=True, max_length=64)),
                ("token", models.CharField(blank=True, max_length=64)),
                ("strategy", models.TextField(blank=True, help_text="A copy of the policy's prompt.")),
                ("missed_running", models.PositiveSmallIntegerField(default=0)),
                (
                    "illegal_turn",
                    models.PositiveIntegerField(default=0, help_text="The last turn with an illegal reply."),
                ),
                ("left", models.BooleanField(default=False)),
                ("fallbacks", models.PositiveIntegerField(default=0)),
                ("errors", models.PositiveIntegerField(default=0, help_text="Model calls that gave no legal move.")),
                ("tokens", models.PositiveIntegerField(default=0)),
                ("score", models.FloatField(null=True)),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="game.episode",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="game.languagemodel",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="seats",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("username"),
                name="one_name",
                violation_error_message="That name is taken.",
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(models.F("episode"), models.F("number"), name="one_event_of_a_number"),
        ),
        migrations.AddConstraint(
            model_name="allowance",
            constraint=models.UniqueConstraint(
                models.F("user"), models.F("model"), models.F("day"), name="one_allowance_a_day"
            ),
        ),
        migrations.AddConstraint(
            model_name="move",
            constraint=models.UniqueConstraint(
                models.F("episode"), models.F("turn"), models.F("seat"), name="one_move_a_turn"
            ),
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.UniqueConstraint(models.F("owner"), models.F("name"), name="one_policy_of_a_name"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(models.F("preset"), models.F("number"), name="one_revision_of_a_number"),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(
                models.F("revision"), models.F("user"), models.F("kind"), models.F("name"), name="one_rating_an_entrant"
            ),
        ),
        migrations.AddConstraint(
            model_name="preset",
            constraint=models.UniqueConstraint(models.F("game"), models.F("name"), name="one_preset_of_a_name"),
        ),
        migrations.AddConstraint(
            model_name="preset",
            constraint=models.UniqueConstraint(
                models.F("game"), condition=models.Q(("play_now", True)), name="one_play_now_preset"
            ),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(models.F("due_at"), condition=models.Q(("due_at__isnull", False)), name="due_tables"),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                models.F("has_errands"), condition=models.Q(("has_errands", True)), name="tables_with_errands"
            ),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(models.F("status"), models.F("changed_at"), name="tables_by_status"),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(models.F("game"), models.F("id"), name="tables_by_game"),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(models.F("kind"), models.F("id"), name="tables_by_kind"),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.UniqueConstraint(
                models.F("kind"), condition=models.Q(("kind", "house"), ("status", "live")), name="one_live_house_game"
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(models.F("episode"), models.F("number"), name="one_seat_of_a_number"),
        ),
    ]
