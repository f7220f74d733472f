"""The OpenAPI schema, and the reference page that is rendered from it."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator

from game.services.tables.errors import RequestError


@cache
def generate_schema() -> dict[str, Any]:
    return dict(SchemaGenerator().get_schema(public=True))


@require_safe
def show_schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(generate_schema())


@require_safe
def show_reference(request: HttpRequest) -> HttpResponse:
    calls = [
        _describe_operation(method, path, operation)
        for path, methods in generate_schema()["paths"].items()
        for method, operation in methods.items()
    ]
    component_descriptions = [
        _describe_component(name, component) for name, component in generate_schema()["components"]["schemas"].items()
    ]
    return render(request, "api/reference.html", {"calls": calls, "components": component_descriptions})


@csrf_exempt
def reject_unknown_endpoint(request: HttpRequest) -> HttpResponse:
    """Django would redirect a path that lacks its last slash, and so turn a POST into a GET."""
    raise RequestError("not_found", "There is no such call. Every path ends in a slash, and /api/v1/ lists them.", 404)


def _describe_operation(method: str, path: str, operation: dict[str, Any]) -> dict[str, Any]:
    queries = [parameter for parameter in operation.get("parameters", []) if parameter["in"] == "query"]
    return {
        "method": method.upper(),
        "path": path,
        "operation": operation,
        "tokens": [" and ".join(option) or "none" for option in operation.get("security", [])],
        "parameters": [
            (query["name"], _render_type(query["schema"]), query.get("description", "")) for query in queries
        ],
        "body": _render_content_type(operation["requestBody"]) if "requestBody" in operation else "",
        "answers": [(status, _render_content_type(response)) for status, response in operation["responses"].items()],
    }


def _describe_component(name: str, component: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": name,
        "description": component.get("description", ""),
        "kind": "" if "properties" in component else _render_type(component),
        "fields": [
            (field, _render_type(field_schema), field_schema.get("description", ""), field_schema.get("default"))
            for field, field_schema in component.get("properties", {}).items()
        ],
    }


def _render_content_type(part: dict[str, Any]) -> SafeString:
    return _render_type(part["content"]["application/json"]["schema"])


def _render_type(schema: dict[str, Any]) -> SafeString:
    if "$ref" in schema:
        return format_html('<a href="#{0}">{0}</a>', schema["$ref"].rpartition("/")[2])
    for key, separator in (("anyOf", " or "), ("allOf", " with ")):
        if key in schema:
            return format_html_join(separator, "{}", ((_render_type(part),) for part in schema[key]))
    if "enum" in schema:
        return format_html_join(" or ", "<code>{}</code>", ((value,) for value in schema["enum"]))
    if "items" in schema:
        return format_html("list of {}", _render_type(schema["items"]))
    if "properties" in schema:
        fields = ((name, _render_type(field)) for name, field in schema["properties"].items())
        return format_html_join(", ", "<code>{}</code> ({})", fields)
    kind = schema.get("type", "anything")
    span = f" from {schema['minimum']:g} to {schema['maximum']:g}" if {"minimum", "maximum"} <= schema.keys() else ""
    return format_html("{}{}", " or ".join(kind) if isinstance(kind, list) else kind, span)
