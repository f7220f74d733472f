"""The Python source that the sandbox runs before any rule: the cards, missing built-ins, and the callers.

Rules cannot use a name that begins with an underscore, so they can neither access nor shadow these names.
"""

from game.engines.cards.deck import ALL_CARDS_MASK, CARD_ATTRIBUTES, CardAttributes

BUILT_IN_TYPES = (str, list, tuple, dict, set, frozenset, int, bool, float)
METHODS_BY_TYPE = {
    built_in_type.__name__: [
        name for name in dir(built_in_type) if not name.startswith("_") and callable(getattr(built_in_type, name))
    ]
    for built_in_type in BUILT_IN_TYPES
}
"""The methods of each built-in type, by the type's name."""
CLASS_METHODS = ("fromkeys", "fromhex")

CARDS_SOURCE = f"""
from dataclasses import dataclass as _dataclass
from itertools import chain as _chain, count as _count
from time import process_time as _process_time

@_dataclass(frozen=True)
class _Card:
    {"; ".join(f"{field}: object" for field in CardAttributes._fields)}
    def __contains__(self, part): return part in self.symbol
    def __str__(self): return self.symbol

_DECK = [_Card(*face) for face in {[tuple(attributes) for attributes in CARD_ATTRIBUTES]}]
_EACH_CARD = [(card, 1 << place) for place, card in enumerate(_DECK)]
_EVERY = {ALL_CARDS_MASK}
_METHODS = {{{", ".join(f"{type_name}: ' {' '.join(names)} '" for type_name, names in METHODS_BY_TYPE.items())}}}
_map, _filter, _zip, _reversed, _getattr, _hasattr = map, filter, zip, reversed, getattr, hasattr
_enumerate = enumerate
"""

# This runs after `CARDS_SOURCE`, which must alias the sandbox's own built-ins before these shadow them.
BUILT_INS_SOURCE = f"""
def zip(*columns, strict=False):
    if strict or all([isinstance(column, (list, tuple, str, range)) for column in columns]):
        return iter(_zip(*columns, strict=strict))
    return _map(lambda *row: row, *columns)

def enumerate(iterable, start=0):
    if isinstance(iterable, (tuple, list, str, range)):
        return iter(_enumerate(iterable, start))
    return _map(lambda item, number: (number, item), iterable, _count(start))

def reversed(sequence):
    return iter(_reversed(sequence))

def getattr(value, name, *default):
    if name.startswith("_"):
        raise AttributeError("A name cannot begin with an underscore")
    if _has_method(value, name):
        raise NotImplementedError(f"The sandbox cannot find a method with getattr. Write .{{name}} instead.")
    return _getattr(value, name, *default)

def hasattr(value, name):
    return _has_method(value, name) or _hasattr(value, name)

def print(*values, **options):
    pass

def _has_method(value, name):
    return f" {{name}} " in _METHODS.get(value if isinstance(value, type) else type(value), "")

def _method(owner, name, function):
    if not _has_method(owner, name):
        return _getattr(owner, name)
    if isinstance(owner, type) and name not in {CLASS_METHODS}:
        return function
    return lambda *values, **options: function(owner, *values, **options)

def _any(test, items):
    for item in items:
        if test(item):
            return True
    return False

def _all(test, items):
    for item in items:
        if not test(item):
            return False
    return True

def _flatten(function, items):
    return _chain.from_iterable(_map(function, items))
"""

SUPPLIED_METHODS = frozenset(
    {"union", "intersection", "difference"}
    | {"update", "intersection_update", "difference_update", "symmetric_difference_update"}
)
"""The methods of sets that the sandbox lacks, or that take only one argument there. Each is a function below."""
SET_METHODS_SOURCE = """
def _union(items, *others):
    return items.union(_chain(*others))

def _difference(items, *others):
    return items.difference(_chain(*others))

def _intersection(items, *others):
    common = items.copy()
    for other in others:
        common = common.intersection(other)
    return common

def _update(items, *others, **options):
    if isinstance(items, dict):
        return items.update(*others, **options)
    items.update(list(_chain(*others)))

def _intersection_update(items, *others):
    items &= _intersection(items, *others)

def _difference_update(items, *others):
    items &= _difference(items, *others)

def _symmetric_difference_update(items, other):
    items ^= set(other)
"""

CALLERS_SOURCE = """
def _explain(error):
    return f"{type(error).__name__}: {error}"[:200]

def _mask(rule, places, copy):
    line = [_DECK[place] for place in places]
    try:
        if copy:
            return sum([bit for card, bit in _EACH_CARD if rule(card, line.copy())])
        return sum([bit for card, bit in _EACH_CARD if rule(card, line)])
    except BaseException as error:
        return _explain(error)

_noted = set()

def _note(card, trait):
    _noted.add(trait)
    return card

def _sharing(trait):
    try:
        values = [trait(card) for card in _DECK]
    except Exception:
        return [bit for card, bit in _EACH_CARD]
    masks = dict.fromkeys(values, 0)
    for place, value in _enumerate(values):
        masks[value] |= 1 << place
    return [masks[value] for value in values]

def _mask_by_traits(rule, places, sharing):
    line = [_DECK[place] for place in places]
    accepted, left = 0, _EVERY
    try:
        while left:
            place = (left & -left).bit_length() - 1
            _noted.clear()
            verdict = rule(_DECK[place], line.copy())
            alike = left
            for trait in _noted:
                alike &= sharing[trait][place]
            left -= alike
            if verdict:
                accepted += alike
    except BaseException as error:
        return _explain(error)
    return accepted

def _verdict(rule, places, place):
    try:
        return bool(rule(_DECK[place], [_DECK[place] for place in places]))
    except BaseException as error:
        return _explain(error)

def _returns_only_none(rule, indexes):
    try:
        return _all(lambda card: rule(card, [_DECK[index] for index in indexes]) is None, _DECK)
    except BaseException:
        return False

def _opening(rule, length, cards):
    places, line = [], []
    try:
        for turn in range(length):
            for place in cards[turn:] + cards[:turn]:
                if rule(_DECK[place], line.copy()):
                    break
            else:
                break
            if turn == 0 and isinstance(error := _mask(rule, [], True), str):
                return [], error
            places.append(place)
            line.append(_DECK[place])
    except BaseException as error:
        return places, _explain(error)
    return places, ""
"""

PRELUDE = (CARDS_SOURCE, BUILT_INS_SOURCE, SET_METHODS_SOURCE, CALLERS_SOURCE)
