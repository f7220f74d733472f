"""An episode's state, built by applying its events in order."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict, astuple, replace

from game.common.structs import JsonStruct
from game.engines.strips import events as e
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import Config, Phase
from game.engines.strips.strip import Strip
from game.engines.strips.views import (
    Desk,
    Duplicate,
    Fact,
    FinishedMachine,
    GalleryView,
    Guess,
    JudgedClaim,
    OpenTest,
    PastDesk,
    PublicView,
    Result,
    SeatView,
    SettledTest,
    Sheet,
    Standing,
)

PUBLISH, DUPLICATE, HOARD = e.Mode.PUBLISH, e.Mode.DUPLICATE, e.Mode.HOARD


class Setup(JsonStruct, omit_defaults=True):
    """All that is fixed before the first turn. `rule_id` is the first machine's."""

    config: Config
    seed: int
    rule_id: int
    aliases: list[str]
    later_rule_ids: tuple[int, ...] = ()


class StripsState:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.config, self.aliases = setup.config, setup.aliases
        catalogue = get_catalogue(self.config.catalogue)
        self.rules = [catalogue.rules[rule_id] for rule_id in (setup.rule_id, *setup.later_rule_ids)]
        self.schedule = self.config.build_schedule()
        self.events: list[e.Event] = []
        self.turn = 0
        self.phase = Phase.RESEARCH
        self.test: OpenTest | None = None
        self.reason: e.EndReason | None = None
        self.scoreboard = [Standing(alias) for alias in setup.aliases]
        self.desks = [Desk() for _ in setup.aliases]
        self.finished: tuple[FinishedMachine, ...] = ()
        self.sealed_finished: tuple[FinishedMachine, ...] = ()
        """The same machines, built without their rules or the names claimed."""
        self._initialize_machine(1)

    @property
    def is_over(self) -> bool:
        return self.reason is not None

    @property
    def is_last_machine_turn(self) -> bool:
        """Whether the open turn is the current machine's last."""
        return self.turn * self.config.machines == self.machine * len(self.schedule)

    @property
    def public(self) -> PublicView:
        return self.get_public_view()

    def get_seat_turn(self, seat: int) -> int:
        return self.turn

    def get_public_view(self, *, sealed: bool = False) -> PublicView:
        return PublicView(
            config=self.config,
            schedule=self.schedule,
            turn=self.turn,
            round=self.round,
            phase=self.phase,
            scoreboard=tuple(self.scoreboard),
            corkboard=self.corkboard,
            duplicates=self.duplicates,
            test=self.test,
            tests=self.tests,
            reason=self.reason,
            machine=self.machine,
            first_turn=self.first_turn,
            finished=self.sealed_finished if sealed else self.finished,
        )

    def get_seat_view(self, seat: int, *, sealed: bool = False) -> SeatView:
        # Every move needs a `SeatView`, and positional arguments are twice as fast as keyword arguments.
        fields: tuple[Any, ...] = (*astuple(self.get_public_view(sealed=sealed)), seat, self.desks[seat])
        return SeatView(*fields)

    def get_gallery_view(self) -> GalleryView:
        return GalleryView(
            **asdict(self.get_public_view()),
            seed=str(self.setup.seed),
            rule_id=self.rule.id,
            rule=self.rule.text,
            desks=tuple(self.desks),
            truth=tuple(map(self.rule.get_verdict, self.test.strips)) if self.test else None,
        )

    def apply(self, event: e.Event) -> None:
        self.events.append(event)
        EVENT_HANDLERS[type(event)](self, event)

    def _initialize_machine(self, machine_number: int) -> None:
        self.machine = machine_number
        self.rule = self.rules[machine_number - 1]
        self.first_turn = self.turn + 1
        self.round = 0
        self.corkboard: tuple[Fact, ...] = ()
        self.facts_by_strip: dict[Strip, Fact] = {}
        self.duplicates: tuple[Duplicate, ...] = ()
        self.tests: tuple[SettledTest, ...] = ()
        self.claim_events: dict[int, e.Claim] = {}

    def _open_machine(self, event: e.Machine) -> None:
        if event.machine > 1:
            self._close_machine(complete=True)
            self._initialize_machine(event.machine)
            self.scoreboard = [replace(standing, hypothesis="", claimed=None) for standing in self.scoreboard]
            self.desks = [Desk(notes=desk.notes, missed=desk.missed, past=desk.past) for desk in self.desks]
        for strip, verdict in zip(event.strips, event.truth, strict=True):
            self._pin_fact(Fact(strip=strip, verdict=verdict, author=None, round=0, turn=self.turn))

    def _close_machine(self, *, complete: bool) -> None:
        self.finished += (self._build_finished_machine(complete=complete, sealed=False),)
        self.sealed_finished += (self._build_finished_machine(complete=complete, sealed=True),)
        for seat, desk in enumerate(self.desks):
            past_desk = PastDesk(
                log=desk.log, sheets=desk.sheets, notes=desk.notes, guesses=desk.guesses, claim=desk.claim
            )
            self.desks[seat] = replace(desk, past=(*desk.past, past_desk))

    def _build_finished_machine(self, *, complete: bool, sealed: bool) -> FinishedMachine:
        claims = [
            JudgedClaim(
                seat=seat,
                turn=desk.claim.turn,
                name=None if sealed else desk.claim.text,
                right=self.claim_events[seat].right if complete else None,
                amount=self.claim_events[seat].amount if complete else 0.0,
            )
            for seat, desk in enumerate(self.desks)
            if desk.claim
        ]
        return FinishedMachine(
            number=self.machine,
            first_turn=self.first_turn,
            last_turn=self.turn,
            rounds=self.round,
            complete=complete,
            rule_id=None if sealed else self.rule.id,
            rule=None if sealed else self.rule.text,
            claims=tuple(claims),
            scoreboard=tuple(self.scoreboard),
            corkboard=self.corkboard,
            duplicates=self.duplicates,
            tests=self.tests,
        )

    def _open_round(self, event: e.Round) -> None:
        self.turn += 1
        self.round = event.round
        self.phase = Phase.RESEARCH

    def _open_test(self, event: e.Test) -> None:
        self.turn += 1
        self.phase = Phase.TEST
        self.test = OpenTest(number=event.test, turn=self.turn, strips=tuple(event.strips), reused=event.reused)
        if self.config.machines > 1 and self.is_last_machine_turn:
            # The corkboard is about to be cleared, so there is nothing to decide about the last results.
            self.desks = [replace(desk, pending=None) for desk in self.desks]

    def _pin_fact(self, fact: Fact) -> None:
        self.facts_by_strip[fact.strip] = fact
        self.corkboard += (fact,)

    def _apply_disclose(self, event: e.Disclose) -> None:
        seat = event.seat
        desk, standing = self.desks[seat], self.scoreboard[seat]
        disclosed_result = replace(desk.log[-1], mode=event.mode)
        self.desks[seat] = replace(desk, log=(*desk.log[:-1], disclosed_result), pending=None)
        if event.mode is PUBLISH:
            self._pin_fact(
                Fact(strip=event.strip, verdict=event.verdict, author=seat, round=event.round, turn=self.turn)
            )
            self.scoreboard[seat] = replace(standing, published=standing.published + 1)
        elif event.mode is DUPLICATE:
            self.duplicates += (Duplicate(strip=event.strip, seat=seat, turn=self.turn),)
        else:
            self.scoreboard[seat] = replace(standing, hoarded=standing.hoarded + 1)

    def _apply_action(self, event: e.Action) -> None:
        seat = event.seat
        desk, standing = self.desks[seat], self.scoreboard[seat]
        if event.hypothesis and event.hypothesis != standing.hypothesis:
            standing = replace(standing, hypothesis=event.hypothesis)
            desk = replace(desk, guesses=(*desk.guesses, Guess(turn=self.turn, text=event.hypothesis)))
        if event.clear_hypothesis:
            standing = replace(standing, hypothesis="")
        if event.text or event.clear_notes:
            desk = replace(desk, notes=event.text)
        if event.claim:
            standing = replace(standing, claimed=self.turn)
            desk = replace(desk, claim=Guess(turn=self.turn, text=event.claim))
        if event.fallback:
            desk = replace(desk, missed=(*desk.missed, self.turn))
        self.desks[seat], self.scoreboard[seat] = desk, standing

    def _apply_experiment(self, event: e.Experiment) -> None:
        self._apply_action(event)
        desk, standing = self.desks[event.seat], self.scoreboard[event.seat]
        result = Result(round=event.round, turn=self.turn, strip=event.strip, verdict=event.verdict)
        self.desks[event.seat] = replace(desk, log=(*desk.log, result), pending=result)
        self.scoreboard[event.seat] = replace(
            standing,
            experiments=standing.experiments + 1,
            spend=standing.spend + event.cost,
            score=standing.score - event.cost,
        )

    def _apply_answer(self, event: e.Answer) -> None:
        self._apply_action(event)
        desk = self.desks[event.seat]
        self.desks[event.seat] = replace(desk, sheets=(*desk.sheets, Sheet(answers=event.answers, cited={})))

    def _apply_settle(self, event: e.Settle) -> None:
        test = self.test
        assert test is not None
        settled_test = SettledTest(
            **asdict(test),
            truth=tuple(map(self.rule.get_verdict, test.strips)),
            correct=tuple(event.correct),
            pool=tuple(event.pool),
            credit=tuple(event.credit),
        )
        self.tests += (settled_test,)
        self.test = None
        credits_by_seat: list[dict[Strip, float]] = [{} for _ in self.desks]
        for citation in event.citations:
            author_credits = credits_by_seat[citation.author]
            author_credits[citation.strip] = author_credits.get(citation.strip, 0.0) + citation.amount
        for seat, (desk, standing) in enumerate(zip(self.desks, self.scoreboard, strict=True)):
            sheet = replace(desk.sheets[-1], cited=credits_by_seat[seat])
            self.desks[seat] = replace(desk, sheets=(*desk.sheets[:-1], sheet))
            self.scoreboard[seat] = replace(
                standing,
                correct=standing.correct + event.correct[seat],
                answered=standing.answered + len(test.strips),
                knowledge=standing.knowledge + event.pool[seat],
                credit=standing.credit + event.credit[seat],
                score=event.scores[seat],
            )

    def _apply_claim(self, event: e.Claim) -> None:
        standing = self.scoreboard[event.seat]
        self.claim_events[event.seat] = event
        self.scoreboard[event.seat] = replace(
            standing, claims=standing.claims + event.amount, score=standing.score + event.amount
        )

    def _apply_end(self, event: e.End) -> None:
        self.phase = Phase.DONE
        self.round = event.round
        self.test = None
        self.reason = event.text
        self._close_machine(complete=event.text == "complete")


EVENT_HANDLERS: dict[type[e.Event], Callable[[StripsState, Any], None]] = {
    e.Start: lambda state, event: None,
    e.Machine: StripsState._open_machine,
    e.Round: StripsState._open_round,
    e.Test: StripsState._open_test,
    e.Disclose: StripsState._apply_disclose,
    e.Experiment: StripsState._apply_experiment,
    e.Skip: StripsState._apply_action,
    e.Answer: StripsState._apply_answer,
    e.Settle: StripsState._apply_settle,
    e.Claim: StripsState._apply_claim,
    e.End: StripsState._apply_end,
}
