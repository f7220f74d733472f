"""Deduplicating team messages."""

import pytest

from game.services.tables.errors import RequestError
from game.services.tables.refereeing import moderation, outages, submissions
from game.services.tables.storage import store
from tests.factories import ADA, BEN, create_client, create_table, run_referee

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


@pytest.fixture
def code():
    return create_table(ADA, BEN, game="cards")


def get_messages(code):
    return [(message.seat, message.text) for message in store.load_table(code).match.get_public_view().messages]


def test_equal_messages_with_different_keys_all_arrive(code):
    for key in ("a", "b"):
        submissions.submit_message(code, ADA, "yes", key)
    assert get_messages(code) == [(0, "yes"), (0, "yes")]


def test_a_retried_key_has_no_effect_after_other_messages_a_delay_or_the_end(code, clock):
    submissions.submit_message(code, ADA, "yes", "a")
    submissions.submit_message(code, BEN, "no", "a")
    clock.advance(600)
    submissions.submit_message(code, ADA, "yes", "a")
    moderation.stop_table(code)
    submissions.submit_message(code, ADA, "yes", "a")
    assert get_messages(code) == [(0, "yes"), (1, "no")]


def test_a_key_that_is_reused_for_other_text_is_refused(code):
    submissions.submit_message(code, ADA, "yes", "a")
    with pytest.raises(RequestError, match="used for a different message"):
        submissions.submit_message(code, ADA, "no", "a")


def test_a_refused_message_does_not_use_up_its_key(code):
    with pytest.raises(RequestError, match="some text"):
        submissions.submit_message(code, ADA, " ", "a")
    submissions.submit_message(code, ADA, "yes", "a")
    assert get_messages(code) == [(0, "yes")]


@pytest.mark.parametrize("key", [7, None, "k" * 256])
def test_an_invalid_key_is_refused(code, key):
    with pytest.raises(RequestError, match="idempotencyKey"):
        submissions.submit_message(code, ADA, "yes", key)


@pytest.mark.parametrize(("delay", "expected_count"), [(59, 1), (60, 2)])
def test_with_no_key_only_a_prompt_repeat_is_a_retry(code, clock, delay, expected_count):
    submissions.submit_message(code, ADA, "yes")
    clock.advance(delay)
    submissions.submit_message(code, ADA, "yes")
    assert len(get_messages(code)) == expected_count


def test_with_no_key_a_retry_after_an_outage_is_still_safe(code, clock):
    submissions.submit_message(code, ADA, "yes")
    clock.advance(300)
    outages.record_heartbeat(referee=True, web=True)
    submissions.submit_message(code, ADA, "yes")
    assert len(get_messages(code)) == 1


def test_a_player_who_is_out_of_plays_is_not_offered_the_chat_box(code):
    browser = create_client("ada")
    assert 'id="say"' in browser.get(f"/t/{code}/").text
    while (match := run_referee(code).match).is_playing(0):
        submissions.submit_reply(code, ADA, match.get_seat_turn(0), {"card": match.desks[0].hand[0]})
    page = browser.get(f"/t/{code}/").text
    assert ('id="say"' in page, "you can read the chat but not write in it" in page) == (False, True)
