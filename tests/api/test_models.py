"""Model seats on a real site, through the real SDKs."""

import json
import threading
from itertools import cycle

import pytest
from playwright.sync_api import expect

from game.engines.strips.records.replay import verify_replay
from tests.browser.actions import play_turn, sign_in, take_seat
from tests.research.llm.provider import MockError, MockProvider, MockReply, build_valid_strips_reply
from tests.site import build_legal_move, wait_until

BOTS = ["hoarder", "freerider", "openbook"]


@pytest.fixture(scope="module")
def operator(site):
    return site.create_account("operator", staff=True)


def create_model(site, name, provider, kind="compatible", **extra_fields):
    fields = {"name": name, "provider": kind, "model": "m", "base_url": provider.url} | extra_fields
    site.run_shell(f"LanguageModel.objects.create(**{fields})")
    return f"model:{name}"


@pytest.mark.slow
def test_a_person_an_agent_a_bot_and_two_models_finish_a_game_through_every_kind_of_failure(site, operator, window):
    valid_reply = build_valid_strips_reply(None)
    replies = [
        valid_reply,
        "junk",
        f"```json\n{valid_reply}\n```",
        MockError(429),
        valid_reply,
        MockError(400),
        "junk",
        MockReply(valid_reply, delay=7),
        *[valid_reply] * 9,
    ]
    scripts = {True: iter(replies), False: iter(replies)}
    with MockProvider(
        build_valid_strips_reply
    ) as provider:  # The first calls load the library, which can outlast a short turn.
        first = [create_model(site, f"first-{kind}", provider, kind) for kind in ("anthropic", "openai")]
        site.join(site.create_table([*first, "open", *BOTS[:2]], account=operator))
        wait_until(lambda: len(provider.recorded_requests) == 2)
    with MockProvider(lambda request: next(scripts[request.anthropic])) as provider:
        models = [create_model(site, f"mixed-{kind}", provider, kind) for kind in ("anthropic", "openai")]
        config = {"rounds": 4, "testEvery": 2}
        table = site.create_table([*models, "open", "open", "hoarder"], account=operator, config=config, turnSeconds=6)
        agent, page = site.join(table), take_seat(window(table["url"]))
        for turn in range(1, 7):
            agent.call("moves/", build_legal_move(agent.observe(turn - 1)))
            play_turn(page, turn)
        expect(page.locator("#end")).to_be_visible()
    replay = agent.call("replay/")
    assert verify_replay(replay).reason == "complete"
    for seat in (0, 1):
        fallbacks = [
            event["fallback"] for event in replay["events"] if event.get("seat") == seat and "fallback" in event
        ]
        assert fallbacks == [False, False, False, True, True, False]
    page.locator(".about summary").click()
    page.get_by_role("link", name="Model calls").click()
    expect(page.get_by_text("100 tokens in, 10 out").first).to_be_visible()
    expect(page.get_by_text("from the model").locator("visible=true").first).to_be_visible()


def test_a_turns_calls_are_concurrent(site, operator):
    barrier = threading.Barrier(5, timeout=20)

    def build_reply(request):
        barrier.wait()
        return build_valid_strips_reply(request)

    with MockProvider(build_reply) as provider:
        table = site.create_table([create_model(site, "parallel", provider)] * 5, account=operator, playSeconds=1)
        wait_until(lambda: site.call_api(f"episodes/{table['id']}/")["status"] == "done")
    assert [desk["notes"] for desk in site.call_api(f"episodes/{table['id']}/")["view"]["desks"]] == [
        "from the model"
    ] * 5
    assert len(provider.recorded_requests) == 5


def test_a_wrong_key_is_reported_once_and_the_model_is_disabled_until_an_admin_tries_it(site, operator, window):
    answers = iter([MockError(401), MockReply(calls=[("ready", {"greeting": "Hello."})])])
    with MockProvider(lambda request: next(answers)) as provider:
        model = create_model(site, "keyless", provider)
        site.join(site.create_table([model, "open", *BOTS], account=operator)).play_out()
        assert (len(provider.recorded_requests), site.log.read_text().count("wants a key")) == (1, 1)
        assert site.call_api("episodes/", {"seats": [model] * 5}, account=operator, status=409)["code"] == "model_fault"
        page = sign_in(window(), site, "operator")
        page.goto(f"{site.url}/admin/")
        page.locator(".messagelist").get_by_role("link", name="Fix it").click()
        page.get_by_role("button", name="Save and try").click()
        expect(page.get_by_text("to call a tool")).to_be_visible()
        expect(page.get_by_text("is not being called")).to_have_count(0)


def test_guests_never_spend_and_accounts_only_their_allowance(site, window):
    token = site.create_account("student")
    with MockProvider(build_valid_strips_reply) as provider:
        closed, allowed = create_model(site, "closed", provider), create_model(site, "allowed", provider, daily_calls=3)
        assert site.call_api("episodes/", {"seats": [allowed] * 5}, status=403)["code"] == "no_account"
        assert site.call_api("episodes/", {"seats": [closed] * 5}, account=token, status=400)["code"] == "unknown_seat"
        page = sign_in(window(), site, "student")
        page.goto(f"{site.url}/account/")
        page.get_by_role("link", name="Write a policy").click()
        page.get_by_label("Name").fill("bold")
        page.get_by_label("Strategy").fill("Always publish.\n" * 250)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("The policy bold is saved")).to_be_visible()
        site.join(site.create_table(["policy:bold", "open", *BOTS], account=token)).play_out()
        assert [request.system.count("Always publish.") for request in provider.recorded_requests] == [250] * 3
        assert (
            "3 calls a day" in site.call_api("episodes/", {"seats": [allowed] * 5}, account=token, status=429)["detail"]
        )

        seats = "student/bold,model:closed,hoarder,hoarder,hoarder"
        report = site.run_management_command(
            "simulate", "--preset", "quick", "--seats", seats, "--episodes", "2", "--json"
        )
        assert [(seat["spend"], seat["fallbacks"]) for seat in json.loads(report.stdout)["seats"][:2]] == [(8, 0)] * 2


def test_a_model_plays_cards_in_a_team_and_hears_its_teammate(site, operator):
    steps = cycle(["I wonder.", MockReply(calls=[("send_message", {"message": "hello"}), ("play", {"card": "zz"})])])

    def build_reply(request):
        if messages := [json.loads(line.partition("says: ")[2]) for line in request.input_texts if "says: " in line]:
            card = request.input_texts[0].partition("hand: ")[2].split()[0]
            return MockReply(calls=[("play", {"card": card, "rule": messages[0]})])
        return MockReply(**vars(step) | {"delay": 0.3}) if isinstance(step := next(steps), MockReply) else step

    with MockProvider(build_reply) as provider:
        table = site.create_table(
            [create_model(site, "teammate", provider, "anthropic"), "open"],
            game="cards",
            account=operator,
            gallery="open",
        )
        agent = site.join(table)
        assert agent.call("observation/?after=1&messages=0")["messages"][0]["text"] == "hello"
        agent.call("messages/", {"message": site.call_api(f"episodes/{table['id']}/")["view"]["rule"]["code"]})
        results = wait_until(lambda: agent.observe()["results"])
    assert (results["reason"], results["seats"][0]["turnsUsed"], results["seats"][0]["invalidActions"] >= 2) == (
        "solved",
        1,
        True,
    )
