"""Language models, which admins define, and policies, which their owners write."""

from typing import cast, override

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from game.models.names import NameField
from game.models.user import User
from game.research.llm.call import REASONING_EFFORTS, Endpoint, ReasoningEffort

MAX_STRATEGY_LENGTH = 4000


class LanguageModelManager(models.Manager["LanguageModel"]):
    def filter_available_to(self, user: User) -> models.QuerySet[LanguageModel]:
        return self.all() if user.is_staff else self.filter(daily_calls__gt=0)


class LanguageModel(models.Model):
    class Provider(models.TextChoices):
        ANTHROPIC = "anthropic", "Anthropic"
        OPENAI = "openai", "OpenAI"
        COMPATIBLE = "compatible", "OpenAI-compatible (vLLM, Ollama, llama.cpp, OpenRouter)"

    name = NameField(max_length=40, unique=True, help_text="What players see.")
    provider = models.CharField(max_length=12, choices=Provider)
    model = models.CharField(max_length=200, help_text="The provider's own name for it.")
    base_url = models.CharField(
        "address",
        max_length=300,
        blank=True,
        validators=[
            RegexValidator(r"^https?://[^\s@?]+\Z", "Give an http or https address with no key or password in it.")
        ],
        help_text="For an OpenAI-compatible provider, like http://localhost:11434/v1. Otherwise leave it empty.",
    )
    key_variable = models.CharField(
        max_length=80,
        blank=True,
        validators=[RegexValidator(r"^[A-Z0-9_]+_API_KEY\Z", "Give the name of a variable that ends in _API_KEY.")],
        help_text="The name of the environment variable that holds the key, never the key. Empty means "
        "ANTHROPIC_API_KEY or OPENAI_API_KEY at the provider's own address, and no key at any other.",
    )
    max_tokens = models.PositiveIntegerField(
        default=16_000,
        validators=[MinValueValidator(1)],
        help_text="In one reply, with its thinking. Lower it for a local model that has a short context.",
    )
    temperature = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text="Empty for its default.",
    )
    reasoning_effort = models.CharField(
        max_length=10,
        blank=True,
        choices=[(effort, effort) for effort in REASONING_EFFORTS],
        help_text="How much it thinks before it replies. Empty for its default.",
    )
    extra_body = models.JSONField(
        null=True, blank=True, help_text='More fields for each request, as a JSON object like {"top_p": 0.9}.'
    )
    call_seconds = models.PositiveIntegerField(
        "time limit",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1200)],
        help_text="Seconds for one call. Empty means 40 in Strips and 180 in Cards. A turn clock may leave less.",
    )
    daily_calls = models.PositiveIntegerField(
        default=0,
        help_text="Calls a day that each account may make, though a rated game that has begun is finished. "
        "At 0, only staff can seat it. Guests never can.",
    )
    fault = models.CharField(max_length=500, blank=True, editable=False)
    last_failure = models.CharField(
        max_length=500, blank=True, editable=False, db_default="", help_text="The latest call's error, if it failed."
    )
    last_failure_at = models.DateTimeField(null=True, editable=False)

    objects = LanguageModelManager()

    class Meta:
        verbose_name = "model"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @override
    def clean(self) -> None:
        if self.provider == self.Provider.COMPATIBLE and not self.base_url:
            raise ValidationError({"base_url": "An OpenAI-compatible provider needs its address."})
        if not isinstance(self.extra_body, dict | None):
            raise ValidationError({"extra_body": 'Give one JSON object, like {"top_p": 0.9}.'})

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(
            provider=self.provider,
            model=self.model,
            base_url=self.base_url,
            key_variable=self.key_variable,
            max_tokens=self.max_tokens,
            temperature=self.temperature,
            reasoning_effort=cast(ReasoningEffort, self.reasoning_effort) or None,
            extra_body=self.extra_body,
            call_seconds=self.call_seconds,
        )


class Policy(models.Model):
    """A policy outlives its model, so that its owner keeps the strategy and can choose another."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="policies", db_index=False)
    name = NameField(max_length=32, help_text="Letters, digits, and . - _")
    model = models.ForeignKey(LanguageModel, models.SET_NULL, null=True, related_name="policies")
    strategy = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(MAX_STRATEGY_LENGTH)],
        help_text="Up to 4,000 characters of advice. The model is already told the rules and how to reply. "
        "Spectators can read it, in the gallery.",
    )

    class Meta:
        verbose_name_plural = "policies"
        ordering = ["name"]
        constraints = [models.UniqueConstraint("owner", "name", name="one_policy_of_a_name")]

    def __str__(self) -> str:
        return self.name


class Allowance(models.Model):
    """The number of calls that an account has made to a model in one day (UTC).

    The row outlives its account, or deleting accounts would bypass the site-wide quota.
    """

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False)
    model = models.ForeignKey(LanguageModel, models.CASCADE, related_name="+")
    day = models.DateField(db_index=True)
    calls = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("user", "model", "day", name="one_allowance_a_day")]

    def __str__(self) -> str:
        return f"{self.calls} calls on {self.day}"
