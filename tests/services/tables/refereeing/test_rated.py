from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from game.engines.core.constants import apply_config_changes
from game.models import LanguageModel, Rating, Seat, User
from game.services.tables.refereeing import moderation, referee
from game.services.tables.request_identity import RequestIdentity, hash_token
from game.services.tables.seating import creation, joining, occupants
from game.services.tables.storage import store
from tests.factories import ADA, advance_to_deadline, create_client, play_to_end, submit_strips_move

pytestmark = pytest.mark.django_db


@pytest.fixture
def ada(clock):
    return replace(ADA, user_id=User.objects.create_user("ada").pk)


def create_rated_game(identity, clock):
    clock.advance(5)
    return creation.create_rated_table(
        identity, creation.find_preset("strips", "quick"), occupants.build_person_seat(identity)
    ).code


def test_each_game_counts_once_towards_a_mean_and_its_error(ada, clock):
    scores = []
    for _ in range(2):
        table = play_to_end(code := create_rated_game(ada, clock), ada)
        referee.process_due_table(code), joining.leave_table(code, ada)
        scores.append(next(seat.score for seat in table.seats if seat.is_external))
    rating = Rating.objects.get()
    assert (rating.games, rating.provisional) == (2, True)
    assert (rating.score.mean, rating.score.standard_error) == pytest.approx(
        (sum(scores) / 2, abs(scores[0] - scores[1]) / 2)
    )


@pytest.mark.parametrize(
    ("missed_turns", "expected_note"),
    [({1, 4}, ""), ({3}, "missed a test"), ({1, 4, 7}, "missed over a fifth of its turns")],
)
def test_a_seat_that_relied_on_the_stand_in_counts_as_its_spending(ada, clock, missed_turns, expected_note):
    code = create_rated_game(ada, clock)
    while (table := store.load_table(code)).live:
        advance_to_deadline(code, clock) if table.episode.turn in missed_turns else submit_strips_move(code, ada)
    seat = next(seat for seat in table.seats if seat.is_external)
    assert Rating.objects.get().total == (-table.episode.results["spend"][seat.number] if expected_note else seat.score)
    assert expected_note in table.episode.rating_note


def test_leaving_counts_but_an_admins_stop_does_not(ada, clock):
    submit_strips_move(left_code := create_rated_game(ada, clock), ada, experiment="RRRR")
    joining.leave_table(left_code, ada)
    moderation.stop_table(stopped_code := create_rated_game(ada, clock))
    assert (Rating.objects.get().games, Rating.objects.get().total) == (1, -1)
    assert store.load_table(stopped_code).episode.rating_note == "Not counted: an admin stopped the game."


def test_each_revision_has_its_own_leaderboard_and_the_provisional_come_last(ada, clock):
    joining.leave_table(create_rated_game(ada, clock), ada)
    preset = creation.find_preset("strips", "quick")
    Rating.objects.create(
        revision=preset.revision, user_id=ada.user_id, kind="agent", name="steady", games=10, total=-50
    )
    assert [rating.name for rating in preset.revision.ratings.order_by_rank()] == ["steady", "ada"]
    preset.save_revision(apply_config_changes(preset.config, {"rounds": 5}))
    joining.leave_table(create_rated_game(ada, clock), ada)
    assert [rating.games for rating in preset.revision.ratings.all()] == [1]


@pytest.mark.parametrize(
    "path", ["/", "/leaderboard/", "/u/ada/", "/admin/game/episode/", "/admin/game/episode/live/", "/api/v1/episodes/"]
)
def test_lists_take_the_same_number_of_queries_however_many_games_there_are(ada, clock, admin_user, path):
    client, query_counts = create_client("admin", admin_user), []
    for name in ("one", "two", "three"):
        identity = replace(ada, name=name)
        play_to_end(create_rated_game(identity, clock), identity), create_rated_game(identity, clock)
        client.get(path)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        query_counts.append(len(queries))
    assert len(set(query_counts)) == 1


def test_stalling_cannot_keep_a_long_rated_game_from_counting(ada, clock):
    preset = creation.find_preset("strips", "quick")
    preset.save_revision(apply_config_changes(preset.config, {"rounds": 40}))
    code = create_rated_game(ada, clock)
    while (table := advance_to_deadline(code, clock)).live:
        pass
    assert table.episode.rating_note.startswith("Counted")


def test_a_game_whose_preset_or_account_is_deleted_ends_and_says_why(ada, clock):
    first, second = create_rated_game(ada, clock), create_rated_game(ada, clock)
    store.load_table(first)
    creation.find_preset("strips", "quick").delete()
    joining.leave_table(first, ada)
    User.objects.get().delete()
    assert ["has been deleted" in store.load_table(code).episode.rating_note for code in (first, second)] == [
        True,
        True,
    ]


def build_policy_seat(owner, **fields):
    model = LanguageModel.objects.create(name="m", provider="openai", model="m", daily_calls=100)
    return Seat(kind="model", name="ada/policy", user_id=owner.user_id, model=model, **fields)


def test_a_policy_that_an_admin_replaces_is_not_counted(ada):
    entrant = build_policy_seat(ada)
    moderation.remove_player(
        code := creation.create_rated_table(ada, creation.find_preset("strips", "quick"), entrant).code, entrant.pk
    )
    assert store.load_table(code).episode.rating_note == "Not counted: an admin stopped the game."


def test_entering_under_a_new_name_does_not_drop_a_bad_start(ada, clock, client):
    preset = creation.find_preset("strips", "quick")
    for name, experiment in (("first", "RRRR"), ("second", None)):
        code = creation.create_rated_table(ada, preset, occupants.build_agent_seat(ada, name, name)).code
        submit_strips_move(code, agent := RequestIdentity(token=hash_token(name)), experiment=experiment)
        joining.leave_table(code, agent)
    (entry,) = client.get("/api/v1/leaderboard/?preset=quick").json()["entries"]
    assert (entry["name"], entry["games"], entry["score"]) == ("ada/second", 2, -0.5)
    assert "agent, with 1 other name, provisional" in client.get("/leaderboard/?preset=quick").text
    assert "ada/first: <strong>−$1.00" in client.get("/u/ada/").text


def test_a_game_in_which_the_provider_failed_is_not_a_forfeit(ada, clock):
    entrant = build_policy_seat(ada, interruption="The provider did not answer.")
    code = creation.create_rated_table(ada, creation.find_preset("strips", "quick"), entrant).code
    while (table := advance_to_deadline(code, clock)).live:
        pass
    assert table.episode.rating_note == "Not counted. The provider did not answer."
    assert not Rating.objects.exists()
