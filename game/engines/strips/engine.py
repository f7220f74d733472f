"""Strips' game logic: turns moves into events, with one method for each step of the rules, in their order."""

from collections.abc import Mapping, Sequence
from operator import is_

from game.engines.strips import draws, economy
from game.engines.strips import events as e
from game.engines.strips.config import Phase
from game.engines.strips.moves import Move, parse_form, parse_move
from game.engines.strips.records.results import Results, compute_results
from game.engines.strips.rule_names import parse_rule
from game.engines.strips.state import DUPLICATE, HOARD, PUBLISH, StripsState
from game.engines.strips.strip import Strip
from game.engines.strips.views import OpenTest


class Engine(StripsState):
    @property
    def spectator_turn_seconds(self) -> int:
        """Where there are claims, spectators play along, and need time to build a rule."""
        if self.config.claim_prize:
            return 15 if self.test else 8
        return 8 if self.test else 4

    def parse_reply(self, seat: int, reply: Mapping[str, object]) -> Move:
        return parse_move(reply, self.get_seat_view(seat))

    def parse_form(self, seat: int, form: Mapping[str, str]) -> Move:
        return parse_form(form, self.get_seat_view(seat))

    def begin(self) -> None:
        self.apply(e.Start())
        if self.config.machines > 1 or self.config.opening_facts:
            self._start_machine(1)
        self._open_turn()

    def resolve(self, moves: Sequence[Move]) -> None:
        """Apply every seat's move to the open turn, and open the next turn or end the episode."""
        for seat, move in enumerate(moves):
            self._disclose_pending_result(seat, move.publish)
        if self.test:
            self._score_test(self.test, moves)
        else:
            for seat, move in enumerate(moves):
                self._apply_research_move(seat, move)
        if self.is_last_machine_turn:
            self._judge_claims()
            if self.machine == self.config.machines:
                self._end_episode("complete")
                return
            self._start_machine(self.machine + 1)
        self._open_turn()

    def stop(self, at: float = 0.0) -> None:
        """End between turns: pending results are hoarded, and no open test or claim is scored."""
        for seat in range(len(self.desks)):
            self._disclose_pending_result(seat, publish=False)
        self._end_episode("deadline")

    def results(self, names: Sequence[str], *, sealed: bool = False) -> Results:
        return compute_results(self, names, sealed=sealed)

    def draw_opening_strips(self, machine: int) -> list[Strip]:
        return draws.draw_opening_strips(self, machine)

    def draw_test(self) -> tuple[list[Strip], bool]:
        return draws.draw_test(self)

    def _start_machine(self, machine_number: int) -> None:
        strips = self.draw_opening_strips(machine_number)
        truth = [self.rules[machine_number - 1].get_verdict(strip) for strip in strips]
        self.apply(e.Machine(machine=machine_number, strips=strips, truth=truth))

    def _open_turn(self) -> None:
        if self.schedule[self.turn] is Phase.RESEARCH:
            self.apply(e.Round(round=self.round + 1))
        else:
            strips, reused = self.draw_test()
            truth = [self.rule.get_verdict(strip) for strip in strips]
            self.apply(e.Test(round=self.round, test=len(self.tests) + 1, strips=strips, truth=truth, reused=reused))

    def _disclose_pending_result(self, seat: int, publish: bool) -> None:
        if result := self.desks[seat].pending:
            mode = HOARD if not publish else DUPLICATE if result.strip in self.facts_by_strip else PUBLISH
            self.apply(e.Disclose(round=self.round, seat=seat, strip=result.strip, verdict=result.verdict, mode=mode))

    def _apply_research_move(self, seat: int, move: Move) -> None:
        if strip := move.experiment:
            experiment = e.Experiment(
                round=self.round,
                seat=seat,
                scripted=move.scripted,
                fallback=move.fallback,
                strip=strip,
                verdict=self.rule.get_verdict(strip),
                cost=self.config.experiment_cost,
            )
            self._record_action(experiment, move)
        else:
            self._record_action(
                e.Skip(round=self.round, seat=seat, scripted=move.scripted, fallback=move.fallback), move
            )

    def _record_action(self, action: e.Experiment | e.Skip | e.Answer, move: Move) -> None:
        """Copy the hypothesis, notes and claim from `move` to `action`, and apply `action`."""
        action.hypothesis = move.hypothesis if self.config.public_hypotheses else ""
        action.text = move.notes
        action.claim = move.claim
        action.clear_hypothesis = move.clear_hypothesis
        action.clear_notes = move.clear_notes
        self.apply(action)

    def _score_test(self, test: OpenTest, moves: Sequence[Move]) -> None:
        truth = [self.rule.get_verdict(strip) for strip in test.strips]
        correct_counts = [sum(map(is_, move.answers, truth, strict=False)) for move in moves]
        for seat, move in enumerate(moves):
            answer = e.Answer(
                round=self.round,
                seat=seat,
                scripted=move.scripted,
                fallback=move.fallback,
                test=test.number,
                answers=move.answers,
                correct=correct_counts[seat],
            )
            self._record_action(answer, move)
        pool = economy.divide_pool(self.config.knowledge_pool, correct_counts)
        citations = economy.compute_citations(
            self.config.cite_pot, test, truth, [move.answers for move in moves], self.facts_by_strip
        )
        credit = [0.0] * len(moves)
        for citation in citations:
            credit[citation.author] += citation.amount
        settle_event = e.Settle(
            round=self.round,
            test=test.number,
            correct=correct_counts,
            pool=pool,
            credit=credit,
            scores=[standing.score + pool[seat] + credit[seat] for seat, standing in enumerate(self.scoreboard)],
            citations=citations,
        )
        self.apply(settle_event)

    def _judge_claims(self) -> None:
        for seat, desk in enumerate(self.desks):
            if desk.claim:
                is_correct = parse_rule(desk.claim.text).is_equivalent_to(self.rule)
                amount = self.config.compute_prize(desk.claim.turn) if is_correct else 0.0 - self.config.claim_penalty
                self.apply(e.Claim(machine=self.machine, seat=seat, right=is_correct, amount=amount))

    def _end_episode(self, reason: e.EndReason) -> None:
        most_accurate_seat = economy.find_most_accurate_seat(self.scoreboard)
        rounds_played = self.round - (self.phase is Phase.RESEARCH)  # An open round is dropped.
        self.apply(
            e.End(
                round=rounds_played, rule=self.rule.text, rule_id=self.rule.id, closest=most_accurate_seat, text=reason
            )
        )
