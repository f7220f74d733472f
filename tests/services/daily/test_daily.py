import random
from datetime import UTC, date, datetime

import pytest
from django.middleware import csrf
from msgspec.structs import replace

from game.common.structs import to_json
from game.engines.core.contract import SetupParams
from game.engines.core.steppers import create_stepper
from game.engines.core.stop_reason import StopReason
from game.engines.puzzle.bot import ParBot
from game.engines.puzzle.config import WEEKDAY
from game.engines.puzzle.draws import draw_setup
from game.engines.puzzle.facts import Fact, list_consistent_rules
from game.engines.puzzle.game import PUZZLE
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.strip import FAIL, PASS
from game.models import Attempt, Daily, Episode, User
from game.services.daily import attempts, days, streaks
from game.services.tables.request_identity import RequestIdentity
from tests.factories import ADA, create_client, get_page_text
from tests.site import PASSWORD

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]

TUESDAY = date(2030, 1, 1)
HOUR, DAY = 3600, 86_400


def post_action(client, action, day=None, **form):
    return client.post(f"/puzzle/{day or days.get_today()}/{action}/", form, headers={"HX-Request": "true"})


def submit_experiment(client, turn=1, day=None):
    """Try a strip that is not on the board yet."""
    example_strips = {fact.strip for fact in days.ensure_day_setup(day or days.get_today()).examples}
    unused_strips = [
        strip for colour in "RBGY" for last in "RBGY" if (strip := colour * 3 + last) not in example_strips
    ]
    return post_action(client, "move", day, turn=turn, move="experiment", experiment=unused_strips[turn])


def solve_puzzle(client, turn=1, day=None):
    return post_action(
        client, "move", day, turn=turn, move="guess", rule=days.ensure_day_setup(day or days.get_today()).rule
    )


def sign_in(client, name):
    assert client.post("/sign-in/", {"username": name, "password": PASSWORD}).status_code == 302


def test_a_year_of_dailies_is_within_its_bounds_and_solvable_in_five(clock, monkeypatch):
    monkeypatch.setattr(days.secrets, "randbits", random.Random(0).getrandbits)
    for _ in range(365):
        day = days.get_today()
        setup = days.ensure_day_setup(day)
        is_weekend = f"{day:%a}" in ("Sat", "Sun")
        candidate_rules = list_consistent_rules(get_catalogue("frontier" if is_weekend else "classic"), setup.examples)
        assert 8 <= len(candidate_rules) <= 12
        assert setup.rule in [rule.name for rule in candidate_rules]
        assert (" AND " in setup.rule or " OR " in setup.rule) == is_weekend
        assert {fact.verdict for fact in setup.examples} == {PASS, FAIL}
        stepper = create_stepper(PUZZLE, setup)
        stepper.play_to_end([ParBot(None)])
        assert stepper.match.stop_reason is StopReason.SOLVED
        assert len(stepper.match.plays) <= setup.par <= 5
        clock.advance(DAY)
    assert Daily.objects.count() == 365


def test_a_day_keeps_its_puzzle_and_its_date_does_not_fix_it():
    first = days.ensure_day_setup(TUESDAY)
    assert days.ensure_day_setup(TUESDAY) == first
    Daily.objects.all().delete()
    assert days.ensure_day_setup(TUESDAY).seed != first.seed


@pytest.mark.parametrize("path", ["2030-01-02/", "2028-01-01/", "2030-02-30/", "past/2030-02-01/", "past/0001-01-01/"])
def test_a_day_that_has_no_puzzle_is_not_found(path):
    assert create_client("ada").get(f"/puzzle/{path}").status_code == 404
    assert not Daily.objects.exists()


def test_the_end_shows_par_the_streak_the_histogram_the_countdown_and_a_line_to_share(clock):
    clock.advance(23 * HOUR)
    post_action(create_client("ben"), "give-up")
    submit_experiment(create_client("cat"))
    ada = create_client("ada")
    submit_experiment(ada)
    end, par = solve_puzzle(ada, 2), days.ensure_day_setup(TUESDAY).par
    assert f"Par {par} Streak 1 day" in get_page_text(end)
    assert "2 players so far today 1 0 2 1 (you) 3 0 4 0 5 0 6 0 7 0 8 0 Missed 1" in get_page_text(end)
    assert 'data-seconds="3600"' in end.text
    assert f'"Eleusis 1 Jan: 2/8 🧪✅ (par {par}) http://testserver/puzzle/2030-01-01/"' in end.text


def test_the_hint_lists_the_rules_that_fit_and_the_shared_line_admits_it():
    ada, setup = create_client("ada"), days.ensure_day_setup(TUESDAY)
    assert "data-rule=" not in ada.get("/puzzle/").text
    assert post_action(ada, "hint").text.count("data-rule=") == len(
        list_consistent_rules(get_catalogue("classic"), setup.examples)
    )
    assert "with the hint" in solve_puzzle(ada).text


def test_a_streak_lasts_until_a_day_is_missed_or_skipped(clock):
    ada, lengths = create_client("ada"), []
    for action in (
        solve_puzzle,
        solve_puzzle,
        None,
        solve_puzzle,
        solve_puzzle,
        lambda client: post_action(client, "give-up"),
        solve_puzzle,
    ):
        before = streaks.load_daily_status(ADA).streak
        if action:
            action(ada)
        lengths.append((before, streaks.load_daily_status(ADA).streak))
        clock.advance(DAY)
    assert lengths == [(0, 1), (1, 2), (2, 2), (0, 1), (1, 2), (2, 0), (0, 1)]


def test_a_past_day_can_be_played_but_does_not_count(clock):
    clock.advance(DAY)
    ada = create_client("ada")
    end = get_page_text(solve_puzzle(ada, day=TUESDAY))
    assert "just for fun" in end
    assert "Solved in 1 move" in end
    assert "Moves taken" not in end
    assert streaks.load_daily_status(ADA).streak == 0
    assert "1 ✓ in 1" in get_page_text(ada.get("/puzzle/past/"))


@pytest.mark.parametrize(("minutes_late", "streak"), [(59, 1), (60, 0)])
def test_an_attempt_begun_before_midnight_has_an_hour_to_finish(clock, minutes_late, streak):
    ada = create_client("ada")
    clock.advance(DAY - 1)
    submit_experiment(ada)
    clock.advance(1 + 60 * minutes_late)
    assert ("still counts" in get_page_text(ada.get("/puzzle/2030-01-01/"))) == bool(streak)
    assert "Solved in 2 moves" in get_page_text(solve_puzzle(ada, 2, TUESDAY))
    clock.advance(HOUR)
    assert streaks.load_daily_status(ADA).streak == streak
    assert "Wed 2 Jan" in get_page_text(ada.get("/puzzle/"))


def test_a_reload_after_midnight_leads_back_to_the_unfinished_puzzle_and_keeps_the_streak(clock):
    ada = create_client("ada")
    solve_puzzle(ada)
    clock.advance(2 * DAY - 1)
    submit_experiment(ada)
    clock.advance(2)
    for path in ("/", "/puzzle/"):
        assert '<a href="/puzzle/2030-01-02/">Finish yesterday' in ada.get(path).text
    assert "Your streak is 1 day" in get_page_text(ada.get("/"))
    clock.advance(HOUR)
    assert "Finish yesterday" not in get_page_text(ada.get("/"))
    assert streaks.load_daily_status(ADA).streak == 0


def test_a_page_left_open_overnight_plays_its_own_day(clock):
    ada = create_client("ada")
    page = ada.get("/puzzle/")
    clock.time = datetime(2030, 1, 2, 0, 1, tzinfo=UTC)
    assert 'hx-post="/puzzle/2030-01-01/move/"' in page.text
    assert "Go to today's" in get_page_text(submit_experiment(ada, day=TUESDAY))
    assert streaks.load_daily_status(ADA).attempt is None


def test_a_second_tab_shares_the_attempt_and_its_stale_move_is_not_played():
    tab, other_tab = create_client("ada"), create_client("ada")
    submit_experiment(tab)
    response = solve_puzzle(other_tab, turn=1)
    assert "out of date" in get_page_text(response)
    assert 'name="turn" value="2"' in response.text
    post_action(tab, "give-up")
    assert "Given up" in get_page_text(solve_puzzle(other_tab, turn=2))
    assert list(Attempt.objects.values_list("moves", "solved")) == [(1, False)]


def test_a_refused_move_stores_nothing_and_a_finished_attempt_stays_as_it_was():
    ada = create_client("ada")
    assert post_action(ada, "move", turn=1, move="experiment", experiment="R").status_code == 400
    assert not Attempt.objects.exists()
    solve_puzzle(ada), post_action(ada, "give-up"), post_action(ada, "hint")
    assert list(Attempt.objects.values_list("solved", "hinted", "counts")) == [(True, False, True)]


def test_a_guest_who_signs_up_keeps_their_streak_and_their_progress(clock):
    ada = create_client("ada")
    solve_puzzle(ada)
    clock.advance(DAY)
    submit_experiment(ada)
    ada.post("/sign-up/", {"username": "ada", "password1": PASSWORD, "password2": PASSWORD, "password": PASSWORD})
    laptop = create_client("laptop", User.objects.get(username="ada"))
    assert "Streak 2 days" in get_page_text(solve_puzzle(laptop, turn=2))


def test_signing_out_gives_a_second_attempt_that_does_not_count():
    user = User.objects.create_user("ada", password=PASSWORD)
    ada = create_client("ada", user)
    post_action(ada, "give-up")
    ada.post("/sign-out/")
    assert "already played" in get_page_text(ada.get("/puzzle/"))
    assert "1 player so far today" in get_page_text(solve_puzzle(ada))
    sign_in(ada, "ada")
    assert "Given up" in get_page_text(ada.get("/puzzle/"))
    assert streaks.load_daily_status(RequestIdentity(user_id=user.pk)).streak == 0


def test_an_accounts_attempt_stands_over_one_made_as_a_guest_elsewhere():
    user = User.objects.create_user("ada", password=PASSWORD)
    post_action(create_client("laptop", user), "give-up")
    phone = create_client("phone")
    solve_puzzle(phone)
    sign_in(phone, "ada")
    end = get_page_text(phone.get("/puzzle/"))
    assert "Given up" in end
    assert "1 player so far today" in end


def test_a_guests_finished_attempt_that_does_not_count_never_replaces_one_that_does():
    user = User.objects.create_user("ada", password=PASSWORD)
    ada = create_client("ada", user)
    submit_experiment(ada)
    ada.post("/sign-out/")
    post_action(ada, "give-up")
    sign_in(ada, "ada")
    assert "Solved in 2 moves" in get_page_text(solve_puzzle(ada, turn=2))
    assert streaks.load_daily_status(RequestIdentity(user_id=user.pk)).streak == 1


def test_a_guests_attempt_that_counts_replaces_the_accounts_replay_of_that_day(clock):
    user = User.objects.create_user("ada", password=PASSWORD)
    phone = create_client("phone")
    solve_puzzle(phone)
    clock.advance(DAY)
    post_action(create_client("laptop", user), "give-up", TUESDAY)
    sign_in(phone, "ada")
    assert streaks.load_daily_status(RequestIdentity(user_id=user.pk)).streak == 1


def test_a_past_puzzle_links_to_todays_until_that_is_finished():
    ada, monday = create_client("ada"), TUESDAY - days.DAY
    end = solve_puzzle(ada, day=monday)
    assert "Today's puzzle Solve it" in get_page_text(end)
    assert 'id="countdown"' not in end.text
    submit_experiment(ada)
    assert "Today's puzzle Resume" in get_page_text(ada.get(f"/puzzle/{monday}/"))
    solve_puzzle(ada, turn=2)
    assert 'id="countdown"' in ada.get(f"/puzzle/{monday}/").text


def test_a_puzzle_solved_as_a_guest_and_then_begun_on_the_account_counts_once():
    user = User.objects.create_user("ada", password=PASSWORD)
    phone = create_client("phone")
    solve_puzzle(phone)
    submit_experiment(create_client("laptop", user))
    sign_in(phone, "ada")
    end = get_page_text(phone.get("/puzzle/"))
    assert "Streak 1 day" in end
    assert "1 player so far today" in end


@pytest.mark.parametrize(
    "finish_puzzle", [solve_puzzle, lambda client: post_action(client, "give-up")], ids=["solved", "given-up"]
)
def test_a_later_guest_attempt_neither_erases_the_accounts_moves_nor_ends_its_streak(finish_puzzle):
    submit_experiment(create_client("laptop", User.objects.create_user("ada", password=PASSWORD)))
    phone = create_client("phone")
    finish_puzzle(phone)
    sign_in(phone, "ada")
    end = get_page_text(solve_puzzle(phone, turn=2))
    assert "Solved in 2 moves" in end
    assert "Streak 1 day" in end
    assert "1 player so far today" in end


def test_an_uncounted_guest_attempt_in_a_shared_browser_does_not_block_the_next_account():
    User.objects.create_user("ben", password=PASSWORD)
    shared_browser = create_client("shared", User.objects.create_user("ada"))
    solve_puzzle(shared_browser)
    shared_browser.post("/sign-out/")
    submit_experiment(shared_browser)
    sign_in(shared_browser, "ben")
    assert "Streak 1 day" in get_page_text(solve_puzzle(shared_browser))


def test_deleting_an_account_deletes_its_attempts():
    user = User.objects.create_user("ada")
    solve_puzzle(create_client("ada", user))
    user.delete()
    assert not Attempt.objects.exists()


def test_the_front_pages_figures_take_one_query_and_draw_no_puzzle(django_assert_num_queries):
    with django_assert_num_queries(1):
        assert streaks.load_daily_status(ADA).streak == 0
    assert not Daily.objects.exists()


def test_nothing_depends_on_the_days_rule_or_on_others_moves_until_ones_own_attempt_ends(monkeypatch):
    """STARTS R or ENDS R. Every strip that the viewers see starts with R exactly if it ends with R."""
    monkeypatch.setattr(csrf, "_get_new_csrf_string", lambda: "x" * 32)
    monkeypatch.setattr("game.engines.puzzle.engine.find_counterexample", lambda setup, secret, guess: "GRRG")
    admin = User.objects.create_superuser("boss")
    pages = ["/", "/puzzle/", "/puzzle/past/", "/puzzle/2030-01-01/check/?rule=STARTS+R", "/rules/puzzle/", "/u/boss/"]
    pages += ["/api/v1/episodes/?game=puzzle", "/admin/", "/admin/game/daily/", "/admin/game/attempt/"]

    def collect_pages(variant):
        Daily.objects.all().delete()
        examples = (Fact("RGGR", PASS), Fact("BYYB", FAIL))
        setup = replace(
            draw_setup(SetupParams(WEEKDAY, variant, 1)), rule=["STARTS R", "ENDS R"][variant], examples=examples, par=4
        )
        Daily.objects.create(day=TUESDAY, setup=to_json(setup))
        rival = create_client("rival")
        if variant:
            submit_experiment(rival)
        solve_puzzle(rival, turn=1 + variant)
        page_texts = []
        for client in (create_client("ada"), create_client("boss", admin)):
            for action, form in [
                ("move", {"turn": 1, "move": "experiment", "experiment": "RBBR"}),
                ("move", {"turn": 2, "move": "guess", "rule": "CONTAINS R"}),
                ("hint", {}),
            ]:
                page_texts.append(post_action(client, action, **form).text)
                page_texts += [client.get(page).text for page in pages]
        return page_texts, post_action(client, "give-up").text

    (first_pages, first_end), (second_pages, second_end) = collect_pages(0), collect_pages(1)
    assert first_pages == second_pages
    assert first_end != second_end, "The end pages must differ between the variants, or the comparison is vacuous."
    assert not Episode.objects.filter(game="puzzle").exists()


def test_the_seed_stays_secret_even_from_someone_who_has_finished():
    assert days.ensure_day_setup(TUESDAY).seed not in solve_puzzle(create_client("ada")).text


def test_new_attempts_from_one_address_are_limited(monkeypatch, settings):
    settings.LIMITS = True
    monkeypatch.setattr(attempts, "NEW_ATTEMPTS", attempts.limits.RateLimit("new daily puzzles", 1))
    assert [
        submit_experiment(create_client(name), turn).status_code for name, turn in [("a", 1), ("a", 2), ("b", 1)]
    ] == [
        200,
        200,
        429,
    ]
