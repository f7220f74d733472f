import re
from dataclasses import replace

import pytest

from game.engines.core.constants import apply_config_changes
from game.engines.registry import MAIN_GAME
from game.models import Preset, Revision, User
from game.realtime import bot_scores as background
from game.research.runner.headless import play_headless_match as play_bots
from game.research.simulation import bot_scores
from game.services.tables.seating import joining
from game.services.tables.storage import store
from tests.factories import ADA, advance_to_deadline, create_table, play_to_end, submit_strips_move

pytestmark = pytest.mark.django_db


def get_page_text(page):
    return " ".join(re.sub("<[^>]+>", " ", page.text).split())


@pytest.fixture
def dee(clock):
    return replace(ADA, user_id=User.objects.create_user("Dee").pk)


def test_a_profile_is_found_in_any_case_and_leaves_its_dates_to_the_reader(client, dee):
    play_to_end(create_table(dee, preset="quick"), dee)
    assert '<time datetime="2030-01-01T00:00:00+00:00" data-local>1 Jan 2030, 00:00 UTC' in client.get("/u/dee/").text


def test_a_profile_says_how_much_a_bot_played(client, dee, clock):
    code = create_table(dee, preset="quick")
    while store.load_table(code).episode.turn == 1:
        advance_to_deadline(code, clock)
    play_to_end(code, dee)
    assert re.search(r"(Won|first|2nd|3rd|[45]th) A bot played 1 of 12 turns\.", get_page_text(client.get("/u/Dee/")))


def test_a_profile_gives_no_place_to_someone_who_left(client, dee):
    submit_strips_move(code := create_table(dee, preset="quick"), dee)
    joining.leave_table(code, dee)
    assert "Forfeit The seat left the game." in get_page_text(client.get("/u/Dee/"))


def test_viewing_a_leaderboard_starts_no_simulation(client, monkeypatch):
    monkeypatch.delattr("game.research.simulation.bot_scores.extend_bot_scores")
    assert "The first figures will appear" in client.get("/leaderboard/").text
    assert client.get("/api/v1/leaderboard/").json()["marks"] == []


def test_the_page_and_the_api_both_default_to_the_play_now_preset(client):
    assert client.get("/leaderboard/").context["revision"].preset.name == "race"
    assert client.get("/api/v1/leaderboard/").json()["preset"] == "race"


@pytest.mark.parametrize(
    ("name", "bots"),
    [
        ("quick", ["openbook", "hoarder", "freerider", "strategist"]),
        ("race", ["student", "postdoc", "professor", "strategist"]),
    ],
)
def test_a_score_to_beat_is_the_bots_mean_in_each_seat_against_the_boards_bots(monkeypatch, name, bots):
    monkeypatch.setattr(bot_scores, "TARGET_EPISODE_COUNT", 5)
    monkeypatch.setattr(bot_scores, "BATCH_SECONDS", 100)
    config = Preset.objects.get(name=name).config
    scores = bot_scores.extend_bot_scores("strips", config, {})
    assert list(scores) == bots

    total = 0
    for seat in range(5):
        table = [*bots[:seat], bots[1], *bots[seat:]]
        total += play_bots(MAIN_GAME, config, table, seat).results(table).scores[seat]
    assert scores[bots[1]].mean == pytest.approx(total / 5)


def test_a_leaderboard_shows_stored_scores_best_first_and_stops_polling_once_they_are_complete(client):
    stored_scores = {"hoarder": {"count": 400, "total": 400, "squares": 400}}
    stored_scores["openbook"] = {"count": 400, "total": 800, "squares": 1600}
    Revision.objects.update(bot_scores=stored_scores)
    fragment = client.get("/leaderboard/", headers={"HX-Request": "true"})
    assert get_page_text(fragment).endswith("openbook 400 $2.00 ± 0.00 hoarder 400 $1.00 ± 0.00")
    assert "hx-get" not in fragment.text


def test_the_background_task_selects_the_least_sampled_leaderboard_and_idles_when_all_are_complete():
    Revision.objects.update(bot_scores={"openbook": {"count": bot_scores.TARGET_EPISODE_COUNT}})
    assert background.find_least_sampled_revision() is None
    Revision.objects.filter(preset__name="race").update(bot_scores={"student": {"count": 9}})
    preset = Preset.objects.get(name="standard")
    preset.save_revision(apply_config_changes(preset.config, {"rounds": 5}))
    assert background.find_least_sampled_revision() == preset.revision
