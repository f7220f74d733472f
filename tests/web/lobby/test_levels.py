"""Levels: which one Play now opens, what counts as a win, and which rules a player is dealt."""

import re

import pytest
from msgspec.structs import replace

from game.engines.registry import GAMES
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.draws import list_encountered_rules
from game.models import Episode, Preset, Seat, User
from game.services.tables import progress
from game.services.tables.refereeing import moderation, submissions
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import joining, ownership
from game.services.tables.storage import store
from tests.factories import (
    ADA,
    BEN,
    create_client,
    create_table,
    get_page_text,
    play_to_end,
    run_referee,
    submit_strips_move,
)

pytestmark = pytest.mark.django_db
STRIPS, CARDS = GAMES["strips"], GAMES["cards"]


@pytest.fixture
def play(clock):
    def post_play(client=None, path="/play/", **form):
        clock.advance(15)
        return store.load_table((client or create_client("ada")).post(path, form).url.split("/")[2])

    return post_play


def get_player_seat(table):
    return next(seat.number for seat in table.seats if seat.kind == Seat.Kind.PERSON)


def play_to_win(table):
    """Win `table` by playing from its secret rule, and return the finished table."""
    code = table.episode.code
    if table.game is CARDS:
        card = table.match.get_seat_view(0).desk.hand[0]
        submissions.submit_reply(code, ADA, 1, {"card": str(card), "rule": table.setup.rule.code})
        return run_referee(code)
    while table.live:
        view, rule = table.match.get_seat_view(get_player_seat(table)), table.match.rule
        answers = [rule.get_verdict(strip).upper() for strip in view.test.strips] if view.test else None
        table = submit_strips_move(code, ADA, answers=answers, claim=rule.name if view.may_claim else "")
    return table


def fetch_table_text(table, name="ada"):
    return get_page_text(create_client(name).get(table.episode.get_absolute_url()))


def get_current_level(game="strips", identity=ADA):
    return progress.load_level_progress(identity)[game].current_level.number


def revise_race_preset(**constants):
    race = Preset.objects.get(name="race")
    race.save_revision(replace(race.config, **constants))


@pytest.mark.parametrize(
    ("level_number", "rule_count", "bot"),
    [
        (1, 16, "student"),
        (2, 68, "student"),
        (3, 68, "postdoc"),
        (4, 68, "professor"),
        (5, 68, "strategist"),
        (6, 2984, "strategist"),
    ],
)
def test_any_strips_level_opens_at_once_with_an_admins_edits_to_race(play, level_number, rule_count, bot):
    revise_race_preset(claim_prize=30.0)
    table = play(level=level_number)
    assert len(get_catalogue(table.config.catalogue).rules) == rule_count
    assert [seat.name for seat in table.seats if seat.kind == Seat.Kind.BOT] == [bot] * 4
    assert (table.config.claim_prize, table.config.machines) == (30, 3)
    assert (table.config.opening_facts, table.config.rounds) == {1: (3, 3), 6: (1, 6)}.get(level_number, (1, 3))
    assert f"Practice game, level {level_number}" in fetch_table_text(table)
    assert ("Tap four colours" in fetch_table_text(table)) == (level_number == 1)


def test_cards_levels_draw_fair_built_in_rules_whatever_the_first_preset_says(play):
    novice = Preset.objects.get(name="novice")
    novice.save_revision(replace(novice.config, fair=False, hand_size=7))
    configs = [play(game="cards", level=level_number).config for level_number in range(1, 7)]
    kinds = ["colour-or-suit", "rank", "last-card", "cycles", "two-conditions", "memory"]
    assert [(config.difficulty, config.fair, config.hand_size) for config in configs] == [
        (kind, True, 7) for kind in kinds
    ]


@pytest.mark.parametrize(("game", "title"), [("strips", "All 68 rules"), ("cards", "Rank")])
def test_a_win_suggests_the_next_level_and_play_again_stays(play, game, title):
    table = play_to_win(play(game=game))
    assert table.episode.level == 1
    assert f"Level 2: {title}" in fetch_table_text(table)
    assert "Level 2" not in fetch_table_text(table, "ben")
    assert f"Level 2: {title}" in get_page_text(create_client("ada").get("/"))
    assert f"Level 2: {title}" not in get_page_text(create_client("ben").get("/"))
    assert play(path=f"/t/{table.episode.code}/again/").episode.level == 1
    assert play(game=game).episode.level == 2


@pytest.mark.parametrize("game", ["strips", "cards"])
def test_play_now_resumes_the_unfinished_game_but_choosing_a_level_opens_another(play, game):
    first = play(game=game).episode.code
    assert play(game=game).episode.code == first
    assert play(create_client("ben"), game=game).episode.code != first
    joining.leave_table(first, ADA)
    second = play(game=game).episode.code
    assert len({first, second, play(game=game, level=1).episode.code}) == 3


def test_play_now_resumes_a_game_of_the_preset_that_an_admin_chose(play):
    preset = Preset.objects.get(name="quick")
    preset.play_now = True
    preset.save_revision(preset.config)
    assert play().episode.code == play().episode.code


def test_practise_a_new_one_always_opens_a_new_puzzle(play):
    assert play(game="puzzle").episode.code != play(game="puzzle").episode.code


def test_play_now_goes_on_from_the_level_last_opened_past_those_won(play):
    play(game="cards", level=4)
    assert get_current_level("cards") == 4
    for level_number in (3, 2):
        play_to_win(play(game="cards", level=level_number))
    assert (get_current_level("cards"), get_current_level("strips")) == (4, 1)
    last = fetch_table_text(play_to_win(play(game="cards", level=6)))
    assert "You have won the last level of Cards." in last
    assert "Level 7" not in last
    assert get_current_level("cards") == 6
    assert get_page_text(create_client("ada").get("/levels/")).count("WON") == 3


@pytest.mark.parametrize("ending", ["lost", "forfeit", "cut-short"])
def test_only_a_win_counts(play, ending):
    table = play(level=4)
    code, seat = table.episode.code, get_player_seat(table)
    if ending == "lost":
        play_to_end(code, ADA)
    else:
        submit_strips_move(code, ADA, claim=table.match.rule.name)
        joining.leave_table(code, ADA) if ending == "forfeit" else moderation.stop_table(code)
    table = run_referee(code)
    assert table.seats[seat].finish == ending
    assert "Level 5" not in fetch_table_text(table)
    assert get_current_level() == 4


def test_progress_follows_a_guest_into_an_account_and_onto_other_devices(play):
    first = play_to_win(play(game="cards"))
    user = User.objects.create_user("ada")
    ownership.claim_guest_seats(ADA.browser, user)
    assert play(create_client("laptop", user), game="cards").episode.level == 2
    assert first.setup.rule.rule_id in progress.load_seen_secrets(RequestIdentity(user_id=user.pk), CARDS)
    assert (get_current_level("cards"), progress.load_seen_secrets(ADA, CARDS)) == (1, set())


def test_no_strips_rule_comes_twice_while_others_remain(play):
    games = [play_to_end(play(level=1).episode.code, ADA) for _ in range(7)]
    names = [rule.name for table in games for rule in table.match.rules]
    assert len(set(names[:16])) == 16
    assert {len(set(table.match.rules)) for table in games} == {3}


def test_no_cards_rule_comes_twice_while_others_remain(play):
    def draw_rule_id():
        table = play(game="cards", level=1)
        joining.leave_table(table.episode.code, ADA)
        return table.setup.rule.rule_id

    rule_ids = [draw_rule_id() for _ in range(15)]
    assert len(set(rule_ids[:14])) == len(set(rule_ids)) == 14


def test_only_a_started_machine_and_a_revealed_shared_rule_count_as_seen(play):
    solo_table = play()
    shared_table = store.load_table(create_table(ADA, BEN, preset="frontier", seed=1))
    assert progress.load_seen_secrets(ADA, STRIPS) == {solo_table.match.rule.name}
    moderation.stop_table(shared_table.episode.code)
    assert progress.load_seen_secrets(ADA, STRIPS) == {solo_table.match.rule.name, shared_table.match.rule.name}
    assert [len(list_encountered_rules(solo_table.setup, turn)) for turn in (0, 1, 4, 5, 12)] == [0, 1, 1, 2, 3]


def test_an_admins_own_play_now_preset_wins_and_levels_outlive_race(play):
    quick = Preset.objects.get(name="quick")
    quick.play_now = True
    quick.save_revision(quick.config)
    assert (play().episode.preset_name, Episode.objects.get().level) == ("quick", None)
    assert "First steps" not in get_page_text(create_client("ada").get("/"))
    Preset.objects.get(name="race").delete()
    assert play(level=2).config == STRIPS.rules.presets["race"].config


def test_a_double_tap_opens_one_table_and_another_level_opens_another(clock):
    urls = [create_client("ada").post("/play/", {"level": level}).url for level in (1, 1, 2)]
    assert urls[0] == urls[1] != urls[2]


@pytest.mark.parametrize("level", ["0", "7", "-1", "two", "²", "9" * 5000])
def test_an_unknown_level_is_refused(level):
    response = create_client("ada").post("/play/", {"level": level})
    assert response.status_code == 400
    assert "Strips has no such level" in response.text


def test_the_first_levels_tips_follow_the_game(play):
    table = play()
    code, rule = table.episode.code, table.match.rule
    table = submit_strips_move(code, ADA, experiment="RRBB")
    assert re.search(r"\d+ rules still fit the board|Only one rule fits", fetch_table_text(table))
    assert "Your claim is judged when" in fetch_table_text(submit_strips_move(code, ADA, claim=rule.name))
    assert "Right answers pay. Set" in fetch_table_text(submit_strips_move(code, ADA))
    assert "Right answers pay" not in get_page_text(create_client("ben").get(f"/t/{code}/"))
