"""Cleaning typed nicknames, and comparing names by appearance."""

import unicodedata
from collections.abc import Iterable
from itertools import chain, count

import disarm

from game.engines.core.replies import parse_text_field
from game.engines.registry import GAMES

MAX_NICKNAME_LENGTH = 24
GUEST_SUFFIX = " (guest)"
"""Appended to a guest's name, so that it never equals an account's username."""

# What `disarm.skeleton_key` keeps apart: Arabic and Persian yeh and kaf, and two symbols that render as nothing.
EXTRA_CONFUSABLES = str.maketrans("\u064a\u0649\u0643", "\u06cc\u06cc\u06a9", "\ufffc\U0001d159")


def get_skeleton(name: str) -> str:
    """Return a key that is equal for names that look alike (Unicode TR39), ignoring case and spaces."""
    skeleton = disarm.skeleton_key(name, digit_policy="tr39")
    return skeleton.translate(EXTRA_CONFUSABLES).replace(" ", "").replace("rn", "m")


def clean_nickname(text: str) -> str:
    """Remove the invisible grapheme clusters from `text`. The result is empty if nothing visible remains.

    Joiners and variation selectors extend the preceding cluster, so Persian words and emoji sequences are preserved.
    """
    clusters = disarm.grapheme_split(parse_text_field(text, "nickname", MAX_NICKNAME_LENGTH, one_line=True))
    return " ".join("".join(cluster for cluster in clusters if cluster == " " or _is_visible(cluster)).split())


def _is_visible(cluster: str) -> bool:
    """Test for a letter, number, punctuation mark or symbol. An emoji newer than `unicodedata` has category Cn."""
    categories = map(unicodedata.category, get_skeleton(cluster))
    return any(category[0] in "LNPS" or category == "Cn" for category in categories)


def format_bot_name(bot: str) -> str:
    return f"{bot.capitalize()} bot"


BOT_SKELETONS = tuple({get_skeleton(format_bot_name(bot)) for game in GAMES.values() for bot in game.players.bots})


def resembles_bot_name(name: str) -> bool:
    """Compare by prefix, since a bot's name may be numbered and a long name is truncated."""
    return get_skeleton(name).startswith(BOT_SKELETONS)


def deduplicate_name(name: str, other_names: Iterable[str]) -> str:
    """Return `name`, numbered from 2 if it looks like one of `other_names`. The number precedes `GUEST_SUFFIX`."""
    skeletons = {get_skeleton(other.removesuffix(GUEST_SUFFIX)) for other in other_names}
    stem = name.removesuffix(GUEST_SUFFIX)
    candidates = chain([stem], (f"{stem} {number}" for number in count(2)))
    return next(candidate for candidate in candidates if get_skeleton(candidate) not in skeletons) + name.removeprefix(
        stem
    )
