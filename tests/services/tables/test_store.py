"""The per-process table cache, when this process or another one changes a table."""

from copy import deepcopy

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from game.models import Episode, Seat
from game.services.tables.refereeing import submissions
from game.services.tables.seating import joining
from game.services.tables.storage import raw_sql, store
from tests.factories import ADA, BEN, create_table, play_to_end, run_referee, submit_strips_move

pytestmark = pytest.mark.django_db


def play_strips(code):
    return submit_strips_move(code, ADA, publish=True)


def play_cards(code):
    view = store.load_table(code).match.get_seat_view(0)
    submissions.submit_reply(code, ADA, view.turn, {"card": view.desk.hand[0]})
    return run_referee(code)


def play_puzzle(code):
    turn = store.load_table(code).match.turn
    submissions.submit_reply(code, ADA, turn, {"experiment": "RRR" + "RBGY"[turn % 4]})
    return run_referee(code)


def snapshot_state(table):
    return deepcopy([table.match.get_gallery_view(), table.match.events, vars(table.match).get("pinned"), table.moves])


@pytest.mark.parametrize(
    ("game", "preset", "play_turn", "max_turns"),
    [("strips", "race", play_strips, 99), ("cards", "", play_cards, 3), ("puzzle", "", play_puzzle, 3)],
)
def test_an_incrementally_updated_table_equals_a_full_reload_and_the_cached_one_is_unchanged(
    game, preset, play_turn, max_turns
):
    code = create_table(ADA, game=game, preset=preset)
    while (cached := store.load_table(code)).live and cached.match.turn <= max_turns:
        initial_state = snapshot_state(cached)
        played_table = play_turn(code)
        store.table_cache[code] = cached  # As if another process had played the turn.
        updated_table = store.load_table(code)
        store.table_cache.clear()
        assert (
            snapshot_state(updated_table)
            == snapshot_state(store.load_table(code))
            == snapshot_state(played_table)
            != initial_state
        )
        assert snapshot_state(cached) == initial_state


def test_only_the_new_events_are_read():
    cached = play_strips(code := create_table(ADA))
    play_strips(code)
    store.table_cache[code] = cached
    with CaptureQueriesContext(connection) as queries:
        store.load_table(code)
    (event_query,) = [query["sql"] for query in queries if "game_event" in query["sql"]]
    assert f"number >= {cached.episode.event_count} " in event_query


def test_a_table_that_another_process_started_has_its_players_names():
    code = create_table(ADA, "open", own_names=True)
    waiting_table = store.load_table(code)
    joining.join_table(code, BEN)
    store.table_cache[code] = waiting_table
    assert list(store.load_table(code).match.aliases[:2]) == ["ada", "ben"]


@pytest.mark.parametrize("model", [Episode, Seat])
def test_rows_are_read_as_the_orm_reads_them(model):
    play_to_end(create_table(ADA), ADA)
    create_table(BEN, "open")

    def get_field_values(instances):
        return [
            [(name, type(value), value) for name, value in vars(row).items() if name[0] != "_"] for row in instances
        ]

    assert get_field_values(raw_sql.select_models(model, "id > %s ORDER BY id", [0])) == get_field_values(
        model.objects.order_by("id")
    )


def test_outdated_tables_are_those_that_changed_or_were_deleted_or_whose_group_has_ended(django_assert_max_num_queries):
    codes = moved_code, removed_code, unchanged_code, ended_code, last_code = [
        create_table(ADA, host=None) for _ in range(5)
    ]
    group_codes = [create_table(ADA, host=None) for _ in range(10)]
    Episode.objects.filter(code__in=[ended_code, last_code]).update(secret_group="pair")
    Episode.objects.filter(code__in=group_codes).update(secret_group="crowd")
    play_to_end(ended_code, ADA)
    store.table_cache.clear()
    tables = [store.load_table(code) for code in codes + group_codes]
    with django_assert_max_num_queries(4):
        assert list(store.iter_outdated_tables(tables)) == []
    play_strips(moved_code)
    Episode.objects.filter(code=removed_code).delete()
    play_to_end(last_code, ADA)
    assert {table.episode.code for table in store.iter_outdated_tables(tables)} == set(codes) - {unchanged_code}


def mutate_json_fields(draft):
    draft.seats[0].hints.append(7)
    draft.seats[0].entered["turn"] = "7"
    draft.episode.freed.append("browser")


def get_json_values(table):
    return table.seats[0].hints, table.seats[0].entered, table.episode.freed


def test_an_in_place_mutation_of_a_draft_is_saved_and_leaves_the_cached_table_unchanged():
    cached = store.load_table(code := create_table(ADA))
    store.update_table(code, mutate_json_fields)
    assert get_json_values(cached) == ([], {}, [])
    store.table_cache.clear()
    assert get_json_values(store.load_table(code)) == ([7], {"turn": "7"}, ["browser"])


def test_a_copied_row_shares_no_nested_json_value():
    episode = Episode(results={"seats": [{"score": 1}]})
    duplicate = raw_sql.copy_row(episode)
    duplicate.results["seats"][0]["score"] = 2
    assert episode.results == {"seats": [{"score": 1}]}
    assert raw_sql.get_changed_fields(episode, duplicate) == {"results": {"seats": [{"score": 2}]}}
