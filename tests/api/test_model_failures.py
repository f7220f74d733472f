"""What players and admins are told about a model that fails, recovers or is closed."""

import asyncio

import pytest
from django.urls import reverse

from game.models import LanguageModel, Policy, Rating, Seat
from game.realtime import model_seats
from game.research.llm import providers
from game.services.tables.refereeing import moderation, referee
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import allowance, rematch
from game.services.tables.storage import store
from tests.api.test_model_seats import create_identity, create_rated_table, model, owner, provider  # noqa: F401
from tests.factories import advance_to_deadline, create_client, create_table, get_page_text, run_referee
from tests.research.llm.playing import play_model_table
from tests.research.llm.provider import MockError, MockReply, build_valid_strips_reply

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("model")]
# ruff: noqa: F811


def run_and_close(coroutine):
    async def await_and_close():
        await coroutine
        await providers.close_connections()

    asyncio.run(await_and_close())


def play_turn(code, clock):
    run_and_close(model_seats.take_turn(code, referee.process_due_table(code)[1][0]))
    turn = store.load_table(code).episode.turn
    if run_referee(code).episode.turn == turn:
        advance_to_deadline(code, clock)


def get_table_text(code):
    return get_page_text(create_client("cat").get(reverse("watch", args=[code])))


def test_a_404_voids_a_rated_game_and_is_explained(provider, owner, clock, admin_client):
    provider.script = lambda request: MockError(404, message="No such model in org-acme.")
    episode = play_model_table(create_rated_table(owner), clock).episode
    assert (episode.rating_note, Rating.objects.count()) == ("Not counted. The provider did not have this model.", 0)
    page = get_table_text(episode.code)
    assert ("could not move" in page, "acme" in page) == (True, False)
    assert "404: No such model in org-acme.” Check it" in get_page_text(admin_client.get("/admin/"))


def test_a_hang_is_explained_until_the_model_replies(provider, owner, clock, admin_client):
    LanguageModel.objects.update(call_seconds=1)
    provider.script = lambda request: MockReply(build_valid_strips_reply(request), delay=1.2)
    code = create_rated_table(owner)
    play_turn(code, clock)
    assert "could not move. No reply came in time." in get_table_text(code)
    assert "No reply came within 1 second" in get_page_text(admin_client.get("/admin/"))
    LanguageModel.objects.update(call_seconds=None)
    provider.script = build_valid_strips_reply
    play_turn(code, clock)
    assert "No reply came" not in get_table_text(code) + get_page_text(admin_client.get("/admin/"))


@pytest.mark.parametrize(
    ("failing_fields", "working_fields", "notice"),
    [({"fault": "No key."}, {"fault": ""}, "was not working"), ({"daily_calls": 1}, {"daily_calls": 9}, "used up")],
)
def test_a_notice_goes_when_the_model_plays_again(owner, clock, failing_fields, working_fields, notice):
    code = create_table("model:gpt-4.1", host=create_identity(owner))
    play_turn(code, clock)
    LanguageModel.objects.update(**failing_fields)
    play_turn(code, clock)
    assert notice in get_table_text(code)
    LanguageModel.objects.update(**working_fields)
    play_turn(code, clock)
    assert notice not in get_table_text(code)


@pytest.mark.parametrize(("reply", "expected_fault"), [("Ready.", ""), (MockError(401), "No key.")])
def test_a_faulty_model_reopens_once_it_replies(provider, reply, expected_fault):
    LanguageModel.objects.update(fault="No key.")
    provider.script = lambda request: reply
    run_and_close(model_seats.probe_faulty_models())
    assert LanguageModel.objects.get().fault == expected_fault


@pytest.mark.parametrize(("change", "expected_fault"), [({"model": "m2"}, ""), ({"daily_calls": 9}, "No model.")])
def test_saving_new_connection_settings_clears_the_fault(model, admin_client, change, expected_fault):
    LanguageModel.objects.update(fault="No model.")
    form = {name: getattr(model, name) for name in ("name", "provider", "model", "base_url", "max_tokens")}
    admin_client.post(reverse("admin:game_languagemodel_change", args=[model.pk]), form | {"daily_calls": 5} | change)
    assert LanguageModel.objects.get().fault == expected_fault


def test_a_model_that_is_closed_during_a_game_is_called_closed(owner, clock):
    code = create_table("model:gpt-4.1", host=create_identity(owner))
    LanguageModel.objects.update(daily_calls=0)
    play_turn(code, clock)
    assert "An admin closed the model gpt-4.1." in get_table_text(code)


def test_the_leaderboard_offers_only_policies_whose_model_is_open(model, owner):
    Policy.objects.create(owner=owner, name="bold", model=model)
    Policy.objects.create(owner=owner, name="orphan")
    browser = create_client("dee", owner)
    page = get_page_text(browser.get(reverse("leaderboard")))
    assert ("My policy bold" in page, "orphan" in page) == (True, False)
    LanguageModel.objects.update(daily_calls=0)
    assert "My policy" not in get_page_text(browser.get(reverse("leaderboard")))


@pytest.fixture
def finished_game(model, owner):
    host = RequestIdentity(user_id=owner.pk, name="dee", browser="dee")
    moderation.stop_table(code := create_table(host, "model:gpt-4.1", host=host))
    return code, host


@pytest.mark.parametrize(("daily_calls", "expected_kind"), [(5, Seat.Kind.MODEL), (0, Seat.Kind.OPEN)])
def test_play_again_seats_a_model_only_while_it_is_open(finished_game, daily_calls, expected_kind):
    LanguageModel.objects.update(daily_calls=daily_calls)
    kinds = {seat.kind for seat in store.load_table(rematch.join_or_create_rematch(*finished_game)).seats}
    assert kinds == {Seat.Kind.PERSON, Seat.Kind.BOT, expected_kind}


def test_play_again_says_that_a_model_is_not_working(finished_game):
    LanguageModel.objects.update(fault="No key.")
    with pytest.raises(allowance.ModelUnavailableError, match="is not working"):
        rematch.join_or_create_rematch(*finished_game)
