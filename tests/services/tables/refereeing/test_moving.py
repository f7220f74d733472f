"""Hints, unsent forms, and the fields that a program may send."""

import pytest

from game.models import Move, Preset
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import submissions
from game.services.tables.seating import creation
from game.services.tables.storage import store
from tests.factories import (
    ADA,
    BEN,
    advance_to_deadline,
    create_client,
    create_table,
    export_rows,
    join_as_agent,
    play_to_end,
    submit_strips_move,
)

pytestmark = pytest.mark.django_db


def test_a_hint_is_recorded_once_with_its_turn_and_exported(admin_client):
    episode = creation.create_practice_table(ADA, creation.find_preset("strips", "quick"))
    submit_strips_move(episode.code, ADA)
    statuses = [create_client("ada").post(f"/t/{episode.code}/hint/", {"turn": turn}).status_code for turn in (1, 2, 2)]
    assert statuses == [409, 204, 204]
    play_to_end(episode.code, ADA)
    hinted_moves = [(row["player"], row["turn"]) for row in export_rows(admin_client, "moves", "jsonl") if row["hint"]]
    assert hinted_moves == [("ada", 2)]


@pytest.mark.parametrize(
    ("hints_allowed", "name", "status"), [(False, "ada", 403), (True, "cat", 403), (True, "ada", 204)]
)
def test_a_hint_needs_a_seat_and_a_table_that_allows_it(hints_allowed, name, status):
    code = create_table(ADA, hints_allowed=hints_allowed)
    assert create_client(name).post(f"/t/{code}/hint/", {"turn": 1}).status_code == status


@pytest.mark.parametrize(
    ("turn", "marked_count", "kept_count", "missed_count"), [(3, 6, 6, 0), (3, 2, 2, 1), (2, 6, 0, 1)]
)
def test_answers_that_were_marked_count_when_the_clock_runs_out(clock, turn, marked_count, kept_count, missed_count):
    def get_answers_after_timeout(form):
        code = create_table(ADA, preset="quick", seed=5, host=None)
        submit_strips_move(code, ADA)
        version = submit_strips_move(code, ADA).version
        assert create_client("ada").post(f"/t/{code}/draft/", {"turn": turn, **form}).status_code == 204
        assert store.load_table(code).version == version, "Saving a draft must not change the table's version."
        advance_to_deadline(code, clock)
        table = advance_to_deadline(code, clock)
        return table.match.get_seat_view(0).desk.sheets[0].answers, table.seats[0]

    bot_answers = get_answers_after_timeout({})[0]
    opposite_answers = ["fail" if answer == "pass" else "pass" for answer in bot_answers]
    answers, seat = get_answers_after_timeout(
        {f"answer-{index}": answer for index, answer in enumerate(opposite_answers[:marked_count], 1)}
    )
    assert list(answers) == [*opposite_answers[:kept_count], *bot_answers[kept_count:]]
    assert (seat.fallbacks, seat.consecutive_missed_turns) == (missed_count, missed_count)


@pytest.mark.parametrize(
    ("game", "reply", "field_pattern"),
    [
        ("strips", {"experimnet": "RRRR", "publsh": True}, "experimnet.*publsh"),
        ("strips", {"experiment": "", "rule": "STARTS R"}, "rule"),
        ("cards", {"card": "AH", "hypothesis": "True"}, "hypothesis"),
    ],
)
def test_an_unknown_field_is_refused_by_name_and_costs_nothing(game, reply, field_pattern):
    code = create_table("open", game=game)
    agent = join_as_agent(code)
    version = store.load_table(code).version
    with pytest.raises(RequestError, match=f"no field .*{field_pattern}.*Send only: turn, "):
        submissions.submit_reply(code, agent, 1, reply)
    assert (Move.objects.count(), store.load_table(code).version) == (0, version)


@pytest.mark.parametrize("play_now", ["race", "frontier"])
def test_a_call_that_names_no_preset_follows_play_now(client, play_now):
    Preset.objects.filter(game="strips").update(play_now=False)
    Preset.objects.filter(name=play_now).update(play_now=True)
    created_episode = client.post("/api/v1/episodes/", {"seats": ["open"] * 5}, content_type="application/json").json()
    assert store.load_table(created_episode["id"]).episode.preset_name == play_now


def test_a_message_that_is_sent_again_is_posted_once():
    code = create_table(ADA, BEN, game="cards")
    for player, message in [(ADA, "red?"), (ADA, "red? "), (BEN, "red?"), (ADA, "red?")]:
        submissions.submit_message(code, player, message)
    assert [chat_message.seat for chat_message in store.load_table(code).match.get_public_view().messages] == [0, 1, 0]
