import re

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from game.engines.strips.config import PRESETS
from game.models import Episode
from game.services.tables.refereeing import submissions
from game.services.tables.seating import joining
from game.services.tables.storage import store
from tests.factories import (
    ADA,
    BEN,
    advance_to_deadline,
    create_client,
    create_table,
    play_to_end,
    run_referee,
    submit_strips_move,
)

pytestmark = pytest.mark.django_db


def fetch_replay_step(code, step_number, **query):
    response = create_client("dee").get(
        reverse("replay", args=[code, step_number]), query, headers={"HX-Request": "true"}
    )
    assert response.status_code == 200
    return response.text


def strip_html(html):
    return re.sub(r"\s+", " ", strip_tags(html))


def test_a_step_of_strips_shows_the_move_that_it_names():
    code = create_table(ADA, preset="quick")
    submit_strips_move(code, ADA, experiment="GYGY")
    play_to_end(code, ADA)
    for query in ({}, {"seat": 0}):
        assert "The start" in fetch_replay_step(code, 0, **query)
        assert "GYGY" not in strip_html(fetch_replay_step(code, 0, **query))
        assert "Round 1 of 8" in fetch_replay_step(code, 1, **query)
        assert "GYGY" in strip_html(fetch_replay_step(code, 1, **query))
    assert "The answers to test 1" in fetch_replay_step(code, 3)
    assert "Game over" in fetch_replay_step(code, 13)
    assert create_client("dee").get(reverse("replay", args=[code, 14])).status_code == 404


def test_a_step_of_cards_shows_the_play_that_it_names():
    code = create_table(ADA, game="cards")
    submissions.submit_reply(code, ADA, 1, {"card": store.load_table(code).match.get_seat_view(0).desk.hand[0]})
    run_referee(code)
    joining.leave_table(code, ADA)
    assert 'data-turn="1"' not in fetch_replay_step(code, 0)
    assert "Play 1 of 1" in fetch_replay_step(code, 1)
    assert 'data-turn="1"' in fetch_replay_step(code, 1)
    assert "Game over" in fetch_replay_step(code, 2)


@pytest.mark.parametrize("preset", ["race", "frontier"])
def test_every_step_and_review_of_a_game_of_bots_opens(clock, preset):
    code = create_table("student", "postdoc", "professor", "hoarder", "openbook", preset=preset)
    while advance_to_deadline(code, clock).live:
        assert create_client("dee").get(reverse("watch", args=[code])).status_code == 200
    for step_number in range(len(PRESETS[preset].config.build_schedule()) + 2):
        assert f'data-replay-step="{step_number}"' in fetch_replay_step(code, step_number)
        assert f'data-replay-step="{step_number}"' in fetch_replay_step(code, step_number, seat=step_number % 5)
    review = create_client("dee").get(reverse("review", args=[code]), {"seat": 1}).text
    assert review.count("Could have known the rule") == PRESETS[preset].config.machines


def test_the_review_says_how_much_of_a_seat_a_bot_played(clock):
    code = create_table(ADA, BEN, preset="quick")
    for _ in range(3):
        submit_strips_move(code, ADA)
        submit_strips_move(code, BEN)
    joining.leave_table(code, ADA)
    play_to_end(code, BEN)
    review = strip_html(create_client("ada").get(reverse("review", args=[code])).text)
    assert "left the game, and so could not win." in review
    assert "A bot played 9 of its 12 turns." in review


def test_a_table_that_shares_its_rule_shows_nothing_until_the_last_has_ended():
    first, second = create_table(ADA, preset="quick"), create_table(BEN, host=BEN, preset="quick")
    Episode.objects.update(secret_group="shared")
    play_to_end(first, ADA)
    urls = [reverse(name, args=[first]) for name in ("replay", "review", "download")]
    urls += [reverse("aid", args=[first]) + "?step=3&seat=1", reverse("play-along", args=[first]) + "?step=3"]
    assert [create_client("ada").get(url).status_code for url in urls] == [403] * 5
    play_to_end(second, BEN)
    assert [create_client("ada").get(url).status_code for url in urls] == [200] * 5
