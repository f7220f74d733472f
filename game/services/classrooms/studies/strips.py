"""What a class measures in Strips."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from game.common.formatting import format_money
from game.engines.core.outcomes import Outcome
from game.engines.core.tidy_data import ExportRow
from game.engines.strips import events as e
from game.engines.strips.config import SEAT_COUNT, Config, Phase
from game.engines.strips.engine import Engine
from game.engines.strips.game import STRIPS
from game.engines.strips.records.metrics import count_turns_to_identify_rule
from game.engines.strips.views import SettledTest
from game.research.simulation import lab
from game.services.classrooms.studies.base import Study, StudyCurve, StudyMeasure, compute_share, format_number
from game.services.classrooms.studies.strips_codebook import CODEBOOK

FORECAST_BUDGET_SECONDS = 10


class SinglePointForecast(lab.EconomyForecast):
    """The lab's forecast at the constants alone, with none of them varied."""

    @property
    def values(self) -> list[float]:
        return [self.configured_value]

    @property
    def is_complete(self) -> bool:
        """Stop after `FORECAST_BUDGET_SECONDS` of estimated CPU time, so that long games get fewer episodes."""
        return (
            super().is_complete
            or self.episodes * SEAT_COUNT * estimate_seat_seconds(self.config) >= FORECAST_BUDGET_SECONDS
        )


def estimate_seat_seconds(config: Config) -> float:
    """Time is proportional to rows: one for each turn, and one answer and about two citations for each test strip."""
    schedule = config.build_schedule()
    return 50e-6 * (len(schedule) + 3 * config.test_strips * schedule.count(Phase.TEST))


def describe_forecast(config: Config) -> list[str]:
    forecast: lab.EconomyForecast = SinglePointForecast(config, "citePot")
    while not forecast.is_complete:
        forecast = lab.extend_forecast(forecast)
    return [forecast.describe_rewards(), forecast.describe_discovery()]


def measure_seat(match: Engine, seat: ExportRow, moves: Sequence[ExportRow]) -> ExportRow:
    config = match.config
    accuracies = [move["correct"] / config.test_strips for move in moves if move["phase"] == Phase.TEST]
    turn_counts = [
        config.machine_turns if turns is None else turns for turns in count_turns_to_identify_rule(match, seat["seat"])
    ]
    return {
        "ownPublishRate": compute_share([move["mode"] != e.Mode.HOARD for move in moves if move["mode"]]),
        "ownExperimentRate": compute_share(
            [bool(move["experiment"]) for move in moves if move["phase"] == Phase.RESEARCH]
        ),
        "ownAccuracy": fmean(accuracies) if accuracies else None,
        "ownScore": seat["score"] if seat["counted"] else None,
        "turnsToKnow": fmean(turn_counts) if seat["counted"] else None,
    }


def get_publishing_point(move: ExportRow, constants: ExportRow) -> tuple[int, bool] | None:
    """Return the round of the disclosed result, counted across machines, and whether it was published."""
    if not move["mode"]:
        return None
    result_round = move["round"] - (move["phase"] == Phase.RESEARCH)
    return (move["machine"] - 1) * constants["rounds"] + result_round, move["mode"] != e.Mode.HOARD


def build_test_rows(match: Engine) -> list[ExportRow]:
    rows = []
    for test_keys, test in _iter_settled_tests(match):
        for seat, desk in enumerate(match.desks):
            sheet = desk.past[test_keys["machine"] - 1].sheets[test.number - 1]
            for strip, truth, answer in zip(test.strips, test.truth, sheet.answers, strict=True):
                answer_columns = {"strip": strip, "truth": truth, "answer": answer, "right": answer == truth}
                rows.append({**test_keys, "seat": seat, "reused": test.reused, **answer_columns})
    return rows


def build_citation_rows(match: Engine) -> list[ExportRow]:
    settlements = [event for event in match.events if isinstance(event, e.Settle)]
    return [
        test_keys | {"seat": citation.author, "bySeat": citation.by, "strip": citation.strip, "amount": citation.amount}
        for (test_keys, _), settlement in zip(_iter_settled_tests(match), settlements, strict=True)
        for citation in settlement.citations
    ]


def _iter_settled_tests(match: Engine) -> Iterator[tuple[ExportRow, SettledTest]]:
    for machine in match.finished:
        for test in machine.tests:
            yield {"turn": test.turn, "machine": machine.number, "test": test.number}, test


STUDY = Study(
    game=STRIPS,
    default_treatments=("open-science", "closed-shop"),
    default_table_size=SEAT_COUNT,
    default_bot="postdoc",
    rehearsal_bots=("strategist", "postdoc", "strategist", "professor", "student"),
    forecast_bot="strategist",
    forecast_games=20,
    estimate_seat_seconds=estimate_seat_seconds,
    describe_forecast=describe_forecast,
    count_turns=lambda config: len(config.build_schedule()),
    excluded_outcomes=(Outcome.FORFEIT, Outcome.CUT_SHORT),
    measures=(
        StudyMeasure.from_share("ownPublishRate", "Publishing", "Results published"),
        StudyMeasure.from_share("ownExperimentRate", "Experiments", "Rounds with an experiment"),
        StudyMeasure.from_share("ownAccuracy", "Accuracy", "Right answers in tests"),
        StudyMeasure(
            column="ownScore", title="Earnings", unit="A student's score in a game", format_value=format_money
        ),
        StudyMeasure(
            column="turnsToKnow",
            title="How soon the rule was known",
            unit="Turns until one rule fitted (all, if never)",
            format_value=format_number,
            difference_unit=" turns",
            minimum=0,
            get_maximum=lambda config: config.machine_turns,
        ),
    ),
    curve=StudyCurve(
        title="Publishing, round by round", step="Round", unit="Results published", get_point=get_publishing_point
    ),
    measure_seat=measure_seat,
    extra_tables={"tests": build_test_rows, "citations": build_citation_rows},
    codebook=CODEBOOK,
)
