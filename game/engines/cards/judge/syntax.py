"""Parses a player's code into a syntax tree, and queries the tree."""

import ast
import re
import textwrap
from collections.abc import Iterable

# Maps the characters that phones, word processors and chat clients substitute to those that Python requires.
PUNCTUATION_TRANSLATION = str.maketrans(
    dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("‘’‚‛′", "'")
    | dict.fromkeys("‐‑–−", "-")
    | dict.fromkeys("\u00a0\u2002\u2003\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff", "")
    | {"≤": "<=", "≥": ">=", "≠": "!=", "×": "*"}
)
MARKDOWN_CODE_PATTERN = re.compile(r"(\s*)(?:```\w*[ \t]*(?=\r?\n)|`+)([^`]*)`+\s*")


def parse_rule_code(code: str) -> ast.Module:
    """Parse `code` unchanged or, if that fails, without Markdown's backticks and with ASCII punctuation."""
    try:
        return ast.parse(textwrap.dedent(code).rstrip())
    except SyntaxError:
        if fence_match := MARKDOWN_CODE_PATTERN.fullmatch(code):
            code = fence_match[1] + fence_match[2]
        return ast.parse(textwrap.dedent(code.translate(PUNCTUATION_TRANSLATION)).rstrip())


def build_parent_map(module: ast.Module) -> dict[ast.AST, ast.AST]:
    """Map every node but `module` to its parent."""
    parents: dict[ast.AST, ast.AST] = {}
    queue: list[ast.AST] = [module]
    for node in queue:
        for child in ast.iter_child_nodes(node):
            if child._fields:  # Operators and contexts have no fields, and are shared between nodes.
                parents[child] = node
                queue.append(child)
    return parents


def collect_bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that `nodes` bind, in any scope."""
    names = set()
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                names.add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                names.add(name)
            case ast.MatchMapping(rest=str(name)):
                names.add(name)
    return names


def has_decorator(nodes: Iterable[ast.AST]) -> bool:
    return any(isinstance(node, ast.FunctionDef) and node.decorator_list for node in nodes)
