"""Commentary on the last turn. It is visible while the rule is covered, so it must not describe the rule."""

from collections.abc import Iterator, Sequence
from itertools import islice

from game.common.formatting import format_list, format_money
from game.engines.core.outcomes import Outcome
from game.engines.core.screen import TableContext
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import Phase
from game.engines.strips.events import Mode
from game.engines.strips.review import compute_rules_by_turn, count_turns_played, get_machine_rule, matches_rule
from game.engines.strips.screens.watch import history
from game.engines.strips.views import GalleryView, PublicView, SettledTest

MAX_SENTENCES = 2


def build_commentary(view: PublicView, table_context: TableContext) -> str:
    sentences = _describe_ending(view, table_context) if view.reason else _describe_last_turn(view)
    return " ".join(islice(sentences, MAX_SENTENCES))


def format_seats_with_verb(view: PublicView, seats: Sequence[int], singular_verb: str, plural_verb: str) -> str:
    """Format the aliases of `seats`, followed by the form of the verb that agrees with them."""
    if len(seats) == len(view.scoreboard):
        return f"Everyone {singular_verb}"
    return (
        f"{format_list([view.scoreboard[seat].alias for seat in seats])} "
        f"{singular_verb if len(seats) == 1 else plural_verb}"
    )


def _describe_ending(view: PublicView, table_context: TableContext) -> Iterator[str]:
    winning_seats = [
        seat
        for seat, seat_outcome in enumerate(table_context.seat_outcomes)
        if seat_outcome.finish in (Outcome.WON, Outcome.TIED)
    ]
    if view.reason != "complete":
        yield "The game was cut short, so nobody wins."
    elif winning_seats:
        verb = "wins" if len(winning_seats) == 1 else "ties"
        yield (
            f"{format_seats_with_verb(view, winning_seats, verb, 'tie')} with "
            f"{format_money(table_context.seat_outcomes[winning_seats[0]].score)}."
        )
    else:
        yield "Nobody wins."
    forfeits = [
        f"{standing.alias} {seat_outcome.forfeit}"
        for standing, seat_outcome in zip(view.scoreboard, table_context.seat_outcomes, strict=True)
        if seat_outcome.finish is Outcome.FORFEIT
    ]
    if forfeits and view.reason == "complete":
        yield f"{format_list(forfeits)}, and so could not win."
    elif view.reason == "complete":
        yield from _describe_paid_claims(view)


def _describe_last_turn(view: PublicView) -> Iterator[str]:
    """Yield sentences about the last turn, the most important first."""
    turn, last_played_view = count_turns_played(view), history.get_last_played_view(view)
    if turn == 0:
        yield f"The machine hides one of {len(get_catalogue(view.config.catalogue).rules):,} rules."
        if view.config.claim_prize:
            yield f"Naming it now would pay {format_money(view.prize)}, and each turn it pays less."
        return
    if last_played_view.reason:
        yield from _describe_paid_claims(last_played_view)
    else:
        yield from _describe_new_claims(view, turn)
    if isinstance(view, GalleryView) and (seat := history.find_lead_changes(view).get(turn)) is not None:
        yield f"{view.scoreboard[seat].alias} takes the lead, with {format_money(view.scoreboard[seat].score)}."
    if last_played_view.tests and last_played_view.tests[-1].turn == turn:
        yield _describe_test_payouts(view, last_played_view.tests[-1])
    elif isinstance(view, GalleryView):
        yield from _describe_private_state(view, turn)
    if not last_played_view.reason:
        yield _describe_corkboard_change(view, turn)


def _describe_paid_claims(view: PublicView) -> Iterator[str]:
    if not view.config.claim_prize:
        return
    rule = f"machine {view.machine}'s rule" if view.config.machines > 1 else "the rule"
    correct_claims = [claim for claim in view.finished[-1].claims if claim.right]
    if not correct_claims:
        yield f"Nobody named {rule}."
        return
    first_claim = min(correct_claims, key=lambda claim: claim.turn)
    seats = [claim.seat for claim in correct_claims if claim.turn == first_claim.turn]
    clause = format_seats_with_verb(view, seats, "was", "were")
    yield f"{clause} first to name {rule}, for {format_money(first_claim.amount)}{' each' if len(seats) > 1 else ''}."


def _describe_new_claims(view: PublicView, turn: int) -> Iterator[str]:
    seats = [seat for seat, standing in enumerate(view.scoreboard) if standing.claimed == turn]
    if not isinstance(view, GalleryView):
        if seats:
            yield f"{format_seats_with_verb(view, seats, 'claims', 'claim')} to know the rule."
        return
    correct_seats = [
        seat for seat in seats if (claim := view.desks[seat].claim) and matches_rule(claim.text, get_machine_rule(view))
    ]
    wrong_seats = [seat for seat in seats if seat not in correct_seats]
    if correct_seats:
        yield (
            f"{format_seats_with_verb(view, correct_seats, 'names', 'name')} the rule, "
            f"which will pay {format_money(view.config.compute_prize(turn))}."
        )
    if wrong_seats:
        cost = f", which will cost {format_money(view.config.claim_penalty)}" if view.config.claim_penalty else ""
        yield f"{format_seats_with_verb(view, wrong_seats, 'makes', 'make')} a wrong claim{cost}."


def _describe_test_payouts(view: PublicView, test: SettledTest) -> str:
    payouts = [round(pool + credit, 2) for pool, credit in zip(test.pool, test.credit, strict=True)]
    top_seats = [seat for seat, amount in enumerate(payouts) if amount == max(payouts)]
    if len(top_seats) == len(payouts):
        return f"The test pays every seat {format_money(max(payouts))}."
    return (
        f"{format_seats_with_verb(view, top_seats, 'earns', 'earn')} the most from the test: "
        f"{format_money(max(payouts))}."
    )


def _describe_private_state(view: GalleryView, turn: int) -> Iterator[str]:
    """Yield gallery-only sentences: who hoards a decisive result, just found the rule, or paid needlessly."""
    catalogue, public_rules = get_catalogue(view.config.catalogue), compute_rules_by_turn(view, None)[turn]
    hiding_seats, solving_seats, wasting_seats = [], [], []
    for seat, desk in enumerate(view.desks):
        hoard = [
            catalogue.rules_by_verdict[result.verdict][result.strip] for result in desk.log if result.mode is Mode.HOARD
        ]
        if public_rules.bit_count() > 1 and any(
            (public_rules & consistent_rules).bit_count() == 1 for consistent_rules in hoard
        ):
            hiding_seats.append(seat)
        count_before, count_after = (
            rules.bit_count() for rules in compute_rules_by_turn(view, desk)[turn - 1 : turn + 1]
        )
        if count_before > 1 and count_after == 1:
            solving_seats.append(seat)
        if count_before == 1 and view.config.experiment_cost and desk.log and desk.log[-1].turn == turn:
            wasting_seats.append(seat)
    if hiding_seats:
        yield f"{format_seats_with_verb(view, hiding_seats, 'is', 'are each')} hiding the clue that solves it."
    if solving_seats:
        yield f"{format_seats_with_verb(view, solving_seats, 'has', 'have')} now seen enough to work out the rule."
    if wasting_seats:
        yield (
            f"{format_seats_with_verb(view, wasting_seats, 'has', 'have')} nothing left to learn, "
            "but paid for another experiment."
        )


def _describe_corkboard_change(view: PublicView, turn: int) -> str:
    """Describe how `turn` changed the public evidence."""
    authors = [fact.author for fact in view.corkboard if fact.turn == turn and fact.author is not None]
    clause = (
        format_seats_with_verb(view, authors, "publishes", "publish") if authors else "Nobody publishes anything new"
    )
    # A player can open the public page too, so it counts the rules only where their own notebook would.
    if not isinstance(view, GalleryView) and view.config.notebook != "full":
        return f"{clause}."
    count_before, count_after = (rules.bit_count() for rules in compute_rules_by_turn(view, None)[turn - 1 : turn + 1])
    if not authors or view.schedule[turn - 1] is Phase.TEST:
        return (
            "The board alone is enough to solve it."
            if count_after == 1
            else f"The board still fits {count_after:,} rules."
        )
    if count_after == count_before:
        return f"{clause}, which rules out nothing new."
    if count_after == 1:
        return f"{clause}, and now anyone can solve it from the board."
    return f"{clause}, cutting the board from {count_before:,} possible rules to {count_after:,}."
