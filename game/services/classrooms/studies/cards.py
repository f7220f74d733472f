"""What a class measures in Cards."""

from collections.abc import Sequence

from game.engines.cards.engine import Engine
from game.engines.cards.game import CARDS
from game.engines.cards.records.rows import build_move_rows
from game.engines.core.outcomes import Outcome
from game.engines.core.tidy_data import ExportRow
from game.services.classrooms.studies.base import Study, StudyCurve, StudyMeasure, compute_share, format_number

CODEBOOK = {
    "episodes": {
        "teamSolved": "Whether any seat solved the rule.",
        "teamSize": "The number of seats.",
        "teamCappedSeconds": "Seconds to a solution, or the whole play clock if there was none.",
        "ruleId": "The rule's id in its bank.",
        "family": "The rule's family in its bank.",
        "rule": "The rule in words, or as code.",
        "reason": "Why the game ended.",
        "batteryVersion": "The version of the plays on which hypotheses were checked.",
        "judgeVersion": "The version of the judge. Empty means the first.",
    },
    "seats": {
        "score": "The same as reward.",
        "reward": "In a team, 1 if the team won and otherwise 0. Alone, individualReward.",
        "individualReward": "From 1 for solving the rule at the first play down to 0 for not solving it.",
        "solved": "Whether this seat solved the rule.",
        "turnsUsed": "Cards played.",
        "invalidActions": "Replies that the rules refused.",
        "earlyAbandonment": "The seat ended unsolved with plays left, as when a teammate solved the rule.",
        "stopCondition": "Why the seat stopped.",
        "unrunnableHypotheses": "Hypotheses that could not be run.",
        "ownWin": "1 if the participant's table solved the rule, and otherwise 0, as when its time ran out.",
        "ownPlays": "turnsUsed, if the seat is counted.",
        "ownAcceptRate": "The share of the participant's cards that the rule accepted.",
    },
    "moves": {
        "card": "The card played.",
        "accepted": "Whether the rule accepted it.",
        "hypothesis": "The hypothesis sent with it, as code.",
        "solved": "Whether that was the rule.",
        "seconds": "The play clock when it was judged.",
    },
}


def measure_seat(match: Engine, seat: ExportRow, moves: Sequence[ExportRow]) -> ExportRow:
    return {
        "ownWin": int(match.public.reason == "solved"),
        "ownPlays": seat["turnsUsed"] if seat["counted"] else None,
        "ownAcceptRate": compute_share([move["accepted"] for move in moves]),
    }


def compute_decision_times(match: Engine) -> dict[tuple[int, int], float]:
    times: dict[tuple[int, int], float] = {}
    last_played: dict[int, float] = {}
    for play in build_move_rows(match):
        times[play.seat, play.turn] = round(play.seconds - last_played.get(play.seat, 0.0), 3)
        last_played[play.seat] = play.seconds
    return times


STUDY = Study(
    game=CARDS,
    default_treatments=("novice", "easy"),
    default_table_size=4,
    default_bot="",
    rehearsal_bots=("ceiling",),
    forecast_bot="ceiling",
    forecast_games=3,
    estimate_seat_seconds=lambda config: 0.025,
    get_play_limit=lambda config: config.max_turns,
    # Only a table that has not solved its rule can be cut short, so leaving those out would overstate solving.
    excluded_outcomes=(Outcome.FORFEIT,),
    measures=(
        StudyMeasure.from_share("ownWin", "Solving", "Tables that solved the rule"),
        StudyMeasure(
            column="ownPlays",
            title="Plays",
            unit="Cards that a student played",
            format_value=format_number,
            difference_unit=" cards",
            minimum=0,
            get_maximum=lambda config: config.max_turns,
        ),
        StudyMeasure.from_share("ownAcceptRate", "Acceptance", "Cards accepted"),
    ),
    curve=StudyCurve(
        title="Acceptance, play by play",
        step="Play",
        unit="Cards accepted",
        get_point=lambda move, constants: (move["turn"], move["accepted"]),
    ),
    measure_seat=measure_seat,
    get_decision_times=compute_decision_times,
    codebook=CODEBOOK,
)
