"""The SDK clients, configured by an `Endpoint` and not by the environment variables that the SDKs read."""

from base64 import b64encode
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2
from pydantic_ai.models import Model

from game.research.llm.call import DEFAULT_BASE_URLS, Endpoint
from game.research.llm.lenient_http import LenientClient
from game.research.llm.urls import split_userinfo

MIN_TOKEN_LENGTH = 12
"""A shorter value in a URL's query, such as that of `api-version`, is not treated as a secret."""
POOL_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=100)


def create_http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    """The client follows no redirect, since that would send the key to another host. `retries` sets the timeout."""
    client_class = LenientClient if endpoint.provider == "compatible" else httpx2.AsyncClient
    if endpoint.provider == "anthropic":
        from anthropic import DefaultAsyncHttpxClient

        client_class = DefaultAsyncHttpxClient  # It enables TCP keepalive.
    return client_class(auth=_get_basic_auth(endpoint), follow_redirects=False, timeout=None, limits=POOL_LIMITS)


def create_model(endpoint: Endpoint, key: str, http_client: httpx2.AsyncClient) -> Model:
    """Each SDK takes a second to import, so only the one in use is loaded."""
    options: dict[str, Any] = {
        "api_key": key or "none",  # Without one, the SDK would read its default variable.
        "base_url": split_userinfo(endpoint.base_url)[0] or DEFAULT_BASE_URLS[endpoint.provider],
        "http_client": http_client,
        "max_retries": 0,
        "timeout": None,
    }
    # Neither SDK has an option to ignore its `*_CUSTOM_HEADERS` variable, which often holds a gateway's token.
    if endpoint.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic_client = AsyncAnthropic(**options)
        anthropic_client._custom_headers = {}
        return AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=anthropic_client))

    from openai import AsyncOpenAI

    from game.research.llm.openai_models import create_openai_model

    openai_client = AsyncOpenAI(**options)
    openai_client._custom_headers = {}
    if endpoint.base_url:
        openai_client.organization = openai_client.project = openai_client.admin_api_key = None
    return create_openai_model(endpoint, openai_client)


def list_secrets(endpoint: Endpoint, key: str) -> list[str]:
    """Return each form of the credentials that a server could quote in an error, longest first."""
    url, userinfo = split_userinfo(endpoint.base_url)
    secrets = [key, *(value for _, value in parse_qsl(urlsplit(url).query) if len(value) >= MIN_TOKEN_LENGTH)]
    if basic_auth := _get_basic_auth(endpoint):
        username, password = basic_auth
        secrets += [userinfo, password or username, b64encode(f"{username}:{password}".encode()).decode()]
    return sorted(filter(None, secrets), key=len, reverse=True)


def _get_basic_auth(endpoint: Endpoint) -> tuple[str, str] | None:
    """The userinfo of `base_url` is passed separately, because the SDKs and httpx2 log the URL of each request."""
    username, _, password = split_userinfo(endpoint.base_url)[1].partition(":")
    return (unquote(username), unquote(password)) if username or password else None
