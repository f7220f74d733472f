"""Rewrites Python that the sandbox would reject or misinterpret into Python that it runs as CPython would.

The sandbox evaluates a generator expression eagerly, as a list, and supports methods only in calls. The
underscore-prefixed names in the generated code are defined in `prelude`.
"""

import ast
from collections.abc import Collection

from game.engines.cards.judge.prelude import METHODS_BY_TYPE, SUPPLIED_METHODS

METHOD_NAMES = frozenset(name for names in METHODS_BY_TYPE.values() for name in names)
EAGER_CONSUMERS = frozenset({"sum", "min", "max", "sorted", "list", "tuple", "set", "frozenset", "dict"})


def needs_rewriting(node: ast.AST) -> bool:
    return isinstance(node, ast.GeneratorExp) or (isinstance(node, ast.Attribute) and node.attr in METHOD_NAMES)


def rewrite_function(function: ast.FunctionDef, bound_names: Collection[str]) -> None:
    """Rewrite `function` in place. `bound_names` are the names that it defines, which may shadow built-ins."""
    RuleRewriter(bound_names).visit(function)


class RuleRewriter(ast.NodeTransformer):
    def __init__(self, bound_names: Collection[str]) -> None:
        self._bound_names = bound_names
        self._assigned_names: set[str] | None = None
        """The names that := assigns in the current function's generator expressions. None in a lambda."""
        self._in_generator = False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        assigned_names: set[str] = set()
        self._visit_scope(node, assigned_names)
        for name in sorted(assigned_names):
            node.body.insert(0, _build_setter(name))
            node.body += ast.parse(f"if False: {name} = None").body  # This makes the name local to the function.
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self._visit_scope(node, None)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        """Replace a generator's := with a setter call: it binds in the enclosing function, but moves into a lambda."""
        self.generic_visit(node)
        if not self._in_generator or self._assigned_names is None:
            return node
        self._assigned_names.add(node.target.id)
        return _build_call(f"_assign_{node.target.id}", node.value)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=owner))) if owner in METHODS_BY_TYPE:
                return self.generic_visit(node)  # Such as str.upper(text).
            case ast.Call(func=ast.Attribute() as method) if method.attr not in SUPPLIED_METHODS:
                method.value = self.visit(method.value)
                node.args = [self.visit(argument) for argument in node.args]
            case ast.Call(func=ast.Name(id=name), args=[ast.GeneratorExp() as items]) if (
                name in EAGER_CONSUMERS and name not in self._bound_names
            ):
                self.generic_visit(items)  # A list gives the same result faster.
            case ast.Call(func=ast.Name(id="any" | "all" as name), args=[ast.GeneratorExp() as items], keywords=[]) if (
                name not in self._bound_names
            ):
                return _build_quantifier_call(name, self.visit(items))
            case _:
                return self.generic_visit(node)
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Wrap in a function any method that is used as a value, or that the prelude supplies."""
        self.generic_visit(node)
        if node.attr not in METHOD_NAMES:
            return node
        if node.attr in SUPPLIED_METHODS:
            return _build_call("_method", node.value, ast.Constant(node.attr), ast.Name(f"_{node.attr}"))
        function = ast.parse(f"lambda _owner, *_values, **_options: _owner.{node.attr}(*_values, **_options)").body[0]
        assert isinstance(function, ast.Expr)
        return _build_call("_method", node.value, ast.Constant(node.attr), function.value)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        was_in_generator, self._in_generator = self._in_generator, True
        self.generic_visit(node)
        self._in_generator = was_in_generator
        return _build_lazy_iterator(node.elt, node.generators)

    def _visit_scope(self, node: ast.AST, assigned_names: set[str] | None) -> None:
        outer_state = self._assigned_names, self._in_generator
        self._assigned_names, self._in_generator = assigned_names, False
        self.generic_visit(node)
        self._assigned_names, self._in_generator = outer_state


def _build_lazy_iterator(item: ast.expr, loops: list[ast.comprehension]) -> ast.expr:
    """Build an iterator expression that evaluates each item of a generator expression on demand."""
    loop, *inner_loops = loops
    has_assignment = any(isinstance(node, ast.NamedExpr) for condition in loop.ifs for node in ast.walk(condition))
    if isinstance(loop.target, ast.Name) and not has_assignment:
        items = loop.iter
        for condition in loop.ifs:
            items = _build_call("_filter", _build_lambda(loop.target.id, condition), items)
        if inner_loops:
            return _build_call(
                "_flatten", _build_lambda(loop.target.id, _build_lazy_iterator(item, inner_loops)), items
            )
        return _build_call("_map", _build_lambda(loop.target.id, item), items)
    # A comprehension over a single item unpacks and tests it, and gives a list of one result or none.
    single_item_loop = ast.comprehension(loop.target, ast.List([ast.Name("_item")]), loop.ifs, is_async=0)
    step = ast.ListComp(_build_lazy_iterator(item, inner_loops) if inner_loops else item, [single_item_loop])
    results = _build_call("_flatten", _build_lambda("_item", step), loop.iter)
    return _build_call("_chain.from_iterable", results) if inner_loops else results


def _build_quantifier_call(name: str, items: ast.Call) -> ast.Call:
    """Call `any` or `all`, as a plain loop where possible, because the sandbox limits nested `map` calls."""
    match items.func:
        case ast.Name(id="_map"):
            return _build_call(f"_{name}", *items.args)
    return _build_call(name, items)


def _build_setter(name: str) -> ast.stmt:
    """Build a function that assigns to the variable `name` of its enclosing function."""
    return ast.parse(f"def _assign_{name}(_value):\n nonlocal {name}\n {name} = _value\n return _value").body[0]


def _build_call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function), list(arguments), [])


def _build_lambda(parameter: str, body: ast.expr) -> ast.Lambda:
    return ast.Lambda(ast.arguments([], [ast.arg(parameter)], None, [], [], None, []), body)
