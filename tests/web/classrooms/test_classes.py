import io
import re
import zipfile
from xml.etree import ElementTree

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from game.models import Episode, Participant, Seat, User
from game.services.classrooms import classrooms
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import pausing, submissions
from game.services.tables.storage import store
from tests.factories import (
    advance_to_deadline,
    create_client,
    create_guest,
    get_page_text,
    play_to_end,
    run_referee,
    submit_strips_move,
)
from tests.services.classrooms.forms import get_class_tables, get_revision_id, open_class, post_class_form

pytestmark = pytest.mark.django_db


def create_class_with_students(*students, **changes):
    link = open_class(**changes)
    for name in students:
        assert create_client(name).post(link, {"label": name}).status_code == 302
    return link


def post_teacher_action(link, action, **fields):
    return create_client("teacher").post(f"{link}teach/{action}/", fields)


def get_table_code(name):
    return Seat.objects.filter(browser=create_guest(name).browser).latest("pk").episode.code


def start_game(link, game=1):
    assert post_teacher_action(link, "start", game=game).status_code == 302
    return get_table_code("ada")


def fetch_page_text(name, url):
    return get_page_text(create_client(name).get(url, follow=True))


def test_nothing_that_a_student_can_fetch_names_a_treatment_a_preset_or_a_classmate():
    link = create_class_with_students("ada", "ben")
    code, ada = start_game(link), create_client("ada")
    rules_url = re.search(r'hx-get="([^"]+)"\s+hx-target="#rules-text"', ada.get(f"/t/{code}/").text)[1]
    live_urls = ["/", link, rules_url, f"/t/{code}/", f"/api/v1/episodes/{code}/"]
    assert "Your table's terms: 3 rounds" in fetch_page_text("ada", f"/t/{code}/")
    responses = [ada.get(url, follow=True) for url in live_urls]
    play_to_end(code, create_guest("ada"), create_guest("ben"))
    finished_urls = [f"/t/{code}/{suffix}" for suffix in ("review/", "replay/", "replay.json")] + [
        f"/api/v1/episodes/{code}/replay/"
    ]
    responses += [ada.get(url, follow=True) for url in live_urls + finished_urls]
    for response in responses:
        assert response.status_code == 200
        assert not re.search(r"Stingy|closed-shop|\bben\b", response.text)
    assert "$0.10 when a published card" in fetch_page_text("ada", f"/t/{code}/")
    assert "Play again" not in fetch_page_text("ada", f"/t/{code}/")
    assert ada.post(f"/t/{code}/again/").status_code == 409


def test_the_teachers_page_says_who_is_blocking_a_table_and_has_no_secret():
    link = create_class_with_students("ada", "ben")
    table = submit_strips_move(start_game(link), create_guest("ada"))
    page_text = fetch_page_text("teacher", f"{link}teach/")
    assert "turn 1 of 4" in page_text
    assert re.search("ada moved.*ben waiting", page_text)
    secrets = ["Stingy", "closed-shop", table.match.rule.text, table.episode.seed, *table.match.aliases]
    assert not [secret for secret in secrets if secret in page_text]


def test_only_its_teacher_sees_or_runs_a_class_and_an_account_takes_it_over(admin_user):
    link = create_class_with_students("ada")
    for other_client in (create_client("ada"), create_client("head", admin_user)):
        assert {other_client.get(link + suffix).status_code for suffix in ("teach/", "debrief/", "data.zip")} == {403}
        assert {
            other_client.post(link + suffix, {"game": 1}).status_code for suffix in ("teach/start/", "delete/")
        } == {403}
        assert "Incentives" not in other_client.get("/classes/").text
    user = User.objects.create_user("prof", password="a long password")
    create_client("teacher").post("/sign-in/", {"username": "prof", "password": "a long password"})
    assert create_client("teacher").get(f"{link}teach/").status_code == 403
    assert "Incentives" in create_client("at-home", user).get("/classes/").text


def test_deleting_a_class_deletes_its_names_and_games():
    link = create_class_with_students("ada")
    code = start_game(link)
    create_client("teacher").post(f"{link}delete/")
    assert (Participant.objects.count(), Episode.objects.count()) == (0, 0)
    assert create_client("ada").get(f"/t/{code}/").status_code == 404


def test_an_admin_can_delete_a_teachers_account_and_its_classes_go_too(admin_client):
    start_game(create_class_with_students("ada"))
    classrooms.claim_guest_classrooms(create_guest("teacher").browser, user := User.objects.create_user("prof"))
    assert not re.search(r"\bada\b", get_page_text(admin_client.get(f"/admin/game/user/{user.pk}/delete/")))
    assert admin_client.post(f"/admin/game/user/{user.pk}/delete/", {"post": "yes"}).status_code == 302
    assert (Participant.objects.count(), Episode.objects.count()) == (0, 0)


def test_a_form_a_join_or_a_start_that_is_sent_twice_has_one_effect(clock):
    link = create_class_with_students("ada", "ada")
    assert create_class_with_students() == link
    start_game(link)
    start_game(link)
    assert (Participant.objects.count(), Episode.objects.count()) == (1, 1)
    assert post_teacher_action(link, "start", game=2).status_code == 409


def test_a_pause_stops_the_clocks_and_is_left_out_of_decision_times(clock):
    link = create_class_with_students("ada")
    code = start_game(link)
    clock.advance(20)
    post_teacher_action(link, "pause")
    clock.advance(3000)
    assert run_referee(code).episode.turn == 1
    with pytest.raises(RequestError, match="paused"):
        submissions.submit_reply(code, create_guest("ada"), 1, {})
    post_teacher_action(link, "resume")
    assert (store.load_table(code).episode.due_at - clock()).total_seconds() == 40
    clock.advance(5)
    play_to_end(code, create_guest("ada"))
    moves = get_class_tables()["moves"]
    assert [row["decisionSeconds"] for row in moves if row["participant"]] == [25, 0, 0, 0]


def test_a_turn_advanced_in_a_pause_gets_a_whole_clock_and_a_forgotten_pause_ends(clock):
    link = create_class_with_students("ada")
    code = start_game(link)
    post_teacher_action(link, "pause")
    clock.advance(500)
    post_teacher_action(link, "advance", table=code, turn=1)
    episode = advance_to_deadline(code, clock).episode
    assert (episode.turn, episode.paused_at, (episode.due_at - clock()).total_seconds()) == (2, None, 60)
    assert clock() - episode.created_at == pausing.MAX_PAUSE_DURATION


def test_a_latecomer_takes_a_bots_seat_in_the_first_half_and_after_that_waits():
    link = create_class_with_students("ada")
    code = start_game(link)
    submit_strips_move(code, create_guest("ada"))
    assert create_client("ben").post(link, {"label": "ben"}, follow=True).request["PATH_INFO"] == f"/t/{code}/"
    submit_strips_move(code, create_guest("ada"))
    submit_strips_move(code, create_guest("ben"))
    create_client("cat").post(link, {"label": "cat"})
    assert "Game 1 has started, and has no seat for you. 1 table still playing." in fetch_page_text("cat", link)
    play_to_end(code, create_guest("ada"), create_guest("ben"))
    tables = get_class_tables()
    assert [row["turn"] for row in tables["moves"] if row["participant"] == 2] == [2, 3, 4]
    assert [row["participant"] for row in tables["seats"] if row["counted"]] == [1]
    assert start_game(link, 2) == get_table_code("cat")


def test_an_absent_student_is_not_seated_but_is_offered_a_seat_on_return(clock):
    link = create_class_with_students("ada", "ben")
    clock.advance(60)
    create_client("ada").get(link)
    assert "Start game 1 with 1 student" in fetch_page_text("teacher", f"{link}teach/")
    code = start_game(link)
    assert "you can take over from a bot" in fetch_page_text("ben", link)
    create_client("ben").post(f"{link}seat/")
    assert get_table_code("ben") == code


def test_shared_rules_stay_sealed_and_out_of_the_data_until_every_table_has_ended():
    link = create_class_with_students(
        "ada", "ben", share_rules="on", **{"t2-revision": get_revision_id("open-science"), "t2-rounds": 3}
    )
    first, second = start_game(link), get_table_code("ben")
    rule = play_to_end(first, create_guest("ada")).match.rule
    assert rule == store.load_table(second).match.rule
    assert "1 table still playing" in fetch_page_text("ada", f"/t/{first}/")
    assert rule.text not in fetch_page_text("ada", f"/t/{first}/")
    assert get_class_tables()["episodes"] == []
    play_to_end(second, create_guest("ben"))
    assert "Every table has finished" in fetch_page_text("ada", f"/t/{first}/")
    assert len(get_class_tables()["episodes"]) == 2


def test_the_roster_consent_and_closed_enrolment_decide_who_may_join():
    file = SimpleUploadedFile("class.csv", "Surname;First name\r\nNúñez;Ana\r\nLee;Sam\r\n".encode("utf-8-sig"))
    link = create_class_with_students(roster_file=file, instructions="Be <b>kind</b>.")
    assert "Be &lt;b&gt;kind" in create_client("ana").get(link).text

    def post_join(name, **fields):
        return create_client(name).post(link, fields)

    assert post_join("ana", label="Ana Núñez").status_code == 400
    assert "is not on the roster" in post_join("eve", label="Eve", agree="on").text
    assert post_join("ana", label="nunez, ana", agree="on").status_code == 302
    assert post_join("eve", label="Ana Núñez", agree="on", namesake="").status_code == 409
    post_teacher_action(link, "close-door")
    assert "closed this class" in post_join("sam", label="Sam Lee", agree="on").text
    assert "You are in, as Ana Núñez" in fetch_page_text("ana", link)


def test_a_removed_student_loses_their_seat_and_gets_no_other():
    link = create_class_with_students("ada", "ben")
    code = start_game(link)
    post_teacher_action(link, "remove", student=2)
    assert "The teacher has removed you" in fetch_page_text("ben", link)
    play_to_end(code, create_guest("ada"))
    assert start_game(link, 2) != get_table_code("ben")


def test_the_teacher_moves_a_student_only_to_the_device_whose_check_word_they_saw():
    link = create_class_with_students("ada")
    code = start_game(link)
    for device in ("laptop", "prankster"):
        create_client(device).post(link, {"label": "ada", "resume": ""})
    post_teacher_action(link, "answer", student=1, word=create_guest("laptop").browser[:4].upper(), grant="")
    assert get_table_code("ada") == code


def test_the_short_code_finds_the_class():
    link = create_class_with_students()
    assert create_client("ada").get("/join/", {"code": link[3:9].upper()}).url == link


@pytest.mark.parametrize(
    ("changes", "expected_error"),
    [
        ({"t1-citePot": "lots"}, "citePot must be a number from 0 to 10"),
        ({"t1-revision": ""}, "at least one treatment"),
        ({"roster": '"Sam'}, "Check the quotation marks"),
    ],
)
def test_an_error_in_the_form_is_named_and_nothing_typed_is_lost(changes, expected_error):
    response = post_class_form(**changes)
    assert expected_error in get_page_text(response)
    assert 'value="Stingy"' in response.text


def test_the_forecast_follows_the_constants_that_are_typed():
    def fetch_forecast_text(**constants):
        fields = {"t1-revision": get_revision_id("open-science")} | {
            f"t1-{name}": value for name, value in constants.items()
        }
        return get_page_text(create_client("teacher").get("/classes/forecast/1/", fields))

    assert "This economy rewards publishing" in fetch_forecast_text()
    assert "This economy rewards free-riding" in fetch_forecast_text(citePot="0")
    assert "rounds must be a whole number from 2 to 60" in fetch_forecast_text(rounds="1")


def test_a_rehearsal_has_charts_and_data_and_stores_nothing():
    link = create_class_with_students(
        **{"t1-name": "<b>&", "t2-revision": get_revision_id("open-science"), "t2-rounds": 3}
    )
    teacher = create_client("teacher")
    debrief = teacher.get(f"{link}debrief/?rehearse=20")
    assert len(debrief.context["charts"]) == 6
    assert "<b>&" not in debrief.text
    figure = ElementTree.fromstring(teacher.get(f"{link}debrief/curve.svg?rehearse=20").content)
    assert {"<b>&", "bots' forecast for open-science, rounds 3"} <= set(figure.itertext())
    data = zipfile.ZipFile(io.BytesIO(teacher.get(f"{link}data.zip?rehearse=20").content))
    assert data.read("participants.csv").count(b"\n") == 21
    assert "There is nothing to chart" in fetch_page_text("teacher", f"{link}debrief/")
    assert (Participant.objects.count(), Episode.objects.count()) == (0, 0)


def test_a_class_can_play_cards(clock):
    changes = {"t1-revision": get_revision_id("novice"), "t1-maxTurns": 5, "table_size": 3, "bot": ""}
    assert "5 plays" in get_page_text(create_client("teacher").get("/classes/forecast/1/", changes | {"game": "cards"}))
    link = create_class_with_students("ada", "ben", address="/classes/?game=cards", **changes)
    code = start_game(link)
    for seconds in (7, 4):
        clock.advance(seconds)
        table = store.load_table(code)
        seat = next(seat.number for seat in table.seats if seat.browser == create_guest("ada").browser)
        card = table.match.get_seat_view(seat).desk.hand[0]
        submissions.submit_reply(
            code, create_guest("ada"), table.match.get_seat_turn(seat), {"card": card, "rule": "False"}
        )
        run_referee(code)
    assert "2 plays" in fetch_page_text("teacher", f"{link}teach/")
    post_teacher_action(link, "end", game=1)
    assert [row["decisionSeconds"] for row in get_class_tables()["moves"]] == [7, 4]
    assert "Acceptance, play by play" in fetch_page_text("teacher", f"{link}debrief/")


def test_the_size_that_is_offered_for_a_rehearsal_is_within_its_limit():
    link = create_class_with_students(
        games=10, roster="\n".join(["Name", *(f"Pupil {number}" for number in range(130))])
    )
    assert create_client("teacher").get(f"{link}teach/").context["rehearsal_size"] == 120


def create_cards_class(*students):
    changes = {"t1-revision": get_revision_id("novice"), "t1-name": "", "table_size": 3, "bot": "", "play_minutes": 1}
    return create_class_with_students(*students, address="/classes/?game=cards", **changes)


def test_stopping_a_student_twice_is_not_refused():
    link = create_cards_class("ada", "ben")
    start_game(link)
    assert [post_teacher_action(link, "hand-to-bot", student=1).status_code for _ in range(2)] == [302, 302]


def test_a_cards_table_describes_the_difficulty_after_which_its_treatment_is_named():
    response = create_client("ada").get(f"/t/{start_game(create_cards_class('ada'))}/")
    assert "Your table's terms: The rule is one condition" in get_page_text(response)
    assert "novice" not in response.text.lower()


@pytest.mark.parametrize("action", ["wait", "end", "hand-to-bot"])
def test_a_cards_table_that_ends_early_counts_as_not_solving(clock, action):
    link = create_cards_class("ada")
    code = start_game(link)
    if action == "wait":
        clock.advance(61)
    else:
        post_teacher_action(link, action, game=1, student=1)
    run_referee(code)
    (seat,) = get_class_tables()["seats"]
    assert (seat["ownWin"], seat["counted"]) == (0, True)
