"""Raise on a failed variable lookup in the project's templates, which Django would render as an empty string.

`string_if_invalid` is not enough: it does not apply to `{% if %}` or `{% for %}`, and it breaks Django's admin.
"""

from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from django.template.base import Node, Variable, VariableDoesNotExist
from django.template.context import BaseContext
from django.template.defaulttags import FirstOfNode, IfNode

TEMPLATE_DIRECTORY = Path(__file__).resolve().parent.parent / "templates"

django_render_annotated, django_resolve = Node.render_annotated, Variable.resolve


class MissingTemplateVariableError(Exception):
    pass


class RenderState(NamedTuple):
    node: Node
    errors: list[str]


current_render = ContextVar("current_render", default=None)


def install_strict_lookups():
    Node.render_annotated, Variable.resolve = render_node, resolve_variable


def render_node(node, context):
    """Render `node`, then raise for its failed lookups. The operators of `{% if %}` swallow an earlier exception."""
    with current_render.set(state := RenderState(node, [])):
        try:
            return django_render_annotated(node, context)
        finally:
            if state.errors:
                location = f"{node.origin.template_name}, {node.token.contents!r}"
                raise MissingTemplateVariableError(f"{location}: {'; '.join(state.errors)}")


def resolve_variable(variable, context):
    try:
        return django_resolve(variable, context)
    except VariableDoesNotExist as error:
        name, parent = error.params
        state = current_render.get()
        if state and is_project_node(state.node) and not is_optional_lookup(state.node, variable, parent, name):
            state.errors.append(f"{type(parent).__name__} has no {name!r} in {variable.var!r}")
        raise


def is_project_node(node):
    return Path(node.origin.name).is_relative_to(TEMPLATE_DIRECTORY)


def is_optional_lookup(node, variable, parent, name):
    """Return whether a condition or a `default` filter handles the failed lookup of `name` in `parent`.

    Neither excuses a missing attribute of an object, which is the symptom of a renamed field.
    """
    is_attribute = not (parent is None or isinstance(parent, BaseContext | Mapping) or name.isdigit())
    is_handled = isinstance(node, IfNode | FirstOfNode) or f"{variable.var}|default:" in node.token.contents
    return is_handled and not is_attribute
