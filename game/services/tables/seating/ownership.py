"""What happens to seats when a guest signs in, and when an account is deleted."""

import msgspec
from django.db.models import F, Q, QuerySet

from game.common.structs import to_json
from game.models import Call, Episode, Seat, User
from game.services.tables.seating import joining
from game.services.tables.storage.transactions import write_transaction

ERASED_STRATEGY = "(Erased when its owner deleted their account.)"


@write_transaction()
def claim_guest_seats(browser: str, user: User) -> None:
    """Transfer the guest seats and tables of `browser` to `user`. Seats in a class stay anonymous."""
    if browser:
        seats = Seat.objects.filter(browser=browser, user=None, kind=Seat.Kind.PERSON, episode__classroom=None)
        # An account plays one seat at a table, so a second stays with its browser.
        seats = seats.exclude(episode__in=user.seats.filter(kind=Seat.Kind.PERSON, score=None).values("episode"))
        _increment_versions(seats, Q(host_browser=browser))
        seats.update(user=user, name=user.username)
        Episode.objects.filter(host_browser=browser, host_user=None).update(host_user=user)


def anonymize_user(instance: User, **signal_kwargs: object) -> None:
    """Anonymize the seats of a user who is being deleted, and vacate those that are in play."""
    seats = instance.seats.all()
    _increment_versions(seats, Q(host_user=instance))
    active_seats = list(
        seats.filter(kind__in=[Seat.Kind.PERSON, Seat.Kind.AGENT], score=None).values_list("episode__code", "number")
    )
    erase_strategies(seats)
    seats.update(name="Anonymous", browser="", token="", user=None)
    instance.hosted.update(host_browser="", host_token="", host_user=None)
    for code, number in active_seats:
        joining.remove_occupant_by_number(code, number)


def erase_strategies(seats: QuerySet[Seat]) -> None:
    """Erase the policy text from `seats` and from the system prompts of their model calls, one transaction a seat."""
    for seat in seats.exclude(strategy="").only("episode", "number", "strategy", "user"):
        with write_transaction():
            calls = list(Call.objects.filter(episode=seat.episode_id, seat=seat.number))
            for call in calls:
                data = msgspec.json.decode(call.data)
                before, strategy, after = data["system"].rpartition(seat.strategy)
                if strategy:
                    call.data = to_json(data | {"system": before + ERASED_STRATEGY + after})
                    call.save(update_fields=["data"])
            Seat.objects.filter(pk=seat.pk).update(strategy="")


def _increment_versions(seats: QuerySet[Seat], host_filter: Q) -> None:
    """Increment the versions of tables that may be cached, so that every process reloads their seats."""
    unfinished = Episode.objects.filter_unfinished()
    sealed = Episode.objects.filter(secret_group__in=unfinished.exclude(secret_group="").values("secret_group"))
    for tables in (unfinished, sealed):
        tables.filter(Q(pk__in=seats.values("episode")) | host_filter).update(version=F("version") + 1)
