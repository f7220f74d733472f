"""The Cards implementation of the game contract."""

import msgspec

from game.engines.cards import prompts, screens
from game.engines.cards.bank.rules import Bank, Rule
from game.engines.cards.bot import CeilingBot
from game.engines.cards.deal import Setup
from game.engines.cards.events import Event
from game.engines.cards.levels import BUILT_IN_BANK_NAME, PRACTICE_LEVELS, Difficulty
from game.engines.cards.moves import REPLY_FIELDS, Move
from game.engines.cards.records import replay
from game.engines.cards.records.outcomes import compute_seat_outcomes
from game.engines.cards.records.results import Results
from game.engines.cards.records.rows import CardsMoveRow, build_move_rows
from game.engines.cards.table import TableConfig, TableEngine, draw_setup
from game.engines.core.contract import (
    GameRecords,
    GameRules,
    PlayerSupport,
    Recording,
    SelfPacedGame,
    ShippedPreset,
    UploadSupport,
)

PRESETS = {
    "novice": ShippedPreset("One condition, and the best first game.", TableConfig(difficulty=Difficulty.NOVICE)),
    "easy": ShippedPreset("Up to two conditions, on the card and the last.", TableConfig(difficulty=Difficulty.EASY)),
    "medium": ShippedPreset("Conditions, repeating patterns and blocks.", TableConfig(difficulty=Difficulty.MEDIUM)),
    "hard": ShippedPreset("Longer memories, and two rules at once.", TableConfig(difficulty=Difficulty.HARD)),
}


def decode_bank(stored_json: str) -> Bank:
    return Bank(msgspec.json.decode(stored_json, type=list[Rule]))


def parse_recording(document: object) -> Recording:
    replay_file = msgspec.convert(document, replay.Replay)
    return Recording(setup=replay_file.setup, events=replay_file.events, names=replay_file.policy_names)


CARDS = SelfPacedGame(
    key="cards",
    title="Cards",
    rules=GameRules(
        seats=range(1, 9),
        get_play_seconds=lambda seats: 86_400 if seats == 1 else 1200,
        config_type=TableConfig,
        presets=PRESETS,
        setup_type=Setup,
        draw_setup=draw_setup,
        levels=PRACTICE_LEVELS,
        list_used_secrets=lambda setup, turn: [setup.rule.rule_id],
        match=TableEngine,
        uploads=UploadSupport(
            constant_name="bank",
            built_in_name=BUILT_IN_BANK_NAME,
            decode=decode_bank,
            implied_constants={"difficulty": "any"},
        ),
    ),
    players=PlayerSupport(
        move_type=Move,
        reply_fields=REPLY_FIELDS,
        bots={"ceiling": CeilingBot},
        get_lineup=lambda config: (),
        get_newcomer_lineup=lambda config: (),
        build_prompt=prompts.build_prompt,
    ),
    records=GameRecords(
        read_events=msgspec.json.Decoder(list[Event]).decode,
        results_type=Results,
        placings=compute_seat_outcomes,
        format_score="{:.2f}".format,
        replay_types={"eleusis.cards.replay.v1": replay.Replay},
        build_replay=replay.build_replay,
        read_replay=parse_recording,
        verify=replay.verify_replay,
        move_row_type=CardsMoveRow,
        build_move_rows=build_move_rows,
    ),
    pages=screens.PAGES,
    narrator=prompts.NARRATOR,
)
