"""The OpenAPI schema: drf-spectacular describes the operations, and msgspec the response structs."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from drf_spectacular.utils import OpenApiParameter, extend_schema

from game.api import structs
from game.common.structs import JsonStruct, to_json
from game.engines.observation import Observation, TableState, Terms
from game.engines.registry import GAMES

REF_TEMPLATE = "#/components/schemas/{name}"
PUBLISHED_NAMES = {"SeatOutcome": "Placing", "Outcome": "Finish", "StopReason": "Stop"}
"""The schema's component name for each class that has another name in Python."""
ACCOUNT_AUTH: list[Any] = [{"accountToken": []}]
BEARER_AUTH: list[Any] = [{"bearerToken": []}]
OPTIONAL_ACCOUNT_AUTH: list[Any] = [{}, *ACCOUNT_AUTH]
ANY_AUTH: list[Any] = [{}, *ACCOUNT_AUTH, *BEARER_AUTH]
GALLERY_KEY_PARAMETER = OpenApiParameter("key", str, description="The key from a gallery link.")


def build_ref(name: str) -> dict[str, Any]:
    return {"$ref": REF_TEMPLATE.format(name=name)}


def describe_operation[View: Callable[..., Any]](
    name: str,
    response_type: Any,
    *,
    status: int = 200,
    body: Any = None,
    parameters: Sequence[Any] = (),
    auth: Any = ({},),
) -> Callable[[View], View]:
    schema = (
        response_type
        if isinstance(response_type, dict)
        else msgspec.json.schema_components([response_type], ref_template=REF_TEMPLATE)[0][0]
    )
    return extend_schema(
        operation_id=name,
        request={"application/json": body} if body else None,
        responses={status: schema, ("4XX", "application/json"): build_ref("Problem")},
        parameters=list(parameters),
        auth=list(auth),
        tags=["v1"],
    )


def add_struct_schemas(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    api_structs = [
        struct_type
        for struct_type in vars(structs).values()
        if isinstance(struct_type, type) and struct_type.__module__ == structs.__name__
    ]
    schemas = result["components"].setdefault("schemas", {})
    schemas |= _build_components([*api_structs, Terms, TableState, Observation], "")[1]
    views, seat_views, results, replays = [], [], [], []
    fields: dict[str, Any] = {}
    for game in GAMES.values():
        refs, components = _build_components(
            [*game.pages.view_types, game.records.results_type, *game.records.replay_types.values()], game.title
        )
        schemas |= components
        views += refs[:3]
        seat_views.append(refs[1])
        results.append(refs[3])
        replays += refs[4:]
        for name, field in game.players.reply_fields.items():
            description = f"{fields.get(name, {}).get('description', '')} {game.title}: {field['description']}"
            fields[name] = {**field, "description": description.strip()}
    null = {"type": "null"}
    schemas["Episode"]["properties"]["view"] = {"anyOf": [*views, null]}
    for name in ("TableState", "Episode", "Observation"):
        schemas[name]["properties"]["results"] = {"anyOf": [*results, null]}
    in_lobby = {"type": "object", "properties": {"phase": {"const": "lobby"}}}
    schemas["SeatObservation"] = {"allOf": [build_ref("Observation"), {"anyOf": [*seat_views, in_lobby]}]}
    schemas["ReplayFile"] = {"anyOf": replays}
    turn = {"type": "integer", "minimum": 0, "description": "The observation's turn."}
    schemas["Reply"] = {"type": "object", "required": ["turn"], "properties": {"turn": turn, **fields}}
    # Django REST framework keeps a view's methods in a set, whose order differs from one process to the next.
    result["paths"] = {path: dict(sorted(methods.items())) for path, methods in result["paths"].items()}
    return result


def _build_components(types: Sequence[type[JsonStruct]], prefix: str) -> tuple[list[Any], dict[str, Any]]:
    """Return the refs and schemas of `types`. `prefix` keeps component names unique between games."""
    refs, components = msgspec.json.schema_components(types, ref_template=REF_TEMPLATE.format(name=prefix + "{name}"))
    document = to_json([refs, {prefix + name: schema for name, schema in components.items()}])
    for class_name, published_name in PUBLISHED_NAMES.items():
        document = re.sub(rf'(?<=["/])({prefix})?{class_name}(?=")', rf"\1{published_name}", document)
    return msgspec.json.decode(document, type=tuple[list[Any], dict[str, Any]])
