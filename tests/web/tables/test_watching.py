import pytest
from django.urls import reverse

from game.models import Episode, Preset
from game.services.tables import listing
from game.services.tables.seating import house
from tests.factories import ADA, BEN, CAT, advance_to_deadline, create_client, create_table, submit_strips_move

pytestmark = pytest.mark.django_db


def get_next_watch_url(viewer="dee", **query):
    return create_client(viewer).get(reverse("watch-next"), query).url


def create_active_table(identity, **settings):
    code = create_table(identity, host=identity, preset="race", **settings)
    submit_strips_move(code, identity)
    return code


def test_the_house_plays_the_play_now_preset_and_only_its_last_games_are_kept(clock, monkeypatch):
    monkeypatch.setattr(house, "MAX_RETAINED_GAMES", 1)
    preset_names = []
    for name in ("race", "race", "quick"):
        Preset.objects.filter(game="strips").update(play_now=False)
        Preset.objects.filter(game="strips", name=name).update(play_now=True)
        code = house.ensure_house_game()
        while (table := advance_to_deadline(code, clock)).live:
            assert house.ensure_house_game() == code
        assert house.ensure_house_game() == code
        preset_names.append(table.episode.preset_name)
        clock.advance(house.RESTART_DELAY.seconds)
    assert preset_names == ["race", "race", "quick"]
    assert (Episode.objects.count(), listing.list_recent_results()) == (2, [])


def test_watch_goes_through_the_games_in_which_people_are_moving_and_then_to_the_house(clock):
    open_code, sealed_code = create_active_table(ADA, gallery="open"), create_active_table(BEN)
    create_active_table(CAT, listed=False)
    create_table(CAT, host=CAT, gallery="open")  # Nobody has moved here yet.
    assert get_next_watch_url() == reverse("watch", args=[open_code])
    assert get_next_watch_url(after=open_code) == reverse("watch", args=[sealed_code])
    assert get_next_watch_url(after=sealed_code) == reverse("house")
    assert get_next_watch_url("ada") == reverse("watch", args=[sealed_code]), "Nobody is sent to watch their own game."
    clock.advance(61)
    assert get_next_watch_url() == reverse("house")


@pytest.mark.parametrize("game", ["strips", "cards", "puzzle"])
def test_every_game_offers_its_spectators_another_but_not_its_players(game):
    code = create_table(ADA, game=game)
    next_game_url = f"{reverse('watch-next')}?after={code}"
    assert next_game_url in create_client("dee").get(reverse("watch", args=[code])).text
    assert next_game_url not in create_client("ada").get(reverse("table", args=[code])).text


@pytest.mark.parametrize(
    ("gallery", "viewer", "is_marked"), [("open", "dee", True), ("open", "ada", False), ("sealed", "dee", False)]
)
def test_a_guess_is_marked_only_for_someone_who_may_see_the_rule(gallery, viewer, is_marked):
    url = reverse("play-along", args=[create_active_table(ADA, gallery=gallery)])
    page = create_client(viewer).get(url, {"rule": "STARTS R", "named": 2}).text
    assert ("Your guess is in" not in page, "Take a seat" in page) == (is_marked, is_marked)
    assert create_client(viewer).get(url, {"rule": "STARTS R", "named": 2, "step": 12}).status_code == 409
