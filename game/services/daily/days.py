"""Which days have a puzzle, and what each one is."""

import calendar
import secrets
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import msgspec

from game.common.structs import to_json
from game.engines.core.contract import SetupParams
from game.engines.puzzle.config import WEEKDAY, WEEKEND, Config
from game.engines.puzzle.draws import Setup, draw_setup
from game.models import Daily
from game.services.tables import clock
from game.services.tables.errors import RequestError
from game.services.tables.storage.transactions import write_transaction

DAY = timedelta(days=1)
ARCHIVE_DURATION = timedelta(days=365)
"""How far back a day can be played even if nobody has opened it."""
EASTERNMOST_TIME_ZONE = "Pacific/Kiritimati"


class NotOutYetError(RequestError):
    def __init__(self) -> None:
        super().__init__("not_found", "That day's puzzle is not out yet. A new one comes at midnight.", 404)


def get_today(time_zone: str = "UTC") -> date:
    return clock.now().astimezone(ZoneInfo(time_zone)).date()


def get_day_end(day: date, time_zone: str) -> datetime:
    """Return the midnight that ends `day` in `time_zone`, in UTC so that arithmetic on it is in elapsed time."""
    return datetime.combine(day + DAY, time(), ZoneInfo(time_zone)).astimezone(UTC)


def format_time(instant: datetime, time_zone: str) -> str:
    return f"{instant.astimezone(ZoneInfo(time_zone)):%H:%M}"


def get_earliest_day() -> date:
    first_stored = Daily.objects.order_by("day").values_list("day", flat=True).first()
    return min(first_stored or get_today(), get_today() - ARCHIVE_DURATION)


def get_day_config(day: date) -> Config:
    return WEEKEND if day.weekday() >= calendar.SATURDAY else WEEKDAY


def ensure_day_setup(day: date) -> Setup:
    """Return the puzzle for `day`. The first call draws it, from a random seed that is independent of the date."""
    if day > get_today(EASTERNMOST_TIME_ZONE):
        raise NotOutYetError
    daily = Daily.objects.filter(day=day).first() or _create_daily(day)
    return msgspec.json.decode(daily.setup, type=Setup)


def _create_daily(day: date) -> Daily:
    if day < get_earliest_day():
        raise RequestError("not_found", "The puzzles do not go back that far.", 404)
    setup = draw_setup(SetupParams(get_day_config(day), secrets.randbits(128), seat_count=1))
    with write_transaction():
        daily, _ = Daily.objects.get_or_create(day=day, defaults={"setup": to_json(setup)})
    return daily
