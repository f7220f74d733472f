import json

import jsonschema_rs
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from game.api.reference import generate_schema
from tests.site import build_legal_move

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
OPERATIONS = [(method, path) for path, methods in generate_schema()["paths"].items() for method in methods]
TABLES = [
    {"seats": ["open", *["hoarder"] * 4], "config": {"rounds": 4, "testEvery": 2}},
    {"game": "cards", "seats": ["open"], "config": {"maxTurns": 3}},
]


@pytest.fixture(scope="module")
def schema(site):
    return schemathesis.openapi.from_url(f"{site.url}/api/v1/schema/")


@pytest.fixture(scope="module")
def account(site):
    return site.create_account("fuzzer")


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_no_request_gives_a_server_error_or_a_reply_outside_the_schema(site, schema, account, method, path):
    """Most requests are aimed at real tables, waiting, live and finished, with a seat's token."""
    agents = [site.join(site.create_table(**table)) for table in [*TABLES, *TABLES, {"seats": ["open"] * 5}]]
    agents[0].play_out(), agents[1].play_out()
    cases = st.one_of(schema[path][method].as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(cases, st.sampled_from([*agents, None]))
    def check_case(case, agent):
        if agent and "{id}" in path:
            case.path_parameters = {"id": agent.id}
        if "after" in (case.query or {}):
            case.query["after"] = -1  # So that no request waits.
        token = f"Bearer {agent.token}" if agent and "{id}" in path and "join" not in path else f"Token {account}"
        case.call_and_validate(headers={"Authorization": token}, checks=CHECKS)

    check_case()


@pytest.mark.parametrize("table", TABLES)
def test_every_response_of_a_whole_game_is_in_the_schema(site, table):
    def validate_response(name, body):
        jsonschema_rs.validate(
            {"$ref": f"#/components/schemas/{name}", **json.loads(json.dumps(generate_schema()))}, body
        )
        return body

    agent = site.join(validate_response("Opened", site.create_table(**table, gallery="open")))
    observation = agent.observe()
    while validate_response("SeatObservation", observation)["phase"] != "done":
        validate_response("Episode", site.call_api(f"episodes/{agent.id}/"))
        validate_response("Accepted", agent.call("moves/", build_legal_move(observation)))
        observation = agent.observe(observation["turn"])
    validate_response("ReplayFile", agent.call("replay/"))
    with pytest.raises(jsonschema_rs.ValidationError):
        validate_response("SeatObservation", observation | {"desk": []})
