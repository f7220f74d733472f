"""The replay file, `eleusis.puzzle.replay.v1`: building one, and verifying one by regenerating and replaying it."""

import re
from collections.abc import Sequence
from typing import Final, Literal

import msgspec

from game.common.structs import JsonStruct
from game.engines.core.contract import BadReplay, Recording, SetupParams
from game.engines.core.replies import quote_value
from game.engines.core.stop_reason import RETIREMENTS, StopReason
from game.engines.core.verification import require_equal_fields, run_recorded_events
from game.engines.puzzle.draws import Setup, draw_setup
from game.engines.puzzle.engine import Engine
from game.engines.puzzle.events import End, Event, Invalid, Play
from game.engines.puzzle.results import Results

PROTOCOL: Final = "eleusis.puzzle.replay.v1"


class Replay(JsonStruct, kw_only=True):
    """A whole puzzle. `policyNames` has one entry, which says who or what played."""

    protocol: Literal["eleusis.puzzle.replay.v1"]
    policy_names: list[str]
    setup: Setup
    events: list[Event]
    results: Results


def build_replay(engine: Engine, names: Sequence[str]) -> Replay:
    return Replay(
        protocol=PROTOCOL,
        policy_names=list(names),
        setup=engine.setup,
        events=engine.events,
        results=engine.results(names),
    )


def parse_recording(document: object) -> Recording:
    replay = msgspec.convert(document, Replay)
    return Recording(setup=replay.setup, events=replay.events, names=replay.policy_names)


def verify_replay(document: object) -> Results:
    """Return a replay's recomputed results, if the file agrees with the rules throughout."""
    try:
        replay = msgspec.convert(document, Replay)
    except msgspec.ValidationError as error:
        raise BadReplay(f"not an {PROTOCOL} file: {error}") from None
    setup = replay.setup
    if len(replay.policy_names) != 1 or len(setup.aliases) != 1:
        raise BadReplay("policyNames and setup.aliases must each have one entry")
    if not re.fullmatch(r"-?[0-9]{1,100}", setup.seed):
        raise BadReplay(f"setup.seed is {quote_value(setup.seed)}, which is not a whole number")
    expected_setup = draw_setup(SetupParams(setup.config, int(setup.seed), seat_count=1))
    require_equal_fields("setup", setup, msgspec.structs.replace(expected_setup, aliases=setup.aliases))
    results = run_recorded_events(Engine(replay.setup), replay.events, _replay_event).results(replay.policy_names)
    require_equal_fields("results", replay.results, results)
    return results


def _replay_event(engine: Engine, event: Event) -> None:
    match event:
        case Play():
            move = engine.parse_reply(0, {"experiment": event.experiment, "guess": event.guess})
            engine.commit(engine.assess(0, move), event.at)
        case Invalid():
            engine.record_invalid_action(0, event.hint, event.at)
        case End() if event.stop in {StopReason.DEADLINE, *RETIREMENTS}:
            engine.retire_seat(0, event.stop, event.at)
