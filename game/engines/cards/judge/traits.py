"""Tracks what a rule reads of the card, so that cards which it cannot distinguish are run only once.

A trait is one expression over the card, such as `card.rank % 2`. Each call of the rule records the traits that it
reads. Any other card with the same values for them would take the same path through the code, and so gets the same
verdict without a call.
"""

import ast
from collections.abc import Collection, Mapping

from game.engines.cards.deck import CardAttributes
from game.engines.cards.judge.syntax import has_decorator


def insert_trait_tracking(parents: Mapping[ast.AST, ast.AST], card_names: Collection[str]) -> tuple[str, ...]:
    """Instrument each read of the card, in place, and return the traits. Return () if that is not possible."""
    # A decorator can give the card another name, and a pattern cannot hold a call.
    if has_decorator(parents) or any(isinstance(node, ast.pattern) for node in parents):
        return ()
    trait_indexes: dict[str, int] = {}
    for node, parent in parents.items():
        if isinstance(node, ast.Name) and node.id in card_names and isinstance(node.ctx, ast.Load):
            trait = "card.symbol"  # Any other use of the card may read all of it.
            if isinstance(parent, ast.Attribute) and parent.attr in CardAttributes._fields:
                trait = _extend_trait(f"card.{parent.attr}", parent, parents)
            node.id = f"_note({node.id}, {trait_indexes.setdefault(trait, len(trait_indexes))})"
    return tuple(trait_indexes)


def _extend_trait(trait: str, node: ast.AST, parents: Mapping[ast.AST, ast.AST]) -> str:
    """Extend `trait` through each enclosing remainder by a constant, or comparison with constants."""
    match parent := parents[node]:
        case ast.Compare(comparators=[comparator]) if parent.left is node and _is_constant(comparator):
            return ast.unparse(ast.Compare(ast.Name(trait), parent.ops, [comparator]))
        case ast.BinOp(op=ast.Mod(), right=ast.Constant(value=int(modulus))):
            return _extend_trait(f"{trait} % {modulus}", parent, parents)
    return trait


def _is_constant(node: ast.expr) -> bool:
    items = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]
    return all(isinstance(item, ast.Constant) for item in items)
