import json

import pytest

from game.common.structs import to_json
from game.engines.core.contract import BadReplay
from game.engines.strips.config import PRESETS, Config
from game.engines.strips.game import STRIPS
from game.engines.strips.records.replay import verify_replay
from game.research.runner.headless import play_headless_match

BOTS = ["openbook", "hoarder", "openbook", "strategist", "freerider"]


@pytest.fixture
def replay():
    return json.loads(
        to_json(STRIPS.records.build_replay(play_headless_match(STRIPS, PRESETS["quick"].config, BOTS, 3), BOTS))
    )


def find_first_event(replay, kind):
    return next((index, event) for index, event in enumerate(replay["events"]) if event["kind"] == kind)


@pytest.mark.parametrize(
    ("kind", "field", "change"),
    [
        ("experiment", "verdict", {"pass": "fail", "fail": "pass"}.get),
        ("experiment", "cost", lambda cost: cost - 1),
        ("experiment", "strip", lambda strip: "RRRRR"),
        ("disclose", "mode", lambda mode: "duplicate"),
        ("test", "truth", lambda truth: [{"pass": "fail", "fail": "pass"}[truth[0]], *truth[1:]]),
        ("test", "strips", lambda strips: strips[1:]),
        ("answer", "correct", lambda correct: correct + 1),
        ("answer", "answers", lambda answers: answers[1:]),
        ("settle", "pool", lambda pool: [pool[0] + 1e-5, *pool[1:]]),
        ("settle", "citations", lambda citations: [*citations, {"author": 0, "by": 1, "strip": "RRRR", "amount": 1}]),
        ("end", "closest", lambda seat: seat + 1),
    ],
)
def test_one_changed_value_is_rejected_at_its_event(replay, kind, field, change):
    index, event = find_first_event(replay, kind)
    event[field] = change(event[field])
    with pytest.raises(BadReplay, match=rf"event {index} \({kind}\)"):
        verify_replay(replay)


def test_changed_results_are_rejected(replay):
    replay["results"]["scores"][2] += 0.01
    with pytest.raises(BadReplay, match=r"results: scores\[2\]"):
        verify_replay(replay)


def test_no_event_can_be_dropped_or_duplicated(replay):
    events = replay["events"]
    for index in range(len(events)):
        for changed_events in (events[:index] + events[index + 1 :], events[: index + 1] + events[index:]):
            with pytest.raises(BadReplay):
                verify_replay(replay | {"events": changed_events})


def test_disclosures_may_be_interleaved_with_actions(replay):
    expected, start = verify_replay(replay), find_first_event(replay, "disclose")[0]
    end = next(index for index in range(start, 99) if "seat" not in replay["events"][index])
    replay["events"][start:end] = sorted(replay["events"][start:end], key=lambda event: event["seat"])
    assert verify_replay(replay) == expected


@pytest.fixture
def race():
    bots = ["strategist", "professor", "postdoc", "student", "strategist"]
    return json.loads(
        to_json(STRIPS.records.build_replay(play_headless_match(STRIPS, PRESETS["race"].config, bots, 3), bots))
    )


@pytest.mark.parametrize(
    ("constants", "version"),
    [({}, 1), ({"rounds": 3}, 2), ({"catalogue": "starter"}, 2), ({"notebook": "none"}, 2), ({"machines": 2}, 2)],
)
def test_version_1_is_written_whenever_it_can_describe_the_game(constants, version):
    engine = play_headless_match(STRIPS, Config(**{"rounds": 4} | constants), BOTS, 3)
    assert STRIPS.records.build_replay(engine, BOTS).protocol == f"eleusis.replay.v{version}"


@pytest.mark.parametrize(
    ("kind", "change", "expected_error"),
    [
        ("claim", {"amount": 99}, "amount is 99"),
        ("claim", {"seat": 7}, "seat is 7"),
        ("machine", {"truth": ["fail"]}, r"truth\[0\]"),
        ("machine", {"strips": []}, "must have 1 different strips"),
        ("experiment", {"claim": "reddish"}, "not a rule's name"),
        ("experiment", {"claim": "STARTS R", "fallback": True}, "may not claim"),
        ("experiment", {"hypothesis": "reds"}, "hypothesis is 'reds'"),
    ],
)
def test_a_changed_race_is_rejected_at_the_event(race, kind, change, expected_error):
    index, event = find_first_event(race, kind)
    event.update(change)
    with pytest.raises(BadReplay, match=rf"event {index} \({kind}\).*{expected_error}"):
        verify_replay(race)


def test_a_second_claim_on_one_machine_is_rejected(race):
    for event in race["events"]:
        if event["kind"] in ("experiment", "skip"):
            event["claim"] = "STARTS R"
    with pytest.raises(BadReplay, match="may not claim"):
        verify_replay(race)


@pytest.mark.parametrize(
    ("rule_indices", "expected_error"), [([0, 1], "lacks machine 3"), ([0, 1, 1], "different"), ([], "different")]
)
def test_each_machine_needs_a_rule_of_its_own(race, rule_indices, expected_error):
    for key in ("ruleIds", "ruleTexts"):
        race["config"][key] = [race["config"][key][index] for index in rule_indices]
    with pytest.raises(BadReplay, match=expected_error):
        verify_replay(race)
