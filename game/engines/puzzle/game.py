"""The puzzle's game definition, through which the site uses it."""

from game.engines.core.contract import GameRecords, GameRules, PlayerSupport, SelfPacedGame
from game.engines.puzzle import prompts, replay, screens
from game.engines.puzzle.bot import ParBot
from game.engines.puzzle.config import PRESETS, Config
from game.engines.puzzle.draws import Setup, draw_setup
from game.engines.puzzle.engine import Engine
from game.engines.puzzle.events import parse_events
from game.engines.puzzle.moves import REPLY_FIELDS, Move
from game.engines.puzzle.results import PuzzleMoveRow, Results, compute_seat_outcomes

PUZZLE = SelfPacedGame(
    key="puzzle",
    title="Puzzle",
    rules=GameRules(
        seats=range(1, 2),
        get_play_seconds=lambda seats: 86_400,
        config_type=Config,
        presets=PRESETS,
        setup_type=Setup,
        draw_setup=draw_setup,
        match=Engine,
    ),
    players=PlayerSupport(
        move_type=Move,
        reply_fields=REPLY_FIELDS,
        bots={"par": ParBot},
        get_lineup=lambda config: (),
        get_newcomer_lineup=lambda config: (),
        build_prompt=prompts.build_prompt,
    ),
    records=GameRecords(
        read_events=parse_events,
        results_type=Results,
        placings=lambda engine, departed_seats: compute_seat_outcomes(engine.get_public_view(), departed_seats),
        format_score="{:.2f}".format,
        replay_types={replay.PROTOCOL: replay.Replay},
        build_replay=replay.build_replay,
        read_replay=replay.parse_recording,
        verify=replay.verify_replay,
        move_row_type=PuzzleMoveRow,
        build_move_rows=Engine.build_move_rows,
    ),
    pages=screens.PAGES,
    narrator=prompts.NARRATOR,
)
