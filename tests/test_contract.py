"""The contract that every game must satisfy. These tests run for each game in the registry."""

import json
from pathlib import Path

import msgspec
import pytest
from django.conf import settings
from django.template.loader import get_template

from game.common.structs import to_json
from game.engines.core import tidy_data
from game.engines.core.constants import apply_config_changes, get_constant_specs
from game.engines.core.contract import BadReplay, SelfPacedGame, SetupParams, SimultaneousGame
from game.engines.core.outcomes import Outcome
from game.engines.core.replies import IllegalMoveError
from game.engines.core.screen import SeatPresence, TableContext
from game.engines.core.steppers import create_stepper
from game.engines.registry import GAMES

SEED = 7
ALL_PRESETS = [(game, name) for game in GAMES.values() for name in game.rules.presets]


class RecordedBotEpisode:
    """An episode between a game's built-in bots. `recorded_moves` holds each view, its JSON and the bot's move."""

    def __init__(self, game, preset):
        self.game, self.recorded_moves = game, []
        self.config = game.rules.presets[preset].config
        self.seats = range(game.rules.seats[0])
        self.setup = game.rules.draw_setup(SetupParams(self.config, SEED, len(self.seats)))
        bots = list(game.players.bots)
        self.names = [bots[-1 - seat % len(bots)] for seat in self.seats]
        stepper = create_stepper(game, self.setup)
        stepper.play_to_end([self] * len(self.seats))
        self.match = stepper.match

    def choose_move(self, view):
        move = self.game.create_bot(self.names[view.seat], SEED, view.seat).choose_move(view)
        self.recorded_moves.append((view, to_json(view), move))
        return move


@pytest.fixture(scope="module", params=ALL_PRESETS, ids=lambda param: f"{param[0].key}-{param[1]}")
def bot_episode(request):
    return RecordedBotEpisode(*request.param)


@pytest.fixture(params=GAMES.values(), ids=GAMES)
def game(request):
    return request.param


def test_a_game_has_one_turn_structure_and_its_own_pages(game):
    assert isinstance(game, SimultaneousGame) != isinstance(game, SelfPacedGame)
    for name in ("rules", "terms"):
        assert get_template(f"{game.key}/{name}.html")
    for name in ("game.css", "table.css", "table.js"):
        assert Path(settings.ASSETS, "static", game.key, name).exists()


def test_every_constant_has_help_and_can_be_set_by_name(game):
    default_config = game.rules.config_type()
    constants_by_name = get_constant_specs(game.rules.config_type)
    assert list(constants_by_name) == list(default_config.__struct_encode_fields__)
    assert all(constant.help for constant in constants_by_name.values())
    assert apply_config_changes(default_config, msgspec.to_builtins(default_config)) == default_config


def test_a_malformed_reply_is_refused_with_a_hint(bot_episode):
    match = create_stepper(bot_episode.game, bot_episode.setup).match
    with pytest.raises(IllegalMoveError):
        match.parse_reply(0, dict.fromkeys(bot_episode.game.players.reply_fields, 1.5))


def test_the_seed_fixes_the_setup(bot_episode):
    assert (
        bot_episode.game.rules.draw_setup(SetupParams(bot_episode.config, SEED, len(bot_episode.seats)))
        == bot_episode.setup
    )


def test_a_view_is_not_mutated_after_the_engine_returns_it(bot_episode):
    assert all(to_json(view) == original_json for view, original_json, _ in bot_episode.recorded_moves)


def test_a_bot_that_remembers_earlier_turns_moves_as_a_new_one_does(bot_episode):
    bots = [bot_episode.game.create_bot(name, SEED, seat) for seat, name in enumerate(bot_episode.names)]
    assert all(bots[view.seat].choose_move(view) == move for view, _, move in bot_episode.recorded_moves)


def test_stored_events_replay_into_the_same_game(bot_episode):
    rules, records = bot_episode.game.rules, bot_episode.game.records
    replayed_match = rules.match(msgspec.json.decode(to_json(bot_episode.setup), type=rules.setup_type))
    for event in records.read_events(to_json(bot_episode.match.events)):
        replayed_match.apply(event)
    assert to_json(replayed_match.get_gallery_view()) == to_json(bot_episode.match.get_gallery_view())


def test_the_replay_verifies_and_one_with_an_event_missing_does_not(bot_episode):
    records = bot_episode.game.records
    document = json.loads(to_json(records.build_replay(bot_episode.match, bot_episode.names)))
    assert document["protocol"] in records.replay_types
    assert records.verify(document).scores == bot_episode.match.results(bot_episode.names).scores
    del document["events"][-2]
    with pytest.raises(BadReplay):
        records.verify(document)


def test_a_sealed_game_shows_nothing_of_its_rule_even_when_it_is_over(bot_episode):
    match = bot_episode.match
    rule = match.results(bot_episode.names).rule
    assert rule
    for sealed_output in (match.get_public_view(sealed=True), match.results(bot_episode.names, sealed=True)):
        assert to_json(rule) not in to_json(sealed_output)


def test_a_seat_whose_player_left_cannot_win(bot_episode):
    outcomes = bot_episode.game.records.placings(bot_episode.match, [0])
    assert (outcomes[0].finish, outcomes[0].place) == (Outcome.FORFEIT, None)
    assert [outcome.score for outcome in outcomes] == list(bot_episode.match.results(bot_episode.names).scores)


def test_exported_rows_fit_their_columns(bot_episode):
    game, match = bot_episode.game, bot_episode.match
    results = msgspec.to_builtins(match.results(match.aliases))
    players = [tidy_data.ExportedPlayer(name, "bot", Outcome.LOST, 1, 1, 0, "") for name in bot_episode.names]
    tables = {
        "episodes": [tidy_data.build_episode_row(game, {}, msgspec.to_builtins(bot_episode.config), results)],
        "seats": list(tidy_data.iter_seat_rows("e", game, results, players)),
        "moves": list(tidy_data.iter_move_rows("e", game, match, players)),
    }
    for table, rows in tables.items():
        assert rows
        assert all(row.keys() <= set(tidy_data.list_columns(table, [game])) for row in rows)


def test_each_view_has_its_declared_type_and_a_screen(bot_episode):
    game, match = bot_episode.game, create_stepper(bot_episode.game, bot_episode.setup).match
    table_context = TableContext(
        [SeatPresence(moved=False, away=False, player=None)] * len(bot_episode.seats), viewer_seat=0
    )
    views = (match.get_public_view(), match.get_seat_view(0), match.get_gallery_view())
    assert tuple(map(type, views)) == game.pages.view_types
    assert all(get_template(game.pages.build_screen(view, table_context).template) for view in views)
    assert game.players.build_prompt(views[1], "Be bold.").system.endswith("Be bold.")
