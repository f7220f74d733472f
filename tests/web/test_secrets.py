"""Two live episodes that differ only in data hidden from a viewer must give that viewer byte-identical output.

Each variant of a scenario is played through the whole ASGI application, with every page fetched after every step and
every socket open throughout. The code, the aliases, the clock and the CSRF token are held fixed.
"""

import asyncio
from dataclasses import dataclass, field, replace

import httpx
import msgspec
import pytest
from channels.testing import WebsocketCommunicator
from django.middleware import csrf

from eleusis_site.asgi import application
from game.common.structs import to_json
from game.engines.cards.bank.rules import Rule
from game.engines.cards.deal import Deal
from game.engines.puzzle.facts import Fact
from game.engines.strips.config import PRESETS
from game.engines.strips.engine import Engine
from game.engines.strips.strip import FAIL, PASS
from game.models import Episode, Seat, User
from game.realtime import hub
from game.services.tables.refereeing import submissions
from game.services.tables.request_identity import RequestIdentity, hash_token
from game.services.tables.seating import joining, occupants
from game.services.tables.storage import store
from tests.factories import ADA, BEN, CAT, create_client, create_guest, create_table, run_referee

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("clock")]

CODE = "sametable"
ALIASES = ["Axle", "Bobbin", "Cam", "Dynamo", "Ferrule"]
EVE, AGENT = create_guest("eve"), RequestIdentity(token=hash_token("agent-token"))
PAGES = [
    "/", "/t/{}/", "/t/{}/watch/", "/t/{}/watch/?key=guess", "/t/{}/aid/", "/t/{}/aid/?seat=1&turn=1", "/t/{}/calls/",
    "/t/{}/along/?claim=STARTS+R",
    "/t/{}/aid/?ask=preview&rule=card.is_face", "/t/{}/replay/", "/t/{}/replay.json", "/t/{}/review/", "/u/boss/",
    "/api/v1/episodes/", "/api/v1/episodes/{}/", "/api/v1/episodes/{}/observation/", "/api/v1/episodes/{}/replay/",
    "/admin/game/episode/", "/admin/game/episode/999/change/", "/admin/game/episode/live/",
]  # fmt: skip
SOCKETS = ["/ws/pages/t/{}/", "/ws/pages/t/{}/?watch=1", "/ws/episodes/{}/global/", "/ws/episodes/{}/player/"]


def pin_table(code, seed, **setup):
    """Give a waiting table fixed primary keys and `CODE`, and one variant's `seed` and `setup` fields."""
    fixed_setup = msgspec.structs.replace(store.load_table(code).setup, seed=seed, **setup)
    seats = list(Seat.objects.filter(episode__code=code))
    episode = Episode.objects.get(code=code)
    Episode.objects.filter(code=code).delete()
    episode.pk, episode.code, episode.seed, episode.setup = 999, CODE, str(seed), to_json(fixed_setup)
    episode.save()
    for seat in seats:
        seat.pk, seat.episode = 9000 + seat.number, episode
        seat.user = User.objects.get(username="boss") if seat.name == "ada" else None
        seat.save()
    store.table_cache.clear()
    joining.join_table(CODE, RequestIdentity(), occupants.build_agent_seat(RequestIdentity(), "robot", "agent-token"))


def submit_moves(*moves):
    for identity, reply in moves:
        table = store.load_table(CODE)
        seat = next(s for s in table.seats if (s.browser, s.token) == (identity.browser, identity.token))
        submissions.submit_reply(
            CODE, replace(identity, user_id=seat.user_id), table.match.get_seat_turn(seat.number), reply
        )
    run_referee(CODE)


def play_strips_scenario(is_variant, monkeypatch):
    """STARTS R or ENDS R. Each strip visible to the public, Ada or the agent starts with R iff it ends with R."""

    def choose_by_variant(baseline, variant):
        return variant if is_variant else baseline

    tests = [["RBGR", "RGGR", "RYBR", "BBGY", "GRRB", "YYRG"], ["RBBB", "RGGG", "RYYY", "BBBR", "GGGR", "YYYR"]]
    monkeypatch.setattr(Engine, "draw_test", lambda engine: (tests[len(engine.public.tests)], False))
    first, second = opponents = choose_by_variant([BEN, CAT], [CAT, BEN])
    pin_table(
        create_table(ADA, *opponents, EVE, "open", host=create_guest("host")),
        choose_by_variant(1, 2),
        rule_id=choose_by_variant(44, 48),
        aliases=ALIASES,
    )

    def pair_with_players(*replies):
        return zip([first, second, ADA, AGENT, EVE], replies, strict=True)

    def build_private_move(strip, **extra_fields):
        return {"experiment": strip, "notes": choose_by_variant("one secret", "another"), **extra_fields}

    correct_answers = ["PASS"] * 3 + ["FAIL"] * 3
    answers_with_one_error = choose_by_variant(["PASS", "FAIL", *correct_answers[2:]], [*correct_answers[:5], "PASS"])
    turns = [
        pair_with_players(
            build_private_move("RBBR"),
            build_private_move(choose_by_variant("RGBB", "YYYY")),
            {"experiment": "RRRR"},
            {"experiment": "GGGG"},
            {},
        ),
        pair_with_players(
            build_private_move(choose_by_variant("BRRR", "RBYG"), publish=True),
            build_private_move(""),
            {"publish": True},
            {},
            {"hypothesis": "hm"},
        ),
        pair_with_players(
            {"answers": correct_answers},
            {"answers": answers_with_one_error},
            {"answers": correct_answers},
            {"answers": correct_answers},
            {"answers": correct_answers},
        ),
        pair_with_players(build_private_move(choose_by_variant("RYGB", "GBYR")), {}, {"experiment": "BGGB"}, {}, {}),
        pair_with_players({}, build_private_move(choose_by_variant("RYGG", "GBYY")), {}, {}, {}),
        [(first, {"answers": choose_by_variant(correct_answers, correct_answers[::-1]), "publish": is_variant})],
    ]
    for moves in map(list, turns):
        yield submit_moves(*moves[:3])
        yield submit_moves(*moves[3:])


def play_race_scenario(is_variant, monkeypatch):
    """STARTS R or ENDS R, with different machines to come and different claims. It stops before the first reveal."""
    monkeypatch.setattr(Engine, "draw_opening_strips", lambda engine, machine: ["RGGR"])
    monkeypatch.setattr(Engine, "draw_test", lambda engine: (["RBBR", "RYYR", "GBBG", "YRRY"], False))
    rules = {"rule_id": 48, "later_rule_ids": (52, 53)} if is_variant else {"rule_id": 44, "later_rule_ids": (0, 1)}
    pin_table(
        create_table(ADA, BEN, CAT, EVE, "open", preset="race", host=create_guest("host")),
        1 + is_variant,
        aliases=ALIASES,
        **rules,
    )
    remaining_moves = [(CAT, {}), (EVE, {}), (AGENT, {})]
    yield submit_moves((BEN, {"claim": "NO-REPEAT" if is_variant else "STARTS R"}), (ADA, {"claim": "STARTS R"}))
    yield submit_moves(*remaining_moves)
    submit_moves((BEN, {}), (ADA, {"experiment": "RRRR"}), *remaining_moves)
    yield submit_moves((BEN, {}), (ADA, {"publish": True}), *remaining_moves)
    yield submit_moves((CAT, {"answers": ["PASS"] * 4, "claim": "ENDS R" if is_variant else "HAS-REPEAT"}))


def play_sealed_scenario(is_variant, monkeypatch):
    """STARTS R then STARTS B, or ENDS R then ENDS B, played to the end while a table with those rules still waits."""
    tests = iter([["RBBR", "RYYR", "GBBG", "YRRY"], ["BRRB", "BGGB", "YRRY", "GYYG"]])
    monkeypatch.setattr(Engine, "draw_opening_strips", lambda engine, machine: ["RGGR" if machine == 1 else "BYYB"])
    monkeypatch.setattr(Engine, "draw_test", lambda engine: (next(tests), False))
    rules = {"rule_id": 48, "later_rule_ids": (49,)} if is_variant else {"rule_id": 44, "later_rule_ids": (45,)}
    config = msgspec.structs.replace(PRESETS["race"].config, machines=2, rounds=2)
    if not is_variant:
        create_table("open", host=None, secret_group="shared")
    code = create_table(ADA, BEN, CAT, EVE, "open", config=config, host=create_guest("host"), secret_group="shared")
    pin_table(code, 1 + is_variant, aliases=ALIASES, **rules)
    players = [ADA, BEN, CAT, EVE, AGENT]
    for colour in "RB":
        correct_claim, wrong_claim = (
            (f"ENDS {colour}", "HAS-REPEAT") if is_variant else (f"STARTS {colour}", "NO-REPEAT")
        )
        submit_moves((BEN, {"claim": correct_claim}), (CAT, {"claim": wrong_claim}), (ADA, {}), (EVE, {}), (AGENT, {}))
        yield submit_moves(*((player, {}) for player in players))
        yield submit_moves(*((player, {"answers": ["PASS", "PASS", "FAIL", "FAIL"]}) for player in players))
    assert store.load_table(CODE).done


def play_cards_scenario(is_variant, monkeypatch):
    """Red, or hearts. Ada and the agent play only hearts and spades, and the piles differ only after their draws."""
    rule = Rule(
        *(("b", 'card.suit == "hearts"', "x", "Hearts") if is_variant else ("a", 'card.color == "red"', "y", "Red"))
    )
    deal = Deal(
        "AH", ("2H", "3S", "4D", "5C", "6H"), ("7H", "8S", *(["9C", "KD"] if is_variant else ["QS", "JD"]) * 50)
    )
    code = create_table(ADA, BEN, EVE, "open", game="cards", host=create_guest("host"))
    pin_table(code, 1 + is_variant, rule=rule, deal=deal, aliases=["Axle", "Bobbin", "Cam", "Dynamo"])
    yield submit_moves((ADA, {"card": "2H", "rule": "card.rank < 5"}), (AGENT, {"card": "3S", "rule": "card.nope"}))
    for card in ("5C", "4D", "2H") if is_variant else ("4D", "6H", "3S"):
        yield submit_moves((BEN, {"card": card, "rule": f"card.rank == {3 + is_variant}"}))
    yield submissions.submit_message(CODE, BEN, "hello")
    yield submit_moves((ADA, {"card": "3S", "rule": "card.rank > 99 or mainline[5]"}))


def play_puzzle_scenario(is_variant, monkeypatch, player=AGENT):
    """STARTS R or ENDS R. Every strip that the player sees starts with R exactly if it ends with R."""
    monkeypatch.setattr(
        "game.engines.puzzle.engine.find_counterexample", lambda setup, build_private_move, guess: "GRRG"
    )
    examples = (Fact("RGGR", PASS), Fact("BYYB", FAIL))
    code = create_table("open", game="puzzle", host=create_guest("host"))
    pin_table(
        code,
        str(1 + is_variant),
        rule="ENDS R" if is_variant else "STARTS R",
        examples=examples,
        par=4,
        aliases=["Axle"],
    )
    seated_admin = User.objects.get(username="boss")
    kind = Seat.Kind.AGENT if player.token else Seat.Kind.PERSON
    Seat.objects.filter(episode__code=CODE).update(
        kind=kind, token=player.token, browser=player.browser, user=seated_admin
    )
    Episode.objects.filter(code=CODE).update(hints_allowed=True)
    store.table_cache.clear()
    submissions.request_hint(CODE, replace(player, user_id=seated_admin.pk), 1)
    for reply in ({"experiment": "RBBR"}, {"guess": "CONTAINS R"}, {"experiment": "YBGY"}, {"experiment": "RRRR"}):
        yield submit_moves((player, reply))


def play_human_puzzle_scenario(is_variant, monkeypatch):
    return play_puzzle_scenario(is_variant, monkeypatch, ADA)


def build_seat_prompt():
    table = store.load_table(CODE)
    view, narrator = table.match.get_seat_view(0, sealed=table.sealed), getattr(table.game, "narrator", None)
    return table.game.players.build_prompt(view, "a strategy"), narrator and (
        narrator.describe_result(view),
        narrator.format_inbox(view, 0),
    )


@dataclass
class RecordingViewer:
    headers: dict
    outputs: list = field(default_factory=list)


async def record_outputs(scenario, viewers):
    await asyncio.to_thread(next, scenario)
    sockets = []
    for viewer in viewers:
        headers = [(b"host", b"testserver"), *((k.lower().encode(), v.encode()) for k, v in viewer.headers.items())]
        for path in SOCKETS:
            socket = WebsocketCommunicator(application, path.format(CODE), headers)
            await socket.connect()
            viewer.outputs.append((path, await socket.receive_from(10)))
            sockets.append((viewer, path, socket))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(application), base_url="http://testserver") as client:
        while True:
            hub.rooms[CODE].refresh()
            while hub.rooms[CODE].is_refreshing:
                await asyncio.sleep(0.005)
            for viewer, path, socket in sockets:
                while not socket.output_queue.empty():
                    viewer.outputs.append((path, socket.output_queue.get_nowait()))
            for viewer in viewers:
                viewer.outputs.append(("a model's prompt", await asyncio.to_thread(build_seat_prompt)))
                for path in PAGES:
                    response = await client.get(path.format(CODE), headers=viewer.headers)
                    assert response.status_code < 500
                    viewer.outputs.append((path, response.status_code, response.text))
            if await asyncio.to_thread(next, scenario, "over") == "over":
                break
    for _, _, socket in sockets:
        await socket.disconnect()


@pytest.mark.parametrize(
    "scenario",
    [
        play_strips_scenario,
        play_race_scenario,
        play_sealed_scenario,
        play_cards_scenario,
        play_puzzle_scenario,
        play_human_puzzle_scenario,
    ],
)
def test_no_page_fragment_or_frame_depends_on_a_secret(scenario, monkeypatch):
    monkeypatch.setattr(csrf, "_get_new_csrf_string", lambda: "x" * 32)
    seated_admin, staff = (User.objects.create_superuser(name) for name in ("boss", "staff"))

    def build_cookie_header(*client_arguments):
        return {
            "Cookie": "; ".join(
                f"{name}={morsel.value}" for name, morsel in create_client(*client_arguments).cookies.items()
            )
        }

    headers = {
        "the public": build_cookie_header("stranger"),
        "a seated admin's browser, signed out": build_cookie_header("ada"),
        "a seated admin": build_cookie_header("ada", seated_admin),
        "a seated admin's other browser": build_cookie_header("laptop", seated_admin),
        "a guest's seat": build_cookie_header("eve"),
        "an agent": {"Authorization": "Bearer agent-token"} | build_cookie_header("robot"),
        "staff with no seat": build_cookie_header("staff", staff),
    }
    create_table(host=None, kind="house")  # The front page shows the same house game in both variants.
    variant_viewers = []
    for is_variant in (False, True):
        Episode.objects.filter(code=CODE).delete()
        viewers = {name: RecordingViewer(viewer_headers) for name, viewer_headers in headers.items()}
        asyncio.run(record_outputs(scenario(is_variant, monkeypatch), list(viewers.values())))
        variant_viewers.append(viewers)
    for name in headers:
        baseline, variant = (viewers[name].outputs for viewers in variant_viewers)
        assert len(baseline) > 4 * len(PAGES)
        if name == "staff with no seat":
            assert baseline != variant, "The gallery must differ between variants, or the test is vacuous."
        else:
            for baseline_output, variant_output in zip(baseline, variant, strict=True):
                assert str(baseline_output).split("<") == str(variant_output).split("<"), (
                    f"{name}, at {baseline_output[0]}"
                )
