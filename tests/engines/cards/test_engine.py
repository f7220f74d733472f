import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.engines.cards.bank.rules import Rule
from game.engines.cards.config import Coaching, Config
from game.engines.cards.deal import Setup, deal_table_game
from game.engines.cards.engine import Engine, StaleActionError
from game.engines.cards.events import Event
from game.engines.cards.judge.secret import BrokenRuleError
from game.engines.cards.moves import InvalidActionError
from game.engines.cards.records.outcomes import compute_seat_outcomes
from game.engines.cards.records.replay import build_replay, verify_replay
from game.engines.core.contract import BadReplay
from game.engines.core.outcomes import Outcome
from game.engines.core.replies import IllegalMoveError
from game.engines.core.stop_reason import StopReason

CORRECT_HYPOTHESIS = "mainline[-1].rank <= card.rank"


def test_an_accepted_card_joins_the_line_and_a_rejected_one_hangs_below_it(table, play):
    engine = table()
    play(engine, "9D")
    play(engine, "2C")
    desk = engine.get_seat_view(0).desk
    assert desk.mainline == ("5H", "9D")
    assert desk.hand == ("10S", "2C", "KH", "3S")
    assert [(p.card, p.after, p.accepted, p.drawn) for p in desk.plays] == [
        ("9D", 1, True, "KH"),
        ("2C", 2, False, "3S"),
    ]
    assert engine.get_seat_turn(0) == 3


def test_play_goes_on_from_the_hand_when_the_pile_is_empty(table, play):
    engine = table()
    assert [play(engine, card).drawn for card in ("2C", "2C", "9D", "10S")] == ["KH", "3S", "JD", None]
    assert engine.get_seat_view(0).desk.hand == ("KH", "3S", "JD")


@pytest.mark.parametrize("typed", ["10S", "10s", " 10♠ ", "10 ♠\ufe0f"])
def test_a_card_is_read_however_it_is_typed(table, typed):
    assert table().parse_reply(0, {"card": typed}).card == "10S"


@pytest.mark.parametrize(
    ("typed", "fault"), [("AH", "AH is not in your hand"), ("1S", "not a card"), (7, "not a card")]
)
def test_a_refused_card_gets_a_hint_that_lists_the_hand(table, typed, fault):
    with pytest.raises(InvalidActionError, match=f"{fault}.*2C 9D 10S 2C"):
        table().parse_reply(0, {"card": typed})


@pytest.mark.parametrize("rule", ["", None, 7, "only red cards", "False", CORRECT_HYPOTHESIS + " #" + "x" * 2000])
def test_a_wrong_or_malformed_hypothesis_costs_nothing(table, play, rule):
    engine = table()
    assert not play(engine, "9D", rule).correct
    assert play(engine, "2C", CORRECT_HYPOTHESIS).correct
    assert engine.results(["Ada"]).scores == [0.99]


def test_an_indented_hypothesis_with_windows_line_ends_is_read(table, play):
    assert play(table(), "9D", "    top = mainline[-1]\r\n    return card.rank >= top.rank\r\n").correct


def test_solving_on_the_last_turn_still_earns(table, play):
    engine = table(max_turns=2)
    play(engine, "9D")
    play(engine, "2C", CORRECT_HYPOTHESIS)
    assert (engine.public.reason, engine.results(["Ada"]).scores) == ("solved", [0.5])


def test_running_out_of_turns_earns_nothing(table, play):
    engine = table(max_turns=1)
    play(engine, "9D")
    results = engine.results(["Ada"])
    assert (results.reason, results.scores, results.seats[0].early_abandonment) == ("exhausted", [0], False)
    with pytest.raises(StaleActionError):
        engine.parse_reply(0, {"card": "2C"})


def test_the_fifteenth_invalid_action_ends_only_that_seat(table):
    engine = table(seats=2)
    for _ in range(15):
        assert engine.is_playing(0)
        engine.record_invalid_action(0, "AH is not in your hand.")
    assert (engine.is_playing(0), engine.get_seat_turn(0), engine.is_over) == (False, 1, False)
    engine.retire_seat(1, "max_calls")
    results = engine.results(["Ada", "Bo"])
    assert results.reason == "exhausted"
    assert [(s.stop_condition, s.invalid_actions) for s in results.seats] == [("invalid_actions", 15), ("max_calls", 0)]


def test_teammates_play_private_copies_and_all_win_when_one_solves(table, play):
    engine = table(seats=3, deadline_seconds=1200)
    assert play(engine, "10S", seat=0).drawn == "KH"
    assert (first := play(engine, "9D", seat=1)).accepted
    assert first.drawn == "KH"
    engine.retire_seat(2, "left")
    play(engine, "2C", CORRECT_HYPOTHESIS, seat=1, at=42.5)
    results = engine.results(["Ada", "Bo", "Cy"])
    assert (results.scores, results.team_solved, results.team_capped_seconds) == ([1, 1, 1], True, 42.5)
    assert [(s.individual_reward, s.solved, s.turns_used, s.stop_condition) for s in results.seats] == [
        (0, False, 1, "teammate_solved"),
        (0.99, True, 2, "solved"),
        (0, False, 0, "left"),
    ]


def test_the_deadline_stops_everyone_once(table):
    engine = table(seats=2, deadline_seconds=1200)
    engine.stop(1203)
    engine.stop(1204)
    results = engine.results(["Ada", "Bo"])
    assert (results.reason, results.scores, results.team_capped_seconds) == ("deadline", [0, 0], 1200)
    assert len(engine.events) == 2


def test_an_assessment_changes_nothing_and_holds_after_teammates_move(table, play):
    engine = table(seats=2)
    assessment = engine.assess(0, engine.parse_reply(0, {"card": "9D"}))
    assert len(engine.events) == 1
    advanced_engine = table(seats=2)
    play(advanced_engine, "10S", seat=1)
    assert advanced_engine.commit(assessment).accepted
    with pytest.raises(StaleActionError, match="next play is turn 2"):
        advanced_engine.commit(assessment)
    play(engine, "2C", CORRECT_HYPOTHESIS, seat=1)
    with pytest.raises(StaleActionError, match="over"):
        engine.commit(assessment)


def test_a_message_reaches_the_team_and_uses_no_turn(table):
    engine = table(seats=2)
    engine.send_message(0, "<b>low cards fail</b>", at=3)
    assert [(m.seat, m.text, m.at) for m in engine.get_seat_view(1).messages] == [(0, "<b>low cards fail</b>", 3)]
    assert engine.get_seat_turn(0) == 1
    for message, hint in [(" ", "some text"), ("x" * 2001, "2,000"), (["hi"], "must be text")]:
        with pytest.raises(IllegalMoveError, match=hint):
            engine.send_message(0, message)
    with pytest.raises(IllegalMoveError, match="alone"):
        table().send_message(0, "hello")


def test_only_the_gallery_sees_the_secret_the_pile_and_teammates(table, play):
    engine = table(seats=2)
    play(engine, "9D", "card.suit == 'mine'", seat=1)
    hidden = ["rising", "Never go down", "mainline[-1]", "first_order", "KH", "JD", "mine"]

    def list_visible_words(view):
        return [word for word in hidden if word in msgspec.json.encode(view).decode()]

    assert list_visible_words(engine.get_public_view()) == list_visible_words(engine.get_seat_view(0)) == []
    assert "9D" not in msgspec.json.encode(engine.get_public_view()).decode()
    assert list_visible_words(engine.get_seat_view(1)) == ["KH", "mine"]
    assert list_visible_words(engine.get_gallery_view()) == hidden


def test_an_error_is_shown_only_if_the_seats_own_plays_caused_it(table, play):
    engine = table()
    assert "no attribute 'colour'" in play(engine, "2C", "card.colour").error
    leaking_hypothesis = (
        f"if mainline[0].symbol != '5H':\n    raise ValueError(mainline[0].symbol)\nreturn {CORRECT_HYPOTHESIS}"
    )
    hidden = play(engine, "2C", leaking_hypothesis)
    assert (hidden.correct, hidden.error) == (False, "")
    over_budget_play = play(engine, "9D", f"{CORRECT_HYPOTHESIS} and (mainline[0].rank == 5 or [0] * 10**10)")
    assert (over_budget_play.correct, over_budget_play.error) == (False, "")
    engine.stop()
    assert engine.results(["Ada"]).seats[0].unrunnable_hypotheses == 1


def test_a_seat_can_preview_at_any_time_but_sees_a_refutation_only_at_the_end(table, play):
    engine = table()
    play(engine, "9D", "card.color == 'red'")
    play(engine, "2C", "card.rank > mainline[-1].rank")
    play(engine, "10S")
    assert engine.get_seat_view(0).desk.evaluate_hypothesis("card.color == 'red'").wrong == [3]
    assert engine.get_gallery_view().find_last_mismatch(0) is None
    engine.stop()
    mismatch = engine.get_gallery_view().find_last_mismatch(0)
    assert (mismatch.hypothesis, mismatch.accepted) == ("card.rank > mainline[-1].rank", True)
    assert mismatch.card[:-1] == mismatch.mainline[-1][:-1]


def test_a_secret_that_fails_is_the_banks_fault_and_uses_no_turn():
    engine = Engine(deal_table_game(Config(), 1, [Rule("short", "not mainline or mainline[-2].is_ace")]))
    with pytest.raises(BrokenRuleError, match="IndexError"):
        engine.assess(0, engine.parse_reply(0, {"card": engine.desks[0].hand[0]}))
    assert engine.get_seat_turn(0) == 1


def test_stored_events_replay_to_the_same_state(table, play):
    @settings(max_examples=20, derandomize=True, deadline=None)
    @given(st.integers(1, 2**128), st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2)), max_size=12))
    def check_replay(seed, picks):
        engine = table(seats=2, seed=seed, hand_size=3)
        for seat, pick in picks:
            play(engine, engine.desks[seat].hand[pick], seat=seat)
        replayed_engine = Engine(msgspec.json.decode(msgspec.json.encode(engine.setup), type=Setup))
        for event in msgspec.json.decode(msgspec.json.encode(engine.events), type=list[Event]):
            replayed_engine.apply(event)
        assert replayed_engine.get_gallery_view() == engine.get_gallery_view()
        for desk in engine.desks:
            ranks = ["A23456789TJQK".index(card.replace("10", "T")[0]) for card in desk.mainline]
            assert (ranks, len(desk.hand)) == (sorted(ranks), 3)

    check_replay()


def test_a_returned_view_is_never_mutated(table, play):
    engine = table(seats=2)
    views = [engine.get_public_view(), engine.get_seat_view(0), engine.get_gallery_view()]
    before = msgspec.json.encode(views)
    play(engine, "9D")
    engine.send_message(1, "hello")
    engine.record_invalid_action(0, "No such card.")
    engine.retire_seat(1, StopReason.LEFT)
    engine.stop()
    assert msgspec.json.encode(views) == before


@pytest.mark.parametrize(
    ("reason", "finish"),
    [
        (StopReason.LEFT, Outcome.FORFEIT),
        (StopReason.MAX_CALLS, Outcome.LOST),
        (StopReason.CONTEXT_OVERFLOW, Outcome.LOST),
        (StopReason.CONTENT_FILTER, Outcome.LOST),
        (StopReason.STOPPED, Outcome.CUT_SHORT),
        (StopReason.PROVIDER_ERROR, Outcome.CUT_SHORT),
        (StopReason.ALLOWANCE, Outcome.CUT_SHORT),
    ],
)
def test_each_reason_to_retire_is_recorded_as_itself(table, reason, finish):
    engine = table(seed=3)
    engine.retire_seat(0, reason)
    results = verify_replay(msgspec.to_builtins(build_replay(engine, ["Ada"])))
    assert (results.reason, results.seats[0].stop_condition) == ("exhausted", reason)
    assert compute_seat_outcomes(engine, [])[0].finish == finish


def test_a_replay_cannot_retire_a_seat_as_solved(table):
    engine = table(seed=3)
    engine.retire_seat(0, StopReason.LEFT)
    document = msgspec.to_builtins(build_replay(engine, ["Ada"]))
    document["events"][1]["reason"] = "solved"
    with pytest.raises(BadReplay, match="cannot be retired as solved"):
        verify_replay(document)


NEAR_MISS_HYPOTHESIS = "card.rank > mainline[-1].rank"


def test_a_wrong_hypothesis_that_fits_earns_one_counterexample_on_its_third_time_running(table, play):
    engine = table(coaching=Coaching(counterexample_after=3))
    counterexamples = [play(engine, card, NEAR_MISS_HYPOTHESIS).counterexample for card in ("2C", "9D", "10S", "2C")]
    assert [bool(counterexample) for counterexample in counterexamples] == [False, False, True, False]
    assert (counterexamples[2].card[:-1], counterexamples[2].accepted) == (counterexamples[2].mainline[-1][:-1], True)
    assert engine.get_seat_view(0).desk.evaluate_hypothesis(NEAR_MISS_HYPOTHESIS).wrong == [5]


@pytest.mark.parametrize(
    ("after", "hypotheses"),
    [
        (0, [NEAR_MISS_HYPOTHESIS] * 3),
        (3, [NEAR_MISS_HYPOTHESIS, "", NEAR_MISS_HYPOTHESIS]),
        (3, ["card.color == 'red'"] * 3),
        (3, [""] * 3),
        (3, ["?"] * 3),
    ],
    ids=["off", "not running", "does not fit", "empty", "does not run"],
)
def test_other_hypotheses_earn_no_counterexample(table, play, after, hypotheses):
    engine = table(coaching=Coaching(counterexample_after=after))
    plays = [play(engine, card, rule) for card, rule in zip(("2C", "9D", "10S"), hypotheses, strict=True)]
    assert [play_event.counterexample for play_event in plays] == [None] * 3


def test_the_verifier_checks_a_counterexample(table, play):
    engine = table(seed=3, coaching=Coaching(counterexample_after=1))
    card = next(card for card in engine.desks[0].hand if card[:-1] != engine.public.starter[:-1])
    assert play(engine, card, NEAR_MISS_HYPOTHESIS).counterexample
    engine.stop()
    document = msgspec.to_builtins(build_replay(engine, ["Ada"]))
    assert verify_replay(document).reason == "deadline"
    document["events"][1]["counterexample"]["accepted"] = False
    with pytest.raises(BadReplay, match="counterexample"):
        verify_replay(document)
