"""Every way in which a seat's game can end, through the end card, the review, the profile and the export."""

from dataclasses import dataclass, replace

import pytest

from game.models import LanguageModel, User
from game.services.tables.refereeing import moderation, submissions
from game.services.tables.seating import joining
from game.services.tables.storage import store
from tests.factories import (
    ADA,
    BEN,
    advance_to_deadline,
    create_client,
    create_table,
    export_rows,
    get_page_text,
    play_to_end,
    run_referee,
    submit_strips_move,
)
from tests.research.llm.playing import play_model_table
from tests.research.llm.provider import MockError, MockProvider

OUTAGE_MESSAGE = "The provider was down."
TRANSACTIONAL_DB = pytest.mark.django_db(transaction=True)
"""A model's turn uses the database from other threads."""
pytestmark = pytest.mark.django_db


def create_strips_table(*seats, **settings):
    return create_table(*seats, **{"preset": "quick", "seed": 3} | settings)


def submit_correct_rule(code, player):
    setup = store.load_table(code).setup
    submissions.submit_reply(code, player, 1, {"card": setup.deal.hand[0], "rule": setup.rule.code})
    run_referee(code)


def submit_correct_answers(code, players):
    while (table := store.load_table(code)).live:
        for player in players:
            submit_strips_move(
                code, player, answers=[str(verdict) for verdict in table.match.get_gallery_view().truth or ()]
            )


def play_strips_to_win(ada, clock):
    code = create_strips_table(ada)
    submit_correct_answers(code, [ada])
    return code


def play_strips_to_tie(ada, clock):
    code = create_strips_table(ada, BEN)
    submit_correct_answers(code, [ada, BEN])
    return code


def leave_strips_game(ada, clock):
    code = create_strips_table(ada, BEN)
    submit_strips_move(code, ada)
    submit_strips_move(code, BEN)
    joining.leave_table(code, ada)
    return play_to_end(code, BEN).episode.code


def leave_solo_strips_game(ada, clock):
    code = create_strips_table(ada)
    joining.leave_table(code, ada)
    return code


def miss_all_strips_turns(ada, clock):
    code = create_strips_table(ada)
    while advance_to_deadline(code, clock).live:
        pass
    return code


def replace_strips_player(ada, clock):
    code = create_strips_table(ada, BEN)
    moderation.remove_player(code, store.load_table(code).seats[0].pk)
    return play_to_end(code, BEN).episode.code


def stop_strips_game(ada, clock):
    code = create_strips_table(ada)
    moderation.stop_table(code)
    return code


def expire_strips_play_clock(ada, clock):
    code = create_strips_table(ada, turn_seconds=None)
    submit_strips_move(code, ada)
    return advance_to_deadline(code, clock).episode.code


def play_with_provider_outage(ada, clock, **settings):
    with MockProvider(lambda request: MockError(502)) as provider:
        fields = {"provider": "compatible", "model": "m", "base_url": provider.url}
        LanguageModel.objects.create(name="frail", daily_calls=100, **fields)
        return play_model_table(create_table("model:frail", host=ada, **settings), clock).episode.code


def play_strips_with_provider_outage(ada, clock):
    return play_with_provider_outage(ada, clock, preset="quick")


def play_cards_with_provider_outage(ada, clock):
    return play_with_provider_outage(ada, clock, game="cards")


def play_cards_to_win(ada, clock):
    code = create_table(ada, game="cards")
    submit_correct_rule(code, ada)
    return code


def play_cards_to_teammate_win(ada, clock):
    code = create_table(ada, BEN, game="cards")
    submit_correct_rule(code, BEN)
    return code


def leave_cards_game(ada, clock):
    code = create_table(ada, BEN, game="cards")
    joining.leave_table(code, ada)
    submit_correct_rule(code, BEN)
    return code


def leave_solo_cards_game(ada, clock):
    code = create_table(ada, game="cards")
    joining.leave_table(code, ada)
    return code


def replace_cards_player(ada, clock):
    code = create_table(ada, BEN, game="cards")
    moderation.remove_player(code, store.load_table(code).seats[0].pk)
    submit_correct_rule(code, BEN)
    return code


def stop_cards_game(ada, clock):
    code = create_table(ada, game="cards")
    moderation.stop_table(code)
    return code


def expire_cards_play_clock(ada, clock):
    return advance_to_deadline(create_table(ada, game="cards"), clock).episode.code


@dataclass
class ExpectedEnding:
    finish: str
    message: str
    """Text that the end card, or a notice above it, must contain."""
    bot_turns: int = 0
    forfeit: str = ""
    stop: str | None = None


ENDINGS = {
    play_strips_to_win: ExpectedEnding("won", "You won"),
    play_strips_to_tie: ExpectedEnding("tied", "tie"),
    leave_strips_game: ExpectedEnding("forfeit", "left the game", bot_turns=11, forfeit="left the game"),
    leave_solo_strips_game: ExpectedEnding("forfeit", "left the game", forfeit="left the game"),
    miss_all_strips_turns: ExpectedEnding("forfeit", "missed a test", bot_turns=12, forfeit="missed a test"),
    replace_strips_player: ExpectedEnding("forfeit", "by an admin", bot_turns=12, forfeit="was removed by an admin"),
    stop_strips_game: ExpectedEnding("cut-short", "An admin stopped the game"),
    expire_strips_play_clock: ExpectedEnding("cut-short", "The play clock ran out"),
    play_strips_with_provider_outage: ExpectedEnding("forfeit", OUTAGE_MESSAGE, bot_turns=12, forfeit="missed a test"),
    play_cards_with_provider_outage: ExpectedEnding("cut-short", OUTAGE_MESSAGE, stop="provider_error"),
    play_cards_to_win: ExpectedEnding("won", "solved", stop="solved"),
    play_cards_to_teammate_win: ExpectedEnding("won", "solved", stop="teammate_solved"),
    leave_cards_game: ExpectedEnding("forfeit", "left", forfeit="left the game", stop="left"),
    leave_solo_cards_game: ExpectedEnding("forfeit", "left", forfeit="left the game", stop="left"),
    replace_cards_player: ExpectedEnding("forfeit", "admin", forfeit="was removed by an admin", stop="stopped"),
    stop_cards_game: ExpectedEnding("cut-short", "An admin stopped the game", stop="stopped"),
    expire_cards_play_clock: ExpectedEnding("cut-short", "The play clock ran out", stop="deadline"),
}


@pytest.mark.parametrize(
    "ending",
    [
        pytest.param(ending, marks=TRANSACTIONAL_DB) if ENDINGS[ending].message == OUTAGE_MESSAGE else ending
        for ending in ENDINGS
    ],
)
def test_each_ending_is_reported_correctly_everywhere(ending, clock, admin_client):
    user, expected = User.objects.create_user("ada"), ENDINGS[ending]
    code = ending(replace(ADA, user_id=user.pk), clock)
    client = create_client("ada", user)
    end_card, review, profile = (
        get_page_text(client.get(path)) for path in (f"/t/{code}/", f"/t/{code}/review/", "/u/ada/")
    )

    row = export_rows(admin_client, "seats", "jsonl")[0]
    player = "frail (model)" if expected.message == OUTAGE_MESSAGE else "ada"
    assert (row["player"], row["finish"], row["forfeit"]) == (player, expected.finish, expected.forfeit)
    assert (row["botTurns"], row.get("stopCondition")) == (expected.bot_turns, expected.stop)
    assert row["interruption"] == (OUTAGE_MESSAGE if expected.message == OUTAGE_MESSAGE else "")
    assert (row["place"] is None) == (expected.finish == "forfeit")
    assert client.get(f"/api/v1/episodes/{code}/").json()["placings"][0]["finish"] == expected.finish

    assert expected.message in end_card
    assert expected.forfeit in profile.lower()
    assert ("won" in profile.lower().split()) == (expected.finish == "won")
    for text in (end_card, review):
        assert expected.finish == "won" or "You won" not in text
    if expected.bot_turns:
        for text in (end_card, review, profile):
            assert f"{expected.bot_turns} of" in text
