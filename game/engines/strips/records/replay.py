"""Replay files: building one, and verifying one against the engine.

A game that version 1 can describe is written in it, so that other implementations can read the file.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle, zip_longest
from math import isclose
from typing import Any, Final, Literal

import msgspec
from msgspec.structs import asdict

from game.common.structs import JsonStruct
from game.engines.core.contract import BadReplay, Recording
from game.engines.core.replies import quote_value
from game.engines.strips import events as e
from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.config import SEAT_COUNT, BaseConfig, Config
from game.engines.strips.engine import Engine
from game.engines.strips.moves import Move
from game.engines.strips.records.results import BaseResults, Results
from game.engines.strips.rule_names import find_rule
from game.engines.strips.state import HOARD, Setup
from game.engines.strips.strip import FAIL, PASS, STRIP_INDICES, Strip

TOLERANCE = 1e-6
PROTOCOL_V1: Final = "eleusis.replay.v1"
PROTOCOL_V2: Final = "eleusis.replay.v2"


class ReplayConfig(BaseConfig, kw_only=True, frozen=True):  # type: ignore[misc]
    seed: int
    rule_id: int
    rule_text: str
    sampled: bool = True


class Replay(JsonStruct):
    """A whole episode. `names` are the aliases, and `policyNames` say who or what played."""

    protocol: Literal["eleusis.replay.v1"]
    names: list[str]
    policy_names: list[str]
    config: ReplayConfig
    events: list[e.Event]
    results: BaseResults


class ReplayConfigV2(Config, kw_only=True, forbid_unknown_fields=False, frozen=True):  # type: ignore[misc]
    """The constants, and the rule of each machine that started."""

    seed: int
    rule_ids: list[int]
    rule_texts: list[str]


class ReplayV2(JsonStruct):
    """A whole episode, which may have several machines, opening facts and claims."""

    protocol: Literal["eleusis.replay.v2"]
    names: list[str]
    policy_names: list[str]
    config: ReplayConfigV2
    events: list[e.Event]
    results: Results


REPLAY_TYPES: dict[str, type[Replay | ReplayV2]] = {PROTOCOL_V1: Replay, PROTOCOL_V2: ReplayV2}


def build_replay(engine: Engine, names: Sequence[str]) -> Replay | ReplayV2:
    constants, rules = asdict(engine.config), engine.rules[: engine.machine]
    results = engine.results(names)
    if _is_version_1_compatible(engine.config):
        config = _to_base_struct(engine.config, BaseConfig)
        return Replay(
            protocol=PROTOCOL_V1,
            names=engine.aliases,
            policy_names=list(names),
            config=ReplayConfig(**asdict(config), seed=engine.setup.seed, rule_id=rules[0].id, rule_text=rules[0].text),
            events=engine.events,
            results=_to_base_struct(results, BaseResults),
        )
    rule_ids, rule_texts = [rule.id for rule in rules], [rule.text for rule in rules]
    return ReplayV2(
        protocol=PROTOCOL_V2,
        names=engine.aliases,
        policy_names=list(names),
        config=ReplayConfigV2(**constants, seed=engine.setup.seed, rule_ids=rule_ids, rule_texts=rule_texts),
        events=engine.events,
        results=results,
    )


def verify_replay(document: object) -> Results:
    """Play a replay's moves again, and return the recomputed results if the file agrees throughout.

    The rules, opening facts and test strips come from the file, since other implementations draw others from a seed.
    """
    replay = parse_replay(document)
    engine = VerifyingEngine(build_setup(replay), replay.events)
    if isinstance(replay, Replay):
        _require_match("config", {"ruleText": replay.config.rule_text}, {"ruleText": engine.rule.text})
    else:
        texts = [rule.text for rule in engine.rules]
        _require_match("config", {"ruleTexts": replay.config.rule_texts}, {"ruleTexts": texts})
    engine.replay_all_turns()
    if engine.machine < len(engine.rules):
        raise BadReplay(f"ruleIds lists machine {engine.machine + 1}, which never started")
    results = engine.results(replay.policy_names)
    _require_match("results", replay.results, _to_base_struct(results, type(replay.results)))
    return results


def _is_version_1_compatible(config: Config) -> bool:
    """Version 1 supports only the `BaseConfig` fields, four rounds or more, and two catalogues."""
    base_only = Config(**asdict(_to_base_struct(config, BaseConfig)))
    return config == base_only and config.rounds >= 4 and config.catalogue in ("classic", "frontier")


def _to_base_struct[ShapeT: JsonStruct](value: JsonStruct, base: type[ShapeT]) -> ShapeT:
    """Copy into an instance of `base` those fields of `value` that `base` defines."""
    return base(**{field: getattr(value, field) for field in base.__struct_fields__})


def parse_replay(document: object) -> Replay | ReplayV2:
    """Parse a file of either version, or raise `BadReplay`. Only `verify_replay` checks its events."""
    protocol = PROTOCOL_V2 if isinstance(document, dict) and document.get("protocol") == PROTOCOL_V2 else PROTOCOL_V1
    try:
        replay: Replay | ReplayV2 = msgspec.convert(document, REPLAY_TYPES[protocol])
    except msgspec.ValidationError as error:
        raise BadReplay(f"not an {protocol} file: {error}") from None
    if not len(replay.names) == len(replay.policy_names) == SEAT_COUNT:
        raise BadReplay(f"names and policyNames must each have {SEAT_COUNT} entries")
    return replay


def parse_recording(document: object) -> Recording:
    replay = parse_replay(document)
    return Recording(setup=build_setup(replay), events=replay.events, names=replay.policy_names)


def build_setup(replay: Replay | ReplayV2) -> Setup:
    if isinstance(replay, Replay):
        config, rule_ids = Config(**asdict(_to_base_struct(replay.config, BaseConfig))), [replay.config.rule_id]
    else:
        config, rule_ids = _to_base_struct(replay.config, Config), replay.config.rule_ids
    if not rule_ids or len(set(rule_ids)) < len(rule_ids):
        raise BadReplay("ruleIds must give each machine a different rule")
    for rule_id in rule_ids:
        if not 0 <= rule_id < len(get_catalogue(config.catalogue).rules):
            raise BadReplay(f"the {config.catalogue} catalogue has no ruleId {rule_id}")
    first_rule_id, *later_rule_ids = rule_ids
    return Setup(
        config=config,
        seed=replay.config.seed,
        rule_id=first_rule_id,
        later_rule_ids=tuple(later_rule_ids),
        aliases=replay.names,
    )


class VerifyingEngine(Engine):
    """An engine that takes its moves and drawn strips from `recorded_events`, and checks each turn against them."""

    def __init__(self, setup: Setup, recorded_events: Sequence[e.Event]) -> None:
        super().__init__(setup)
        self.recorded_events = recorded_events
        self.checked_count = 0

    def replay_all_turns(self) -> None:
        self.begin()
        self._check_new_events()
        while not self.is_over:
            if moves := self._recover_moves():
                self.resolve(moves)
            else:
                self.stop()
            self._check_new_events()
        if len(self.recorded_events) > self.checked_count:
            raise BadReplay(f"{self._describe_event(self.checked_count)} comes after the end")

    def draw_opening_strips(self, machine: int) -> list[Strip]:
        strips = self._get_recorded_draw(e.Machine, self.config.opening_facts).strips
        if machine > len(self.rules):
            raise BadReplay(f"ruleIds lacks machine {machine}")
        for strip, verdict in zip(strips, cycle([PASS, FAIL])):
            if self.rules[machine - 1].get_verdict(strip) is not verdict:
                raise BadReplay(f"{self._describe_event(self.checked_count)} must open with a PASS, and then alternate")
        return strips

    def draw_test(self) -> tuple[list[Strip], bool]:
        test = self._get_recorded_draw(e.Test, self.config.test_strips)
        return test.strips, test.reused

    def _get_recorded_draw[DrawT: (e.Machine, e.Test)](self, event_type: type[DrawT], strip_count: int) -> DrawT:
        """Return the next recorded event, which must be an `event_type` with `strip_count` distinct strips."""
        self._check_new_events()
        event = self.recorded_events[self.checked_count] if self.checked_count < len(self.recorded_events) else None
        if not isinstance(event, event_type):
            raise BadReplay(f"{self._describe_event(self.checked_count)} should be a {event_type.__name__.lower()}")
        if not len(STRIP_INDICES.keys() & event.strips) == len(event.strips) == strip_count:
            raise BadReplay(f"{self._describe_event(self.checked_count)} must have {strip_count} different strips")
        return event

    def _iter_recorded_turn(self) -> Iterator[tuple[int, e.Disclose | e.Action]]:
        for index in range(self.checked_count, min(self.checked_count + 2 * SEAT_COUNT, len(self.recorded_events))):
            if not isinstance(event := self.recorded_events[index], e.Disclose | e.Action):
                return
            yield index, event

    def _recover_moves(self) -> list[Move]:
        """Recover the open turn's moves from its events. There are none if the game's deadline ended it."""
        publishing_seats: set[int] = set()
        moves: dict[int, Move] = {}
        for index, event in self._iter_recorded_turn():
            if isinstance(event, e.Disclose):
                publishing_seats |= {event.seat} if event.mode is not HOARD else set()
                continue
            moves[event.seat] = self._recover_move(index, event, publish=event.seat in publishing_seats)
        # A placeholder replaces a move that the file lacks, so that the comparison can report the missing event.
        placeholder_move = Move(answers=(FAIL,) * self._get_test_size())
        return [moves.get(seat, placeholder_move) for seat in range(SEAT_COUNT)] if moves else []

    def _recover_move(self, index: int, event: e.Action, *, publish: bool) -> Move:
        strip = event.strip if isinstance(event, e.Experiment) else ""
        answers = event.answers if isinstance(event, e.Answer) else ()
        if strip and strip not in STRIP_INDICES:
            raise BadReplay(f"{self._describe_event(index)}: {quote_value(strip)} is not a strip")
        if len(answers) != self._get_test_size():
            raise BadReplay(f"{self._describe_event(index)} should have {self._get_test_size() or 'no'} answers")
        if event.claim and not find_rule(event.claim):
            raise BadReplay(f"{self._describe_event(index)}: {quote_value(event.claim)} is not a rule's name")
        if event.claim and (
            event.fallback or event.seat not in range(SEAT_COUNT) or not self.get_seat_view(event.seat).may_claim
        ):
            raise BadReplay(f"{self._describe_event(index)} may not claim")
        return Move(
            experiment=strip,
            answers=answers,
            publish=publish,
            hypothesis=event.hypothesis,
            notes=event.text,
            scripted=event.scripted,
            fallback=event.fallback,
            claim=event.claim,
            clear_hypothesis=event.clear_hypothesis,
            clear_notes=event.clear_notes,
        )

    def _get_test_size(self) -> int:
        return len(self.test.strips) if self.test else 0

    def _check_new_events(self) -> None:
        """Compare the events emitted since the last check. A file may put each disclosure beside its action."""
        new_events = self.events[self.checked_count :]
        action_flags = [isinstance(event, e.Action) for _, event in self._iter_recorded_turn()]
        if action_flags != sorted(action_flags):
            new_events.sort(key=lambda event: event.seat if isinstance(event, e.Disclose | e.Action) else SEAT_COUNT)
        for index, event in enumerate(new_events, self.checked_count):
            if index >= len(self.recorded_events):
                raise BadReplay(f"the events stop after {index}, before the end")
            _require_match(self._describe_event(index), self.recorded_events[index], event)
        self.checked_count = len(self.events)

    def _describe_event(self, index: int) -> str:
        kind_name = (
            type(self.recorded_events[index]).__name__.lower() if index < len(self.recorded_events) else "missing"
        )
        return f"event {index} ({kind_name})"


def _require_match(location: str, recorded: object, computed: object) -> None:
    for path, expected, actual in _iter_differences("", msgspec.to_builtins(computed), msgspec.to_builtins(recorded)):
        raise BadReplay(
            f"{location}: {path.lstrip('.')} is {quote_value(actual)}, but the rules give {quote_value(expected)}"
        )


def _iter_differences(path: str, expected: Any, actual: Any) -> Iterator[tuple[str, object, object]]:
    if path == ".citations":  # Their order is not significant.
        expected, actual = (sorted(c, key=lambda c: (c["strip"], c["by"], c["author"])) for c in (expected, actual))
    # Implementations word a rule's meaning differently, so compare only its name.
    if path.startswith(".rule") and isinstance(expected, str) and isinstance(actual, str):
        expected, actual = (text.partition(" — ")[0] for text in (expected, actual))
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            yield from _iter_differences(f"{path}.{key}", expected.get(key), actual.get(key))
    elif isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
        for index, pair in enumerate(zip_longest(expected, actual)):
            yield from _iter_differences(f"{path}[{index}]", *pair)
    elif isinstance(expected, float) and isinstance(actual, float):
        if not isclose(expected, actual, rel_tol=0, abs_tol=TOLERANCE):
            yield path, expected, actual
    elif expected != actual:
        yield path, expected, actual
