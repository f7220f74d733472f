"""Quotas on model calls, which are billed to the operator.

Staff are exempt. Any other account is limited to each model's `daily_calls`, and all share `MODEL_DAILY_CALLS`.
"""

from django.conf import settings
from django.db.models import F, Sum

from game.models import Allowance, Episode, LanguageModel, Seat, User
from game.services.tables import clock
from game.services.tables.errors import RequestError
from game.services.tables.storage.transactions import write_transaction

RENEWAL_MESSAGE = "They are renewed at 00:00 UTC."


class ModelUnavailableError(RequestError):
    """A model may not be called. `reason` is in the past tense, so it stays true when stored with a game."""

    def __init__(self, code: str, detail: str, reason: str, status: int = 409) -> None:
        super().__init__(code, detail, status)
        self.reason = reason


class AllowanceExhaustedError(ModelUnavailableError):
    def __init__(self, quota_description: str) -> None:
        super().__init__(
            "allowance",
            f"{quota_description} are used up. {RENEWAL_MESSAGE}",
            f"{quota_description} were used up.",
            429,
        )


class ModelClosedError(ModelUnavailableError):
    def __init__(self, model: LanguageModel) -> None:
        detail = f"The model {model} is closed for now. Choose another."
        super().__init__("model_closed", detail, f"An admin closed the model {model}.", 403)


def require_allowance(seat: Seat, *, rated: bool = False) -> None:
    """Raise `RequestError` if the model of `seat` could not make its first call.

    A rated game may exceed its account's allowance, so an account may have only one at a time with each model.
    """
    model, user = _load_model_and_user(seat)
    if user.is_staff:
        return
    _check_account_quota(model, user)
    _check_site_quota()
    live_seats = Seat.objects.filter(user=user, model=model, episode__status=Episode.Status.LIVE)
    if rated and live_seats.filter(episode__kind=Episode.Kind.RATED).exists():
        raise RequestError("allowance", f"You already have a rated game with {model}. Wait for it to end.", 429)


def is_model_available(seat: Seat) -> bool:
    """Return whether the seat's model still exists, and its account may still choose it."""
    user = User.objects.filter(pk=seat.user_id or 0).first()
    return user is not None and LanguageModel.objects.filter_available_to(user).filter(pk=seat.model_id or 0).exists()


def charge_call(seat: Seat, *, rated: bool) -> None:
    """Count one call, or raise `ModelUnavailableError`.

    A rated game that has begun may exceed its account's allowance. Otherwise an owner could exhaust the allowance
    elsewhere, to abort a game that they were losing.
    """
    model, user = _load_model_and_user(seat)
    if user.is_staff:
        return
    with write_transaction():
        # Every charge locks the same row, so that concurrent calls cannot exceed a limit.
        LanguageModel.objects.select_for_update().order_by("pk").first()
        if not rated:
            _check_account_quota(model, user)
        _check_site_quota()
        daily_usage, _ = Allowance.objects.get_or_create(user=user, model=model, day=clock.now().date())
        Allowance.objects.filter(pk=daily_usage.pk).update(calls=F("calls") + 1)


def describe_remaining_calls(user: User) -> list[str]:
    """Return lines that tell `user` how many calls remain today."""
    if user.is_staff:
        return []
    lines = []
    for model in LanguageModel.objects.filter_available_to(user):
        remaining_calls = max(0, model.daily_calls - _count_calls_today(user=user, model=model))
        lines.append(f"{model}: {remaining_calls:,} of your {model.daily_calls:,} calls are left today.")
    if not lines:
        return []
    try:
        _check_site_quota()
    except AllowanceExhaustedError as error:
        return [error.detail]
    return [*lines, RENEWAL_MESSAGE]


def _check_account_quota(model: LanguageModel, user: User) -> None:
    if not model.daily_calls:
        raise ModelClosedError(model)
    if _count_calls_today(user=user, model=model) >= model.daily_calls:
        raise AllowanceExhaustedError(f"The account's {model.daily_calls:,} calls a day to {model}")


def _check_site_quota() -> None:
    if _count_calls_today() >= settings.MODEL_DAILY_CALLS:
        raise AllowanceExhaustedError(f"The {settings.MODEL_DAILY_CALLS:,} model calls a day that all accounts share")


def _count_calls_today(**filters: object) -> int:
    usage_rows = Allowance.objects.filter(day=clock.now().date(), **filters)
    return int(usage_rows.aggregate(total=Sum("calls", default=0))["total"])


def _load_model_and_user(seat: Seat) -> tuple[LanguageModel, User]:
    model = LanguageModel.objects.filter(pk=seat.model_id or 0).first()
    user = User.objects.filter(pk=seat.user_id or 0, is_active=True).first()
    if not (model and user):
        detail = "The model, or the account that seated it, has been removed."
        raise ModelUnavailableError("model_gone", detail, detail)
    if model.fault:
        detail = f"The model {model} is not working, and the admins have been told."
        raise ModelUnavailableError("model_fault", detail, f"The model {model} was not working.")
    return model, user
