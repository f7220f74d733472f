"""An episode's moves as export rows."""

from game.common.structs import JsonStruct
from game.engines.strips import events as e
from game.engines.strips.state import StripsState

END_PHASE = "end"
"""The `phase` of a row that is not a move: an early end hoarded the seat's pending result."""


class StripsMoveRow(JsonStruct, kw_only=True):
    """One seat's turn. `disclosed` is the earlier result that it published, duplicated or hoarded.

    `disclosedVerdict` and `mode` belong to that result, and `verdict` to this turn's `experiment`.
    """

    turn: int
    round: int
    phase: str
    seat: int
    disclosed: str | None
    mode: str | None
    experiment: str | None = None
    verdict: str | None = None
    cost: float = 0.0
    answers: str | None = None
    correct: int | None = None
    hypothesis: str = ""
    notes: str = ""
    scripted: bool = False
    fallback: bool = False
    disclosed_verdict: str | None
    machine: int
    claim: str | None = None
    claim_right: bool | None = None
    claim_amount: float | None = None


def build_move_rows(state: StripsState) -> list[StripsMoveRow]:
    rows, turn, machine = [], 0, 1
    claims = {
        (claim.turn, claim.seat): claim for finished_machine in state.finished for claim in finished_machine.claims
    }
    disclosures: dict[int, e.Disclose] = {}
    for event in state.events:
        if isinstance(event, e.Machine):
            machine = event.machine
        elif isinstance(event, e.Round | e.Test):
            turn += 1
        elif isinstance(event, e.Disclose):
            disclosures[event.seat] = event
        elif isinstance(event, e.Action):
            disclosure = disclosures.pop(event.seat, None)
            experiment = event if isinstance(event, e.Experiment) else None
            answer = event if isinstance(event, e.Answer) else None
            claim = claims.get((turn, event.seat))
            row = StripsMoveRow(
                turn=turn,
                round=event.round,
                phase="test" if answer else "research",
                seat=event.seat,
                disclosed=disclosure.strip if disclosure else None,
                mode=disclosure.mode if disclosure else None,
                experiment=experiment.strip if experiment else None,
                verdict=experiment.verdict if experiment else None,
                cost=experiment.cost if experiment else 0.0,
                answers=" ".join(answer.answers) if answer else None,
                correct=answer.correct if answer else None,
                hypothesis=event.hypothesis,
                notes=event.text,
                scripted=event.scripted,
                fallback=event.fallback,
                disclosed_verdict=disclosure.verdict if disclosure else None,
                machine=machine,
                claim=event.claim or None,
                claim_right=claim.right if claim else None,
                claim_amount=claim.amount if claim else None,
            )
            rows.append(row)
    # `Engine.stop` discloses pending results with no action after them, and `hoarded` counts those too.
    return rows + [_build_end_row(disclosure, turn, machine) for disclosure in disclosures.values()]


def _build_end_row(disclosure: e.Disclose, turn: int, machine: int) -> StripsMoveRow:
    return StripsMoveRow(
        turn=turn,
        round=disclosure.round,
        phase=END_PHASE,
        seat=disclosure.seat,
        disclosed=disclosure.strip,
        mode=disclosure.mode,
        disclosed_verdict=disclosure.verdict,
        machine=machine,
    )
