import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.engines.core.replies import IllegalMoveError
from game.research.llm.call import ChatMessage
from game.research.llm.parsing import parse_reply

DRAFT, FINAL = '{"experiment": "RRRR"}', '{"experiment": "GGGG", "notes": "a } and a {\\"quote"}'


def parse_move(text, **fields):
    return parse_reply(ChatMessage("assistant", text, **fields), "experiment")


@pytest.mark.parametrize(
    "text",
    [
        FINAL,
        f"Here you go:\n```json\n{FINAL}\n```\nGood luck!",
        f"<think>Maybe {DRAFT}, or {{'x'</think>{FINAL}",
        f"so perhaps {DRAFT}</THINKING>\n{FINAL}",
        f"{DRAFT}\nWait, that is known. Instead:\n{FINAL}",
        f'{{"experiment": RRRR}} Sorry: {FINAL}',
        f'The set {{R, B}} matters. {FINAL} Confidence: {{"p": 0.9}}',
    ],
)
def test_the_last_whole_move_is_read(text):
    assert parse_move(text)["experiment"] == "GGGG"


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("I will try RBGY and publish.", "no JSON object"),
        ('{"hypothesis": "reds"}', 'with "experiment"'),
        (f"<think>I could send {DRAFT}", "before it was finished"),
        (f"<think>{DRAFT}</think>", "no JSON object"),
        (f'{DRAFT} No, rather {{"experiment": "GG', "could not be read"),
        (f"{DRAFT} No, rather {{experiment: GGGG}}", "could not be read"),
        ('{"experiment": ' + "[" * 19_000, "could not be read"),
    ],
    ids=range(7),
)
def test_no_move_is_guessed(text, hint):
    with pytest.raises(IllegalMoveError, match=hint):
        parse_move(text)


def test_a_reply_cut_off_at_the_token_limit_is_no_move():
    with pytest.raises(IllegalMoveError, match="before it was finished"):
        parse_move(DRAFT, cut_off=True)


@given(st.text(st.characters(exclude_characters="{<")), st.text(st.characters(exclude_characters="<")))
def test_any_move_survives_any_prose_around_it(prose, notes):
    move = {"experiment": "RBGY", "notes": notes}
    assert parse_move(f"{prose}{json.dumps(move)}{prose}") == move
