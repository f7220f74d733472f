"""The verdicts that a player has seen, and the rules that are consistent with them."""

from collections.abc import Iterable

from game.common.structs import JsonStruct
from game.engines.strips.catalogue import Catalogue, Rule
from game.engines.strips.strip import Strip, Verdict


class Fact(JsonStruct):
    strip: Strip
    verdict: Verdict


def list_consistent_rules(catalogue: Catalogue, facts: Iterable[Fact]) -> list[Rule]:
    """List the catalogue's rules that agree with every fact."""
    rules = catalogue.all_rules
    for fact in facts:
        rules &= catalogue.rules_by_verdict[fact.verdict][fact.strip]
    return catalogue.list_rules(rules)
