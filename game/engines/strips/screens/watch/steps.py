"""A finished game's turns as replay steps, with their highlights."""

from game.engines.core.contract import ReplayStep
from game.engines.strips.review import compute_rules_by_turn, count_turns_played
from game.engines.strips.screens.watch import history
from game.engines.strips.screens.watch.commentary import format_seats_with_verb
from game.engines.strips.views import GalleryView


def list_replay_steps(view: GalleryView) -> list[ReplayStep]:
    lead_changes = history.find_lead_changes(view)
    steps = []
    for machine in history.list_machine_views(view):
        clue_turn, solvers = _find_decisive_clue(machine)
        for turn in range(machine.first_turn, count_turns_played(machine) + 1):
            highlights = {}
            if turn == clue_turn:
                highlights["clue"] = f"{format_seats_with_verb(view, solvers, 'gets', 'get')} the decisive clue"
            if claimants := [seat for seat, standing in enumerate(machine.scoreboard) if standing.claimed == turn]:
                highlights["claim"] = format_seats_with_verb(view, claimants, "makes a claim", "make claims")
            if turn in lead_changes:
                highlights["overtaking"] = f"{view.scoreboard[lead_changes[turn]].alias} takes the lead"
            steps.append(ReplayStep(_format_step_title(machine, turn), highlights))
    return steps


def _format_step_title(view: GalleryView, turn: int) -> str:
    name = history.format_turn_name(view, turn)
    if view.config.machines > 1:
        return f"Machine {view.machine}, {name}"
    return f"{name.capitalize()} of {view.config.rounds}" if name.startswith("round") else name.capitalize()


def _find_decisive_clue(view: GalleryView) -> tuple[int | None, list[int]]:
    """Find the first turn that left any seat with one rule, and the seats that it did so for."""
    rules_by_seat = [compute_rules_by_turn(view, desk) for desk in view.desks]
    for turn in range(view.first_turn - 1, count_turns_played(view) + 1):
        if solvers := [seat for seat, rules in enumerate(rules_by_seat) if rules[turn].bit_count() == 1]:
            return turn, solvers
    return None, []
