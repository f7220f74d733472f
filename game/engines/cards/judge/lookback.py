"""Infers from a rule's syntax how much of the mainline it reads, so equivalent lines are run only once."""

import ast
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import lcm

from game.engines.cards.deck import EncodedLine
from game.engines.cards.judge.syntax import has_decorator


@dataclass(frozen=True)
class Lookback:
    depth: int | None
    """How many trailing cards the rule reads. None if it has a reference to the list, and so might mutate it."""
    period: int = 0
    """The rule reads the line's length only modulo this. 0 if it reads the exact length."""

    def get_cache_key(self, line: EncodedLine) -> object:
        """Return a key that two lines share only if the rule cannot distinguish them."""
        if self.depth is None or not line:
            return line
        return line[-self.depth :] if self.depth else b"", len(line) % self.period if self.period else len(line)


def infer_lookback(
    parents: Mapping[ast.AST, ast.AST], line_names: Collection[str], bound_names: Collection[str]
) -> Lookback:
    """Any use but `line[-k]`, `line[-k:]`, `len(line)` and an emptiness test gives an unbounded `depth`."""
    if has_decorator(parents):  # A decorator can pass the line to code that binds it to another name.
        return Lookback(None)
    depth, period = 0, 1
    for node, parent in parents.items():
        if not (isinstance(node, ast.Name) and node.id in line_names):
            continue
        match parent:
            case ast.UnaryOp(op=ast.Not()):
                pass
            case ast.If() | ast.IfExp() if parent.test is node:
                pass
            case ast.Subscript(ctx=ast.Load()) if parent.value is node and (
                offset := _get_negative_offset(parent.slice)
            ):
                depth = max(depth, offset)
            case ast.Call(func=ast.Name(id="len")) if "len" not in bound_names:
                period = lcm(period, _get_modulus(parents[parent]))
            case _:
                return Lookback(None)
    return Lookback(depth, period)


def _get_negative_offset(index: ast.expr | None) -> int:
    match index:
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(offset))):
            return offset
        case ast.Slice(upper=None, step=None):
            return _get_negative_offset(index.lower)
    return 0


def _get_modulus(node: ast.AST) -> int:
    match node:
        case ast.BinOp(op=ast.Mod(), right=ast.Constant(value=int(modulus))):
            return modulus
    return 0
