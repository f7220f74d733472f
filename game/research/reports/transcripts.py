"""An episode page's context: the board at each step, with the model's prompt, reasoning and reply."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from game.engines.cards import events as cards
from game.engines.cards.game import CARDS
from game.engines.puzzle.game import PUZZLE
from game.engines.strips import events as strips
from game.engines.strips.game import STRIPS
from game.engines.strips.notebook import find_remaining_rules, list_seat_clues
from game.engines.strips.records.metrics import is_refuted, iter_seat_moves
from game.engines.strips.strip import FAIL, PASS
from game.research.evaluation.records import EvalRecord
from game.research.llm import json_seat
from game.research.llm.call import ModelCall
from game.research.runner.playthrough import Trace

DISCLOSURE_LABELS = {
    strips.Mode.PUBLISH: "published",
    strips.Mode.DUPLICATE: "published a duplicate of",
    strips.Mode.HOARD: "hoarded",
}


@dataclass(frozen=True)
class Transcript:
    template: str
    context: dict[str, Any]


def build_cards_transcript(record: EvalRecord, trace: Trace) -> Transcript:
    match = CARDS.replay_events(CARDS.records.read_replay(trace.replay))
    seats = []
    for seat, alias in enumerate(match.setup.aliases):
        plays = [event for event in match.events if isinstance(event, cards.Play) and event.seat == seat]
        columns: list[list[tuple[str, int]]] = [[(match.setup.deal.starter, 0)]]
        for play in plays:
            cell = (play.card, play.turn)
            if play.accepted:
                columns.append([cell])
            else:
                columns[-1].append(cell)
        seats.append({"alias": alias, "columns": columns, "plays": plays, "calls": trace.calls[seat]})
    return Transcript("reports/cards.html", {"rule": match.setup.rule, "seats": seats})


def build_strips_transcript(record: Any, trace: Trace) -> Transcript:
    match = STRIPS.replay_events(STRIPS.records.read_replay(trace.replay))
    turns = []
    calls_by_turn = _group_calls_by_turn(trace.calls[record.seat])
    for view, action, mode in iter_seat_moves(match, record.seat):
        verdict_by_strip = {fact.strip: fact.verdict for fact in list_seat_clues(view)}
        turn = {
            "view": view,
            "evidence": {
                verdict: " ".join(strip for strip in verdict_by_strip if verdict_by_strip[strip] is verdict)
                for verdict in (PASS, FAIL)
            },
            "rules_left": find_remaining_rules(view).bit_count(),
            "action": action,
            "experiment": action if isinstance(action, strips.Experiment) else None,
            "disclosure": DISCLOSURE_LABELS[mode] if mode else "",
            "refuted": is_refuted(action.hypothesis, view),
            "calls": next(calls_by_turn, []),
        }
        turns.append(turn)
    return Transcript("reports/strips.html", {"machines": match.finished, "turns": turns})


def build_puzzle_transcript(record: EvalRecord, trace: Trace) -> Transcript:
    match = PUZZLE.replay_events(PUZZLE.records.read_replay(trace.replay))
    return Transcript("puzzle/transcript.html", {"view": match.get_gallery_view(), "calls": trace.calls[0]})


def _group_calls_by_turn(calls: list[ModelCall]) -> Iterator[list[ModelCall]]:
    """Group a JSON seat's calls. A turn ends with the first that gives a move, or with its last attempt."""
    remaining_calls = deque(calls)
    while remaining_calls:
        turn_calls = [remaining_calls.popleft()]
        while remaining_calls and turn_calls[-1].error and len(turn_calls) < json_seat.MAX_ATTEMPTS:
            turn_calls.append(remaining_calls.popleft())
        yield turn_calls


TRANSCRIPT_BUILDERS: dict[str, Callable[[Any, Trace], Transcript]] = {
    "cards": build_cards_transcript,
    "strips": build_strips_transcript,
    "puzzle": build_puzzle_transcript,
}
