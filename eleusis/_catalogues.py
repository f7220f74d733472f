"""The rules that a Strips machine may have."""

from dataclasses import dataclass, field
from functools import cache

from game.engines.strips import catalogue as catalogues
from game.engines.strips.strip import STRIP_INDICES


@dataclass(frozen=True, kw_only=True)
class Rule:
    """`name` is the value to use in a claim or a hypothesis. `passing` is the set of strips that the rule passes."""

    id: int
    name: str
    meaning: str
    passing: frozenset[str] = field(repr=False)


@cache
def catalogue(name: str = "classic") -> tuple[Rule, ...]:
    """Return the rules of the catalogue that an observation's `config["catalogue"]` names."""
    return tuple(
        Rule(
            id=rule.id,
            name=rule.name,
            meaning=rule.meaning,
            passing=frozenset(strip for strip, index in STRIP_INDICES.items() if rule.truth_table >> index & 1),
        )
        for rule in catalogues.get_catalogue(name).rules
    )
