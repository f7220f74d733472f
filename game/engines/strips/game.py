"""Strips' game definition, through which the site uses it."""

import msgspec

from game.common.formatting import format_money
from game.engines.core.contract import GameRecords, GameRules, PlayerSupport, SimultaneousGame
from game.engines.strips.bots.academics import Postdoc, Professor, Student
from game.engines.strips.bots.baselines import Freerider, Hoarder, Openbook
from game.engines.strips.bots.stand_in import DRAFT_FIELDS, build_fallback_move
from game.engines.strips.bots.strategist import Strategist
from game.engines.strips.config import PRESETS, SEAT_COUNT, Config
from game.engines.strips.draws import draw_setup, list_encountered_rules
from game.engines.strips.engine import Engine
from game.engines.strips.events import Event
from game.engines.strips.levels import LEVELS
from game.engines.strips.moves import REPLY_FIELDS, Move, to_reply
from game.engines.strips.prompts import build_prompt
from game.engines.strips.records import replay
from game.engines.strips.records.outcomes import compute_seat_outcomes
from game.engines.strips.records.results import Results
from game.engines.strips.records.rows import StripsMoveRow, build_move_rows
from game.engines.strips.screens import PAGES
from game.engines.strips.state import Setup


def get_bot_line_up(config: Config) -> tuple[str, ...]:
    """The baseline bots never claim, so a game with claims is played against the bots that do."""
    if config.claim_prize:
        return ("student", "postdoc", "professor", "strategist")
    return ("openbook", "hoarder", "freerider", "strategist")


def get_newcomer_line_up(config: Config) -> tuple[str, ...]:
    return ("student", "postdoc", "student", "postdoc")


STRIPS = SimultaneousGame(
    key="strips",
    title="Strips",
    rules=GameRules(
        seats=range(SEAT_COUNT, SEAT_COUNT + 1),
        get_play_seconds=lambda seats: 3600,
        config_type=Config,
        presets=PRESETS,
        setup_type=Setup,
        draw_setup=lambda setup_params: draw_setup(setup_params.config, setup_params.seed, setup_params.excluded_rules),
        levels=LEVELS,
        list_used_secrets=list_encountered_rules,
        match=Engine,
        rated=True,
    ),
    players=PlayerSupport(
        move_type=Move,
        reply_fields=REPLY_FIELDS,
        bots={
            "openbook": Openbook,
            "hoarder": Hoarder,
            "freerider": Freerider,
            "strategist": Strategist,
            "student": Student,
            "postdoc": Postdoc,
            "professor": Professor,
        },
        get_lineup=get_bot_line_up,
        get_newcomer_lineup=get_newcomer_line_up,
        build_prompt=build_prompt,
        to_reply=to_reply,
    ),
    records=GameRecords(
        read_events=msgspec.json.Decoder(list[Event]).decode,
        results_type=Results,
        result_columns={"rounds": "roundsPlayed", "closestName": None, "maxRounds": None},
        placings=compute_seat_outcomes,
        format_score=format_money,
        replay_types=replay.REPLAY_TYPES,
        build_replay=replay.build_replay,
        read_replay=replay.parse_recording,
        verify=replay.verify_replay,
        move_row_type=StripsMoveRow,
        build_move_rows=build_move_rows,
    ),
    pages=PAGES,
    stand_in="openbook",
    to_fallback_move=build_fallback_move,
    draft_fields=DRAFT_FIELDS,
)
