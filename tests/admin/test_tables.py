import re
from dataclasses import replace
from html import unescape
from urllib.parse import urljoin

import pytest
from django.contrib.auth.models import Group

from game.models import Episode, User
from game.services.tables.refereeing import faults, submissions
from game.services.tables.storage import store
from tests.factories import (
    ADA,
    BEN,
    create_client,
    create_guest,
    create_table,
    export_rows,
    get_page_text,
    play_to_end,
    run_referee,
    submit_strips_move,
)

pytestmark = pytest.mark.django_db
MONITOR_URL = "/admin/game/episode/live/"


def test_the_monitor_advances_a_turn_once_hands_over_a_seat_and_stops(admin_client):
    code = create_table(ADA, BEN)
    for _ in range(2):
        admin_client.post(MONITOR_URL, {"code": code, "advance": 1})
    assert store.load_table(code).episode.turn == 2
    assert admin_client.get(MONITOR_URL).text.count("1 fallback<") == 2
    admin_client.post(MONITOR_URL, {"code": code, "seat": store.load_table(code).seats[1].pk})
    assert submit_strips_move(code, ADA).episode.turn == 3
    admin_client.post(MONITOR_URL, {"code": code, "stop": ""})
    assert (store.load_table(code).episode.ending, store.load_table(code).episode.results["reason"]) == (
        "stopped",
        "deadline",
    )


def test_staff_without_the_permission_cannot_act():
    code, staff = create_table(ADA), User.objects.create_user("helper", is_staff=True)
    assert create_client("helper", staff).post(MONITOR_URL, {"code": code, "stop": ""}).status_code == 403


def test_the_admin_is_told_of_a_table_that_cannot_be_run_and_can_remove_it(admin_client):
    code = create_table(ADA)
    faults.mark_table_failed(code, KeyError())
    assert "The referee cannot run 1 table" in admin_client.get("/admin/").text
    admin_client.post(MONITOR_URL, {"code": code, "remove": ""})
    assert not Episode.objects.exists()


def test_the_export_is_tidy_finished_and_safe_in_a_spreadsheet(admin_client):
    player = create_guest("=cmd()")
    code = create_table(player, host=player)
    submit_strips_move(code, player, experiment="RBGY", hypothesis="@SUM(1)", notes='-1, "two"\nlínes')
    scores = play_to_end(code, player).episode.results["scores"]
    cards = create_table(ADA, game="cards")
    submissions.submit_reply(
        cards,
        ADA,
        1,
        {"card": store.load_table(cards).setup.deal.hand[0], "rule": store.load_table(cards).setup.rule.code},
    )
    run_referee(cards)
    create_table(BEN, host=BEN)

    episodes, seats, moves = (export_rows(admin_client, table, "csv") for table in ("episodes", "seats", "moves"))
    assert [(row["episode"], row["rounds"], row["maxTurns"], row["reason"]) for row in episodes] == [
        (code, "8", "", "complete"),
        (cards, "", "100", "solved"),
    ]
    assert [float(row["score"]) for row in seats] == pytest.approx([*scores, 1])
    assert (seats[0]["player"], seats[5]["turnsUsed"], len(moves)) == ("'=cmd()", "1", 61)
    assert (moves[0]["hypothesis"], moves[0]["notes"], moves[5]["disclosed"]) == (
        "'@SUM(1)",
        '\'-1, "two"\nlínes',
        "RBGY",
    )
    assert (moves[0]["player"], moves[-1]["player"]) == ("'=cmd()", seats[5]["player"])
    assert episodes[0]["seed"] == f"'{store.load_table(code).episode.seed}"
    assert [
        row.code for row in admin_client.get(f"/admin/game/episode/?q={code[:6].upper()}").context["cl"].result_list
    ] == [code]
    lines = export_rows(admin_client, "moves", "jsonl")
    assert (lines[0]["hypothesis"], list(lines[0])) == ("@SUM(1)", list(moves[0]))


def test_hand_to_a_bot_says_what_it_did(admin_client):
    code = create_table(ADA, BEN)
    ada, ben = (seat.pk for seat in store.load_table(code).seats[:2])
    for seat, expected_message in [(ben, "the game goes on"), (ben, "nothing was done"), (ada, "so it has ended")]:
        assert expected_message in admin_client.post(MONITOR_URL, {"code": code, "seat": seat}, follow=True).text
    assert [seat.finish for seat in store.load_table(code).seats[:2]] == ["cut-short", "forfeit"]


def test_the_monitor_says_whom_a_turn_waits_for(admin_client):
    code = create_table(ADA, BEN)
    submit_strips_move(code, ADA)
    text = get_page_text(admin_client.get(MONITOR_URL))
    assert f"Table {code[:4].upper()}" in text
    assert "ada not connected, moved" in text
    assert "ben not connected, waiting for its move" in text


@pytest.mark.parametrize(
    "query",
    [
        "episode/?setup__contains=ruleId",
        "episode/?seed__startswith=1",
        "episode/?results__rule__gt=A",
        "episode/?host_token__gt=a",
        "episode/?events__data__contains=a",
        "episode/?seats__name=ada&seats__number=0",
        "user/?hosted__setup__contains=ruleId",
        "user/?seats__number=0",
    ],
)
def test_no_list_can_be_filtered_by_a_secret(admin_client, query):
    assert admin_client.get(f"/admin/game/{query}").status_code == 400


def test_a_teacher_can_open_every_link_on_the_episodes_pages():
    teacher = User.objects.create_user("teacher", is_staff=True)
    teacher.groups.add(Group.objects.get(name="Teachers"))
    episode = store.load_table(create_table(ADA, host=replace(BEN, user_id=teacher.pk))).episode
    client = create_client("ben", teacher)
    for page in ("/hosting/", MONITOR_URL, "/admin/game/episode/", f"/admin/game/episode/{episode.pk}/change/"):
        for link in set(re.findall(r'<a [^>]*href="((?:/admin|\?)[^"]*)"', client.get(page).text)):
            assert client.get(urljoin(page, unescape(link)), follow=True).status_code == 200, link
