"""Builds `eleusis.cards.replay.v1` files, and verifies them against the deal, the rule and the judge."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from game.common.structs import JsonStruct
from game.engines.cards import events as e
from game.engines.cards.deal import Setup, deal_benchmark_game, deal_table_game
from game.engines.cards.engine import Assessment, Engine
from game.engines.cards.judge.battery import BATTERY_VERSION
from game.engines.cards.judge.equivalence import FIRST_JUDGE_VERSION, JUDGE_VERSION, Judgement
from game.engines.cards.judge.language import uses_iterators
from game.engines.cards.judge.secret import BrokenRuleError
from game.engines.cards.records.results import Results
from game.engines.core.contract import BadReplay
from game.engines.core.replies import IllegalMoveError
from game.engines.core.verification import require_equal_fields, run_recorded_events


class Replay(JsonStruct):
    """A whole episode. `policyNames` say who or what played."""

    protocol: Literal["eleusis.cards.replay.v1"]
    policy_names: list[str]
    setup: Setup
    events: list[e.Event]
    results: Results


def build_replay(engine: Engine, names: Sequence[str]) -> Replay:
    return Replay("eleusis.cards.replay.v1", list(names), engine.setup, engine.events, engine.results(names))


def verify_replay(document: object) -> Results:
    """Deal and judge `document` again. Return the recomputed results, or raise `BadReplay` on any mismatch."""
    try:
        replay = msgspec.convert(document, Replay)
    except msgspec.ValidationError as error:
        raise BadReplay(f"not an eleusis.cards.replay.v1 file: {error}") from None
    if not replay.policy_names or len(replay.policy_names) != len(replay.setup.aliases):
        raise BadReplay("policyNames and setup.aliases must each have an entry for every seat")
    if (version := replay.results.battery_version) != BATTERY_VERSION:
        raise BadReplay(f"it was judged on battery {version}, and this judge has battery {BATTERY_VERSION}")
    try:
        require_equal_fields("setup.deal", replay.setup.deal, _recompute_deal(replay.setup).deal)
        results = run_recorded_events(Engine(replay.setup), replay.events, _repeat_action).results(replay.policy_names)
    except BrokenRuleError as error:
        raise BadReplay(f"setup.rule: {error}") from None
    require_equal_fields("results", replay.results, results)
    return results


def _recompute_deal(setup: Setup) -> Setup:
    if setup.deal_index is None:
        return deal_table_game(setup.config, setup.seed, [setup.rule])
    return deal_benchmark_game(setup.config, setup.rule, setup.seed, setup.deal_index)


def _repeat_action(engine: Engine, event: e.Event) -> None:
    if not isinstance(event, e.Start | e.End) and not 0 <= event.seat < len(engine.desks):
        raise IllegalMoveError(f"There is no seat {event.seat}.")
    match event:
        case e.Play():
            assessment = engine.assess(
                event.seat, engine.parse_reply(event.seat, {"card": event.card, "rule": event.rule})
            )
            engine.commit(_merge_recorded_judgement(assessment, event), event.at)
        case e.Invalid():
            engine.record_invalid_action(event.seat, event.hint, event.at)
        case e.Message():
            engine.send_message(event.seat, event.text, event.at, limit=len(event.text))
        case e.Retire():
            engine.retire_seat(event.seat, event.reason, event.at)
        case e.End():
            engine.stop(event.at)


def _merge_recorded_judgement(assessment: Assessment, play: e.Play) -> Assessment:
    """Return `assessment` with the parts of `play`'s judgement that this judge version cannot reproduce."""
    if not FIRST_JUDGE_VERSION <= play.judge_version <= JUDGE_VERSION:
        raise IllegalMoveError(f"it was judged by judge {play.judge_version}, and this is judge {JUDGE_VERSION}")
    # An error message depends on the sandbox's version, and exceeding a budget on the machine's speed.
    recorded_judgement = Judgement(
        correct=play.correct, error=play.error, unrunnable=play.unrunnable, version=play.judge_version
    )
    out_of_budget = play.unrunnable or assessment.judgement.unrunnable
    # Judge version 1 rejected some correct hypotheses, and evaluated iterators as lists.
    may_differ_by_version = play.judge_version == FIRST_JUDGE_VERSION and (
        not play.correct or uses_iterators(play.rule)
    )
    if out_of_budget or may_differ_by_version:
        return replace(assessment, judgement=recorded_judgement, counterexample=play.counterexample)
    return replace(assessment, judgement=replace(recorded_judgement, correct=assessment.judgement.correct))
