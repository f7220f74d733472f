import json

import msgspec
import pytest
from msgspec.structs import replace

from game.engines.cards.judge.equivalence import FIRST_JUDGE_VERSION, JUDGE_VERSION, Judgement
from game.engines.cards.records.replay import build_replay, verify_replay
from game.engines.core.contract import BadReplay


@pytest.fixture
def document(table, play):
    engine = table(seats=3, seed=2**127 + 5, deadline_seconds=1200)
    play(engine, engine.desks[0].hand[0], "card.colour", at=1)
    engine.record_invalid_action(1, "AH is not in your hand.", at=2)
    engine.send_message(1, "I think it rises", at=3)
    engine.retire_seat(2, "left", at=4)
    play(engine, engine.desks[1].hand[1], "card.rank >= mainline[-1].rank", seat=1, at=5)
    return json.loads(msgspec.json.encode(build_replay(engine, ["Ada", "Bo", "Cy"])))


def test_a_recorded_game_verifies(document):
    results = verify_replay(document)
    assert (results.scores, results.team_capped_seconds) == ([1, 1, 1], 5)


@pytest.mark.parametrize(
    ("tamper", "fault"),
    [
        (lambda d: d["events"][1].update(accepted=not d["events"][1]["accepted"]), r"event 1 \(play\): accepted"),
        (lambda d: d["events"][5].update(rule="True"), r"event 5 \(play\): correct"),
        (lambda d: d["events"][1].update(card="1X"), "event 1 .*not a card"),
        (lambda d: d["events"][3].update(seat=9), "event 3 .*no seat 9"),
        (lambda d: d["events"].pop(), "stop after 6"),
        (lambda d: d["events"].append(d["events"][-1]), "event 7 .*cannot happen"),
        (lambda d: d["setup"]["deal"]["pile"].reverse(), "setup.deal: pile"),
        (lambda d: d["setup"]["rule"].update(code="import os"), "setup.rule"),
        (lambda d: d["results"].update(scores=[1, 1, 0]), "results: scores"),
        (lambda d: d["results"].update(batteryVersion=0), "battery 0"),
        (lambda d: d["events"][1].update(judgeVersion=99), "event 1 .*judged by judge 99"),
        (lambda d: d["policyNames"].pop(), "every seat"),
        (lambda d: d.pop("setup"), "not an eleusis.cards.replay.v1 file"),
    ],
)
def test_an_altered_replay_is_rejected_at_its_first_error(document, tamper, fault):
    tamper(document)
    with pytest.raises(BadReplay, match=fault):
        verify_replay(document)


CORRECT_HYPOTHESIS = "rule = lambda card, mainline: card.rank >= mainline[-1].rank"


def play_with_judgement(engine, hypothesis, judgement):
    assessment = engine.assess(0, engine.parse_reply(0, {"card": engine.desks[0].hand[0], "rule": hypothesis}))
    engine.commit(replace(assessment, judgement=judgement))


def export_replay(engine):
    return json.loads(msgspec.json.encode(build_replay(engine, ["Ada"])))


def test_a_game_that_spans_an_upgrade_keeps_each_judges_judgement(table, play):
    engine = table(seed=5)
    play_with_judgement(
        engine,
        CORRECT_HYPOTHESIS,
        Judgement(correct=False, error="The rule gives no answer.", version=FIRST_JUDGE_VERSION),
    )
    play(engine, engine.desks[0].hand[0], CORRECT_HYPOTHESIS)
    document = export_replay(engine)
    assert [event.get("judgeVersion") for event in document["events"][1:3]] == [None, JUDGE_VERSION]
    results = verify_replay(document)
    assert (results.scores, results.judge_version) == ([0.99], JUDGE_VERSION)

    document["events"][1]["judgeVersion"] = JUDGE_VERSION
    with pytest.raises(BadReplay, match=r"event 1 \(play\): correct"):
        verify_replay(document)


def test_a_win_under_the_first_judge_stands_only_if_that_judge_could_have_given_it(table):
    engine = table(seed=5)
    hypothesis = "card.rank >= (c.rank for c in mainline)[-1]"
    play_with_judgement(engine, hypothesis, Judgement(correct=True, version=FIRST_JUDGE_VERSION))
    document = export_replay(engine)
    assert "judgeVersion" not in document["results"]
    assert verify_replay(document).scores == [1]

    document["events"][1]["rule"] = "True"
    with pytest.raises(BadReplay, match=r"event 1 \(play\): correct"):
        verify_replay(document)


def test_a_hypothesis_that_ran_out_of_budget_on_a_slower_machine_stays_wrong(table):
    engine = table(seed=5, max_turns=1)
    play_with_judgement(engine, CORRECT_HYPOTHESIS, Judgement(correct=False, unrunnable=True))
    assert verify_replay(export_replay(engine)).scores == [0]
