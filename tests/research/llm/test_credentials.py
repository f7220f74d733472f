"""Credentials reach only the server that they are for, and are in no call, error or log."""

import asyncio
import logging
import socket
from base64 import b64encode
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.common.structs import to_json
from game.research.llm import providers
from game.research.llm.call import Endpoint
from game.research.llm.connection import ModelConnection
from game.research.llm.failures import FailureKind, ModelCallError
from game.research.llm.urls import redact_url, redact_urls_in_text
from tests.commands import run_command
from tests.research.evaluation.games import build_play_reply
from tests.research.llm.calling import CLAUDE, GPT, LOCAL, PLAY, call_scripted_model, every_api, run_conversation
from tests.research.llm.provider import MockError, MockProvider

SDK_VARIABLES = {
    "ANTHROPIC_API_KEY": "leak",
    "ANTHROPIC_AUTH_TOKEN": "leak",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway-Token: leak\nAuthorization: Bearer leak",
    "OPENAI_API_KEY": "leak",
    "OPENAI_ADMIN_KEY": "leak",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway-Token: leak\nAuthorization: Bearer leak",
    "OPENAI_ORG_ID": "leak",
    "OPENAI_PROJECT_ID": "leak",
}


@every_api
def test_a_base_url_receives_nothing_from_the_sdks_variables(model, monkeypatch):
    for name, value in SDK_VARIABLES.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("TEST_API_KEY", "sk-named")
    _, (without_key,) = call_scripted_model(model)
    _, (with_key,) = call_scripted_model(model, key_variable="TEST_API_KEY")
    assert "leak" not in f"{without_key.headers}{with_key.headers}"
    assert "sk-named" in str(with_key.headers)


@pytest.mark.parametrize(("model", "prefix"), [(CLAUDE, "ANTHROPIC"), (GPT, "OPENAI")])
def test_a_gateway_in_the_environment_is_refused_until_it_is_given_as_the_base_url(
    model, prefix, monkeypatch, tmp_path
):
    """The default key is unset until `--base-url` is given, so no request can leave the loopback interface."""
    monkeypatch.delenv(f"{prefix}_API_KEY", raising=False)
    arguments = ["eval", "-m", model[1], "-n", 1, "--max-turns", 1, "--out", tmp_path]
    with MockProvider(build_play_reply) as gateway:
        monkeypatch.setenv(f"{prefix}_BASE_URL", gateway.url.replace("//", "//ada:hunter2@"))
        with pytest.raises(ModelCallError, match=f"{prefix}_BASE_URL is set"):
            asyncio.run(providers.get_connection(Endpoint(*model)))
        refusal = run_command(*arguments)
        assert (refusal.returncode, "hunter2" in refusal.stderr, gateway.recorded_requests) == (1, False, [])
        assert f'--provider {model[0]} --base-url "${prefix}_BASE_URL" --api-key-var {prefix}_API_KEY' in refusal.stderr
        monkeypatch.setenv(f"{prefix}_API_KEY", "sk-gateway")
        options = ["--provider", model[0], "--base-url", gateway.url, "--api-key-var", f"{prefix}_API_KEY"]
        assert run_command(*arguments, *options).returncode == 0
    assert "sk-gateway" in str(gateway.recorded_requests[0].headers)


def test_a_base_url_variable_that_names_the_provider_itself_is_accepted(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://api.openai.com/v1/")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(ModelCallError, match="OPENAI_API_KEY holds no key"):
        asyncio.run(providers.get_connection(Endpoint(*GPT)))


@pytest.mark.parametrize(("model", "expected_host"), [(CLAUDE, "api.anthropic.com"), (GPT, "api.openai.com")])
def test_the_sdks_base_url_variables_do_not_redirect_the_default_key(model, expected_host, monkeypatch):
    """The client is only inspected, and sends no request."""
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, "http://gateway.invalid")
    assert ModelConnection(Endpoint(*model), "sk-default").model.client.base_url.host == expected_host


def test_openai_itself_receives_the_organization(monkeypatch):
    """The client is only inspected, and sends no request."""
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    assert ModelConnection(Endpoint(*GPT), "sk-default").model.client.default_headers["OpenAI-Organization"] == "org-1"


@every_api
@pytest.mark.parametrize("password", ["hunter2%40x", "hunter2@x"])
def test_a_password_in_the_url_is_sent_but_never_recorded_or_logged(model, password, caplog):
    token = b64encode(b"ada:hunter2@x").decode()
    steps = iter([PLAY, MockError(400, message=f"Bad request from ada:hunter2@x, Basic {token}"), MockError(401)])
    with MockProvider(lambda request: next(steps)) as provider, caplog.at_level(logging.DEBUG):
        calls = asyncio.run(run_conversation(Endpoint(*model, provider.url.replace("//", f"//ada:{password}@")), 3, ()))
    assert provider.recorded_requests[0].headers["authorization"] == f"Basic {token}"
    assert [call.failure for call in calls] == [None, FailureKind.OTHER, FailureKind.KEY]
    assert [secret for secret in ("hunter2", token) if secret in to_json(calls) + caplog.text] == []


def test_a_connection_error_names_the_url_without_its_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        (call,) = asyncio.run(run_conversation(Endpoint(*LOCAL, f"http://ada:hunter2@{host}/v1"), 1, ()))
    assert call.error == f"Nothing answered at http://{host}/v1."


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("", ""),
        ("http://localhost:8080/v1", "http://localhost:8080/v1"),
        ("https://token@example.com/v1?key=secret#secret", "https://example.com/v1"),
        ("https://ada:a/b?c#d@e@example.com/v1", "https://example.com/v1"),
        ("ada:secret@example.com/v1", "example.com/v1"),
        ("https://example.com/@team/v1", "https://example.com/@team/v1"),
        ("http://ada:secret@[::1]:8080/v1", "http://[::1]:8080/v1"),
    ],
)
def test_redact_url(url, expected):
    assert redact_url(url) == expected


@given(st.text(), st.text())
def test_any_encoded_userinfo_is_removed(username, password):
    url = f"https://{quote(username, safe='')}:{quote(password, safe='')}@example.com:8443/v1"
    assert redact_url(url) == "https://example.com:8443/v1"
    assert redact_urls_in_text(f"Nothing answered at {url}.") == "Nothing answered at https://example.com:8443/v1."
