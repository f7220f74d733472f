"""Effects of model failures and of the owner's call quota on a seat, and the model and policy pages."""

import pytest
from django.urls import reverse

from game.engines.core.stop_reason import StopReason
from game.models import Episode, LanguageModel, Policy, Rating, User
from game.services.tables.errors import RequestError
from game.services.tables.refereeing import moderation
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import allowance, creation, occupants
from tests.admin.test_banks import store_unvalidated_bank
from tests.factories import BEN, create_client, create_table, get_page_text
from tests.research.evaluation import games
from tests.research.llm.playing import play_model_table
from tests.research.llm.provider import (
    OUT_OF_CREDIT,
    OVERFLOW,
    MockError,
    MockProvider,
    MockReply,
    build_valid_strips_reply,
)

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def provider():
    with MockProvider(build_valid_strips_reply) as provider:
        yield provider


@pytest.fixture
def model(provider):
    fields = {"provider": "compatible", "model": "m", "base_url": provider.url}
    return LanguageModel.objects.create(name="gpt-4.1", daily_calls=500, **fields)


@pytest.fixture
def owner():
    return User.objects.create_user("dee")


def create_identity(user):
    return RequestIdentity(user_id=user.pk, name=user.username)


def create_rated_table(owner):
    entrant = occupants.build_chosen_seat(creation.GAMES["strips"], "model:gpt-4.1", create_identity(owner))
    return creation.create_rated_table(create_identity(owner), creation.find_preset("strips", "quick"), entrant).code


def create_cards_table(owner):
    return create_table("model:gpt-4.1", game="cards", host=create_identity(owner))


def get_stop_reason(table):
    return table.match.results([""]).seats[0].stop_condition


@pytest.mark.parametrize(
    ("failure", "stop_reason", "interruption"),
    [
        (MockError(502), StopReason.PROVIDER_ERROR, "The provider was down."),
        (OUT_OF_CREDIT, StopReason.PROVIDER_ERROR, "The spend limit with the provider was reached."),
        (OVERFLOW, StopReason.CONTEXT_OVERFLOW, ""),
        (MockReply(refusal=True), StopReason.CONTENT_FILTER, ""),
    ],
)
def test_a_cards_seat_says_why_it_stopped(provider, model, owner, clock, failure, stop_reason, interruption):
    provider.script = lambda request: failure
    table = play_model_table(create_cards_table(owner), clock)
    assert (get_stop_reason(table), table.seats[0].interruption) == (stop_reason, interruption)


def test_three_quick_502s_do_not_retire_a_cards_seat(provider, model, owner, clock):
    steps = iter([MockError(502)] * 3)
    provider.script = lambda request: next(steps, "Hm.")
    assert get_stop_reason(play_model_table(create_cards_table(owner), clock)) == StopReason.INVALID_ACTIONS


def test_a_rule_that_fails_ends_a_models_game_after_one_recorded_call(provider, model, owner, clock):
    store_unvalidated_bank("frail", "not mainline or mainline[5].is_ace")
    provider.script = games.build_play_reply
    episode = play_model_table(
        create_table("model:gpt-4.1", game="cards", preset="frail", host=create_identity(owner)), clock
    ).episode
    assert (episode.ending, episode.calls.count(), len(provider.recorded_requests)) == (Episode.Ending.BROKEN, 1, 1)


def test_a_used_up_allowance_is_named_where_its_owner_looks(provider, model, owner, clock):
    LanguageModel.objects.update(daily_calls=2)
    table, client = play_model_table(create_cards_table(owner), clock), create_client("dee", owner)
    assert (get_stop_reason(table), len(provider.recorded_requests)) == (StopReason.ALLOWANCE, 2)
    for page in ("calls", "watch"):
        assert "2 calls a day to gpt-4.1 were used up" in get_page_text(
            client.get(reverse(page, args=[table.episode.code]))
        )
    assert "gpt-4.1: 0 of your 2 calls are left today." in get_page_text(client.get(reverse("account")))


def test_all_accounts_share_one_cap_that_deleting_an_account_does_not_renew(provider, model, owner, clock, settings):
    settings.MODEL_DAILY_CALLS = 3
    assert get_stop_reason(play_model_table(create_cards_table(owner), clock)) == StopReason.ALLOWANCE
    owner.delete()
    with pytest.raises(allowance.AllowanceExhaustedError, match="3 model calls a day that all accounts share"):
        create_cards_table(User.objects.create_user("eve"))
    assert len(provider.recorded_requests) == 3


def test_a_rated_game_lost_to_the_provider_is_not_counted(provider, model, owner, clock):
    provider.script = lambda request: MockError(502)
    assert (
        play_model_table(create_rated_table(owner), clock).episode.rating_note == "Not counted. The provider was down."
    )
    assert not Rating.objects.exists()


@pytest.mark.parametrize("reply", ["junk", MockReply(refusal=True), MockError(400)])
def test_a_model_cannot_void_its_own_rated_game(provider, model, owner, clock, reply):
    provider.script = lambda request: reply
    assert "its spending with no earnings" in play_model_table(create_rated_table(owner), clock).episode.rating_note


def test_spending_the_allowance_neither_voids_nor_forfeits_a_rated_game(provider, model, owner, clock):
    LanguageModel.objects.update(daily_calls=1)
    code = create_rated_table(owner)
    with pytest.raises(RequestError, match="already have a rated game"):
        create_rated_table(owner)
    table = play_model_table(code, clock)
    seat = next(seat for seat in table.seats if seat.kind == "model")
    assert (seat.fallbacks, seat.interruption, Rating.objects.get().games) == (0, "", 1)
    with pytest.raises(allowance.AllowanceExhaustedError):
        create_rated_table(owner)


def test_an_owner_reads_an_errors_status_and_only_staff_its_text(provider, model, owner, clock, admin_client):
    provider.script = lambda request: MockError(404, message="No such model in org-acme.")
    url = reverse("calls", args=[play_model_table(create_cards_table(owner), clock).episode.code])
    page = get_page_text(create_client("dee", owner).get(url))
    assert ("The status was 404." in page, "acme" in page) == (True, False)
    assert "acme" in get_page_text(admin_client.get(url))


def save_and_try(client, provider, **fields):
    form = {"name": "GPT 4.1", "provider": "compatible", "model": "m", "base_url": provider.url, "_try": "1"}
    form |= {"max_tokens": 100, "daily_calls": 0} | fields
    return get_page_text(client.post(reverse("admin:game_languagemodel_add"), form, follow=True))


def test_save_and_try_sends_a_tool_and_the_forms_settings(provider, admin_client):
    provider.script = lambda request: MockReply(calls=[("ready", {"greeting": "Hello."})])
    page = save_and_try(admin_client, provider, reasoning_effort="low", extra_body='{"top_k": 5}', call_seconds=90)
    body = provider.recorded_requests[0].body
    assert "GPT-4.1 works." in page
    assert (body["tools"][0]["function"]["name"], body["reasoning_effort"], body["top_k"]) == ("ready", "low", 5)
    assert LanguageModel.objects.get().endpoint.call_seconds == 90


@pytest.mark.parametrize(
    ("script", "verdict", "has_fault"),
    [
        (lambda request: "Ready.", "did not call a tool", False),
        (lambda request: MockError(400) if "tools" in request.body else "Ready.", "not when given a tool", False),
        (lambda request: MockError(401), "does not work", True),
    ],
)
def test_save_and_try_says_what_is_wrong_and_marks_a_refused_key(provider, admin_client, script, verdict, has_fault):
    provider.script = script
    assert verdict in save_and_try(admin_client, provider)
    assert bool(LanguageModel.objects.get().fault) == has_fault


def test_an_extra_body_must_be_an_object(provider, admin_client):
    assert "Give one JSON object" in save_and_try(admin_client, provider, extra_body="[1]")


@pytest.fixture
def policy(model, owner):
    return Policy.objects.create(owner=owner, name="bold", model=model, strategy="Publish.")


def test_editing_a_policy_keeps_a_model_that_was_closed(policy, owner):
    LanguageModel.objects.update(daily_calls=0)
    LanguageModel.objects.create(name="another", provider="openai", model="m", daily_calls=5)
    client, url = create_client("dee", owner), reverse("policy", args=[policy.pk])
    page = client.get(url)
    assert f'<option value="{policy.model_id}" selected>' in page.text
    assert "gpt-4.1 is closed for now" in get_page_text(page)
    client.post(url, {"name": "Year 9", "model": policy.model_id, "strategy": "Hoard."})
    assert list(Policy.objects.values_list("name", "model__name")) == [("Year-9", "gpt-4.1")]


def test_deleting_a_model_leaves_its_policies_their_strategies(policy, owner, admin_client):
    admin_client.post(reverse("admin:game_languagemodel_delete", args=[policy.model_id]), {"post": "yes"})
    assert list(Policy.objects.values_list("model", "strategy")) == [(None, "Publish.")]
    assert "Its model was removed" in get_page_text(
        create_client("dee", owner).get(reverse("policy", args=[policy.pk]))
    )
    assert "bold" in get_page_text(admin_client.get(reverse("admin:game_policy_changelist")))


def test_deleting_a_policy_asks_first(policy, owner):
    client, url = create_client("dee", owner), reverse("policy", args=[policy.pk], query={"delete": 1})
    assert ("Delete bold?" in get_page_text(client.get(url)), Policy.objects.count()) == (True, 1)
    client.post(url)
    assert not Policy.objects.exists()


@pytest.mark.parametrize("sealed", [True, False])
def test_a_sealed_tables_prompts_and_calls_page_keep_its_rules(provider, model, owner, clock, admin_client, sealed):
    table_options = {"preset": "race", "seed": 7, "host": create_identity(owner)}
    same_seed_code = create_table(BEN, **table_options)
    if not sealed:
        moderation.stop_table(same_seed_code)
    table = play_model_table(create_table("model:gpt-4.1", **table_options), clock)
    prompts = " ".join(text for request in provider.recorded_requests for text in request.input_texts)
    assert "Machine 2 has ended" in prompts
    assert ("Its rule was" in prompts) != sealed
    for client in (create_client("dee", owner), create_client("ben"), create_client("cat"), admin_client):
        assert client.get(reverse("calls", args=[table.episode.code])).status_code == (403 if sealed else 200)
