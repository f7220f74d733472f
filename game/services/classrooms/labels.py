"""Students' labels: normalizing them, and matching what a student types to them."""

import re
import unicodedata
from collections.abc import Container, Iterable
from itertools import count

from game.common.formatting import UNPRINTABLE
from game.models.classroom import MAX_LABEL_LENGTH

type LabelKey = tuple[str, ...]

BASE_LETTERS = str.maketrans(
    {"ø": "o", "ı": "i", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "ə": "e", "æ": "ae", "œ": "oe", "þ": "th"}
)
"""Latin letters that have no Unicode decomposition, and what a keyboard without them types."""
INVISIBLE = re.compile("[\u00ad\u034f\u115f\u1160\u200b-\u200f\u2060-\u2064\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0]")
DIACRITICS = re.compile("[\u0300-\u036f'\u2019\u02bb\u02bc]")
WORD_SEPARATORS = re.compile(r"[\s,;.()…\u2010-\u2015-]+")
GENERATIONAL_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv)\.?", re.IGNORECASE)
QUALIFIER = re.compile(r" \([^()]*\)$")
"""The suffix that distinguishes two students with one name, as in `Wei Zhang (1002)`."""


def normalize_label(text: str) -> str:
    return " ".join(UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", text)).split()).strip("\ufeff\u200b ")


def reorder_name(name: str) -> str:
    """Turn `Lee, Sam` into `Sam Lee`. `Sam Lee, Jr.` is already in that order."""
    match [part.strip() for part in name.split(",")]:
        case [last, first] if not GENERATIONAL_SUFFIX.fullmatch(first):
            return f"{first} {last}".strip()
        case _:
            return name


def get_exact_key(label: str) -> LabelKey:
    """Ignore only case, punctuation and invisible characters. This key is unique in a class, and empty if blank."""
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", reorder_name(label))).casefold()
    return tuple(word for word in WORD_SEPARATORS.split(text) if word)


def _get_unaccented_key(label: str) -> LabelKey:
    words = (unicodedata.normalize("NFKD", word) for word in get_exact_key(label))
    return tuple(DIACRITICS.sub("", word).translate(BASE_LETTERS) for word in words)


def _get_unordered_key(label: str) -> LabelKey:
    """Numbers keep their order, since `1-2` and `2-1` are different IDs."""
    return tuple(sorted(_get_unaccented_key(label), key=lambda word: "" if word.isdecimal() else word))


def find_matches(label_input: str, labels: Iterable[str]) -> list[str]:
    """Return the labels closest to `label_input`: equal, else equal but for accents, else in any word order."""
    candidates = [(label, QUALIFIER.sub("", label)) for label in labels]
    for get_key in (get_exact_key, _get_unaccented_key, _get_unordered_key):
        key = get_key(label_input)
        if matches := [label for label, name in candidates if key == get_key(label) or key == get_key(name)]:
            return matches
    return []


def add_qualifier(name: str, qualifier: str) -> str:
    suffix = f" ({qualifier})"
    return name[: MAX_LABEL_LENGTH - len(suffix)] + suffix


def make_unique(label: str, used_keys: Container[LabelKey]) -> str:
    """Return `label`, followed by the lowest number from 2 that makes it unique if its exact key is in `used_keys`."""
    if get_exact_key(label) not in used_keys:
        return label
    numbered = (f"{label[: MAX_LABEL_LENGTH - 4]} {number}" for number in count(2))
    return next(candidate for candidate in numbered if get_exact_key(candidate) not in used_keys)
