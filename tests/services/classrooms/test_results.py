"""A class's controls and data in the states that few classes reach."""

from collections import Counter

import pytest

from game.models import Episode
from game.services.classrooms.debrief import Debrief, TreatmentForecast
from game.services.classrooms.design import ClassroomDesign, Treatment
from game.services.tables.refereeing import submissions
from game.services.tables.storage import store
from tests.factories import advance_to_deadline, create_client, create_guest, run_referee, submit_strips_move
from tests.services.classrooms.forms import get_class_tables, get_revision_id
from tests.web.classrooms.test_classes import (
    create_class_with_students,
    fetch_page_text,
    post_teacher_action,
    start_game,
)

pytestmark = pytest.mark.django_db


def play_cards(code, name, play_count):
    for _ in range(play_count):
        table = store.load_table(code)
        seat = next(seat.number for seat in table.seats if seat.browser == create_guest(name).browser)
        card = table.match.get_seat_view(seat).desk.hand[0]
        submissions.submit_reply(
            code, create_guest(name), table.match.get_seat_turn(seat), {"card": card, "rule": "False"}
        )
        run_referee(code)


def test_a_cards_student_who_is_out_of_plays_is_shown_so_and_stop_keeps_their_result():
    fields = {"t1-revision": get_revision_id("novice"), "t1-maxTurns": 2, "table_size": 3, "bot": ""}
    link = create_class_with_students("ada", "ben", address="/classes/?game=cards", **fields)
    code = start_game(link)
    play_cards(code, "ada", 2)
    play_cards(code, "ben", 1)
    monitor_text = fetch_page_text("teacher", f"{link}teach/")
    assert "ada out of plays" in monitor_text
    assert "ben playing" in monitor_text
    assert ("Stop (ada)" in monitor_text, "Stop (ben)" in monitor_text) == (False, True)
    assert post_teacher_action(link, "hand-to-bot", student=1).status_code == 409
    play_cards(code, "ben", 1)
    assert [(seat["finish"], seat["counted"]) for seat in get_class_tables()["seats"]] == [("lost", True)] * 2


def test_bots_play_on_at_a_watchable_pace_when_all_students_are_handed_over_with_no_turn_clock(clock):
    link = create_class_with_students("ada", "ben", turn_seconds="")
    code = start_game(link)
    for student in (1, 2):
        post_teacher_action(link, "hand-to-bot", student=student)
    assert run_referee(code).episode.turn == 1
    clock.advance(4)
    assert run_referee(code).episode.turn == 2
    create_client("ada").post(f"/t/{code}/back/")
    clock.advance(60)
    assert run_referee(code).episode.turn == 2
    post_teacher_action(link, "hand-to-bot", student=1)
    endings = [advance_to_deadline(code, clock).episode.ending for _ in range(3)]
    assert endings == ["", "", "played"]


def test_ending_a_game_stops_the_readable_tables_and_reports_an_unreadable_one():
    link = create_class_with_students("ada", "ben", **{"t2-revision": get_revision_id("open-science")})
    start_game(link)
    unreadable, readable = Episode.objects.order_by("pk")
    Episode.objects.filter(pk=unreadable.pk).update(setup="{}")
    store.table_cache.clear()
    response = post_teacher_action(link, "end", game=1)
    assert (response.status_code, "cannot be read" in response.text) == (409, True)
    assert store.load_table(readable.code).episode.ending == "stopped"
    assert "1 table playing" in fetch_page_text("teacher", f"{link}teach/")


@pytest.fixture
def stopped_class_tables():
    """The data of a game that was stopped while its one student had a result to publish or hoard."""
    link = create_class_with_students("ada")
    submit_strips_move(start_game(link), create_guest("ada"), experiment="RBGY")
    post_teacher_action(link, "end", game=1)
    return get_class_tables()


def test_a_student_with_no_counted_game_has_no_total_score(stopped_class_tables):
    assert [row["totalScore"] for row in stopped_class_tables["participants"]] == [None]


def test_each_hoarded_result_of_a_stopped_game_has_a_row_that_is_not_the_students_choice(stopped_class_tables):
    hoard_rows = [row for row in stopped_class_tables["moves"] if row["mode"] == "hoard"]
    seats = stopped_class_tables["seats"]
    assert Counter(row["seat"] for row in hoard_rows) == Counter({seat["seat"]: seat["hoarded"] for seat in seats})
    (own_row,) = [row for row in hoard_rows if row["participant"]]
    assert (own_row["turn"], own_row["phase"], own_row["disclosed"], own_row["byBot"]) == (2, "end", "RBGY", True)
    assert [seat["ownPublishRate"] for seat in seats if seat["participant"]] == [None]


@pytest.mark.parametrize(
    ("column", "baseline", "other", "expected"),
    [
        ("ownWin", [0, 1], [0, 1], "0 points. With so few tables, the 95% interval covers every possible difference."),
        ("ownWin", [0, 0, 0], [1, 1, 0], "+67 points (95% interval −26 to +100), which could be chance."),
        ("ownPlays", [1, 2, 1], [10, 10, 4], "+6.7 cards (95% interval +1.0 to +10.0)."),
    ],
)
def test_the_interval_of_a_difference_stays_within_the_possible_range(column, baseline, other, expected):
    treatments = [Treatment(name=name, constants={"maxTurns": 10}) for name in "ab"]
    design = ClassroomDesign(game_key="cards", treatments=treatments, games=1, table_size=1)
    values = [("a", value) for value in baseline] + [("b", value) for value in other]
    seats = [
        {"treatment": name, "episode": str(index), "group": index, "participant": index, column: value}
        for index, (name, value) in enumerate(values)
    ]
    (chart,) = Debrief(design, {"seats": seats, "moves": []}, [TreatmentForecast({}, {})] * 2).charts
    assert [difference.text for difference in chart.differences] == [expected]
