"""The rule language: translates a player's code into one function for the sandbox. Nothing here runs it."""

import ast
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from game.engines.cards.judge.lookback import Lookback, infer_lookback
from game.engines.cards.judge.rewriting import needs_rewriting, rewrite_function
from game.engines.cards.judge.syntax import build_parent_map, collect_bound_names, parse_rule_code
from game.engines.cards.judge.traits import insert_trait_tracking

MAX_CODE_LENGTH = 2000
LANGUAGE_GUIDE = f"""\
A rule is Python, of at most {MAX_CODE_LENGTH:,} characters, that says whether `card` may follow `mainline`, \
the list of \
accepted cards, oldest first. Write an expression, a function body with `return`, or a function of \
`(card, mainline)` or `(card)`. A hypothesis is never tried on an empty mainline.
A card has `rank` (1 to 13, ace low), `rank_label` ("A", "2" to "10", "J", "Q", "K"), `suit` ("hearts", "diamonds", \
"clubs", "spades"), `suit_symbol` ("H", "D", "C", "S"), `color` ("red", "black"), `symbol` (such as "10S"), \
`is_face` and `is_ace`. `"H" in card` looks in its symbol.
Loops, lambdas, comprehensions, generator expressions, inner functions and the pure built-ins and methods work as \
usual. Imports, classes, `global`, `del`, `yield`, `async`, mutable default arguments, assignment to attributes and \
names that begin with an underscore do not. A set keeps its items in the order in which they were added. A hypothesis \
that runs out of time or memory is incorrect."""

FORBIDDEN_SYNTAX: dict[type[ast.AST], str] = {
    ast.Import: "import",
    ast.ImportFrom: "import",
    ast.Global: "global",
    ast.ClassDef: "class",
    ast.Delete: "del",
    ast.Yield: "yield",
    ast.YieldFrom: "yield",
    ast.AsyncFunctionDef: "async",
    ast.Await: "await",
}
FORBIDDEN_NAMES = frozenset({"eval", "exec", "locals", "open", "setattr"})
MISSING_BUILT_INS = frozenset(
    {"ascii", "bytearray", "callable", "compile", "delattr", "dir", "globals", "input", "memoryview", "super", "vars"}
)
MISSING_METHODS = frozenset(
    {"format_map", "maketrans", "translate"}
    | {"conjugate", "denominator", "from_bytes", "imag", "numerator", "real", "to_bytes"}
)
ITERATOR_BUILT_INS = frozenset({"enumerate", "next", "reversed", "zip"})
MUTABLE_NODE_TYPES = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp, ast.GeneratorExp, ast.Call)


class RuleCodeError(ValueError):
    """Code that is not in the rule language. Its message explains the error to the author."""


@dataclass(frozen=True)
class RuleProgram:
    source: str
    """Defines `_rule(card, mainline)`. All of the author's code is inside it, so calls share no state."""
    lookback: Lookback
    traits: tuple[str, ...]
    """The card expressions that `source` instruments, by trait index. If empty, every card must be evaluated."""


class EntryPoint(NamedTuple):
    """The author's function that implements the rule."""

    name: str
    function: ast.FunctionDef | ast.Lambda


@lru_cache(maxsize=4096)
def translate_rule(code: str) -> RuleProgram:
    if len(code) > MAX_CODE_LENGTH:
        raise RuleCodeError(f"The rule is longer than {MAX_CODE_LENGTH:,} characters.")
    try:
        return _translate_module(parse_rule_code(code))
    except SyntaxError as error:
        location = f" on line {error.lineno}" if error.lineno else ""
        raise RuleCodeError(f"This is not Python: {error.msg}{location}.") from None
    except RecursionError, MemoryError:
        raise RuleCodeError("The rule is nested too deeply.") from None
    except RuleCodeError:
        raise
    except ValueError as error:
        raise RuleCodeError(f"This is not Python: {error}.") from None


def uses_iterators(code: str) -> bool:
    """Return whether `code` uses a generator expression, or a built-in that creates or consumes an iterator."""
    try:
        translate_rule(code)
    except RuleCodeError:
        return False
    return any(
        isinstance(node, ast.GeneratorExp) or (isinstance(node, ast.Name) and node.id in ITERATOR_BUILT_INS)
        for node in ast.walk(parse_rule_code(code))
    )


def _translate_module(module: ast.Module) -> RuleProgram:
    if not module.body:
        raise RuleCodeError("The rule is empty.")
    parents = build_parent_map(module)
    bound_names = collect_bound_names(parents)
    for node in parents:
        _validate_node(node, parents, bound_names)

    parameters = _add_return(module)
    card_names, line_names = {"card", *parameters[:1]}, {"mainline", *parameters[1:2]}
    lookback = infer_lookback(parents, line_names, bound_names)
    # Instrumenting traits is worthwhile only for a rule with a deep lookback, which must be run on many lines.
    has_deep_lookback = lookback.depth is None or lookback.depth > 2
    traits = insert_trait_tracking(parents, card_names) if has_deep_lookback else ()

    function = ast.parse("def _rule(card, mainline): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body = module.body
    if any(map(needs_rewriting, parents)):
        rewrite_function(function, bound_names)
    return RuleProgram(source=ast.unparse(function), lookback=lookback, traits=traits)


def _validate_node(node: ast.AST, parents: Mapping[ast.AST, ast.AST], bound_names: Collection[str]) -> None:
    if keyword := FORBIDDEN_SYNTAX.get(type(node)):
        raise RuleCodeError(f"A rule cannot use {keyword}.")
    match node:
        case ast.Name(id=name) if name in FORBIDDEN_NAMES or (name in MISSING_BUILT_INS and name not in bound_names):
            raise RuleCodeError(f"A rule cannot use {name}.")
        case ast.Attribute(attr=name, ctx=ast.Store()):
            raise RuleCodeError(f"A rule cannot assign to .{name}. To compare, write == instead of =.")
        case ast.Attribute(attr=name) if name in MISSING_METHODS:
            raise RuleCodeError(f"A rule cannot use .{name}.")
        case ast.arguments() if any(
            isinstance(default, MUTABLE_NODE_TYPES) for default in node.defaults + node.kw_defaults
        ):
            raise RuleCodeError("A default argument must be a plain value, not a list, set, dict or call.")
        case ast.comprehension(is_async=1):
            raise RuleCodeError("A rule cannot use async.")
        case ast.NamedExpr():
            _reject_escaping_assignment(node, parents)
    for name in _iter_identifiers(node):
        if name.startswith("_") and name != "_":
            raise RuleCodeError(f"A name cannot begin with an underscore: {name}.")


def _reject_escaping_assignment(assignment: ast.NamedExpr, parents: Mapping[ast.AST, ast.AST]) -> None:
    """Reject the one := that cannot be rewritten: in a lambda's generator expression, to a name used outside it."""
    scope: ast.AST = assignment
    generator = None
    while not isinstance(scope, ast.Lambda | ast.FunctionDef | ast.Module):
        if generator is None and isinstance(scope, ast.GeneratorExp):
            generator = scope
        scope = parents[scope]
    name = assignment.target.id
    if not (generator and isinstance(scope, ast.Lambda)):
        return
    if _count_references(scope, name) > _count_references(generator, name) or _count_references(assignment.value, name):
        raise RuleCodeError(f"In a lambda, := cannot carry {name} out of a generator expression. Use def instead.")


def _iter_identifiers(node: ast.AST) -> Iterator[str]:
    """Yield the identifiers in a node. Apart from constants, nodes hold no other text."""
    if not isinstance(node, ast.Constant):
        for _, field in ast.iter_fields(node):
            yield from (name for name in (field if isinstance(field, list) else [field]) if isinstance(name, str))


def _count_references(tree: ast.AST, name: str) -> int:
    return sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree))


def _add_return(module: ast.Module) -> list[str]:
    """Make `module` return its result. If that calls the author's function, return its parameter names."""
    match module.body[-1]:
        case ast.Expr(value=ast.Lambda()):
            pass
        case ast.Expr(value=ast.Name(id=name)) if any(
            entry.name == name for entry in _iter_top_level_functions(module)
        ):
            module.body.pop()  # It only names the function.
        case ast.Expr(value=result_expression):
            module.body[-1] = ast.Return(result_expression)
            return []
    if _has_return_value(module):
        return []
    name, function = _find_entry_point(module)
    parameters = [argument.arg for argument in function.args.posonlyargs + function.args.args]
    if not parameters or len(parameters) - len(function.args.defaults) > 2:
        raise RuleCodeError("The function must take (card, mainline) or (card).")
    if isinstance(function, ast.FunctionDef) and not _has_return_value(function) and not function.decorator_list:
        raise RuleCodeError(f"The function {name} returns nothing. Put return before its answer.")
    module.body += ast.parse(f"return {name}({'card, mainline' if parameters[1:] else 'card'})").body
    return parameters


def _has_return_value(node: ast.AST) -> bool:
    """Return whether `node` has a `return` with a value, outside any inner function."""
    if isinstance(node, ast.Return):
        return node.value is not None
    return any(
        _has_return_value(child) for child in ast.iter_child_nodes(node) if not isinstance(child, ast.FunctionDef)
    )


def _iter_top_level_functions(module: ast.Module) -> Iterator[EntryPoint]:
    """Yield the named top-level functions: definitions first and then lambdas, each in reverse source order."""
    for statement in reversed(module.body):
        if isinstance(statement, ast.FunctionDef):
            yield EntryPoint(statement.name, statement)
    for statement in reversed(module.body):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as function):
                yield EntryPoint(name, function)
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.Lambda() as function):
                yield EntryPoint(name, function)


def _find_entry_point(module: ast.Module) -> EntryPoint:
    """Find the rule's entry point: a bare lambda, or else the last function that no other code references."""
    for index, statement in reversed(list(enumerate(module.body))):
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Lambda):
            module.body[index] = ast.Assign([ast.Name("_entry")], statement.value, lineno=0)
            return EntryPoint("_entry", statement.value)
    for entry in _iter_top_level_functions(module):
        # The assignment target of a lambda counts as one reference outside it.
        self_reference_count = _count_references(entry.function, entry.name) + isinstance(entry.function, ast.Lambda)
        if _count_references(module, entry.name) == self_reference_count:
            return entry
    raise RuleCodeError("The rule gives no answer. End it with an expression, or use return.")
