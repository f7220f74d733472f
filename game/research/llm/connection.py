"""One request to a model, through Pydantic AI. Only `providers` imports this, and never on the event loop."""

from asyncio import CancelledError
from collections.abc import Sequence
from contextvars import ContextVar
from typing import cast

import httpx2
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import ModelRequestParameters, StreamedResponse
from pydantic_ai.settings import ModelSettings

from game.engines.core.prompt import Prompt
from game.research.llm import clients, conversation, errors, metering, prices
from game.research.llm.call import ChatMessage, Endpoint, ModelCall
from game.research.llm.failures import FailureKind, ModelCallError

ANTHROPIC_MAX_TOKENS = 32_000
"""Anthropic has no default of its own. This leaves room for thinking, and the library lowers it to a model's limit."""

_current_call: ContextVar[ModelCall] = ContextVar("current_call")
"""For the response hook, since Pydantic AI does not expose response headers and concurrent calls share a client."""


class ModelConnection:
    def __init__(self, endpoint: Endpoint, key: str) -> None:
        self.secrets = clients.list_secrets(endpoint, key)
        self.has_received_response = False
        self.http = clients.create_http_client(endpoint)
        self.http.event_hooks["response"].append(self._record_response_headers)
        self.model = clients.create_model(endpoint, key, self.http)
        prices.find_price(endpoint)  # This loads the price list.

    async def request_completion(
        self, call: ModelCall, endpoint: Endpoint, prompt: Prompt, history: Sequence[ChatMessage]
    ) -> None:
        """Set `call.reply`, or raise `ModelCallError`. In both cases, add to `call` whatever the provider may bill."""
        call.response_model = call.finish_reason = call.request_id = ""
        try:
            with _current_call.set(call):
                response = await self._send_request(call, endpoint, prompt, [*history, *call.sent])
        except (AgentRunError, UserError) as error:
            failure = errors.convert_error(error, endpoint, self.secrets)
            if getattr(error, "phase", None) == "connect" and not (history or self.has_received_response):
                failure.should_back_off = False  # The URL is probably wrong, so backoff would only delay the error.
            raise failure from None
        except AssertionError, AttributeError, LookupError, TypeError, ValueError:  # The SDKs validate no response.
            raise ModelCallError(FailureKind.OUTAGE, errors.NO_REPLY_MESSAGE) from None
        call.response_model = errors.sanitize_text(response.model_name)
        call.finish_reason = errors.sanitize_text(errors.get_finish_reason(response))
        call.request_id = call.request_id or errors.sanitize_text(response.provider_response_id)
        errors.check_response(response, self.secrets)
        call.reply = conversation.parse_response(response)

    async def _send_request(
        self, call: ModelCall, endpoint: Endpoint, prompt: Prompt, messages: Sequence[ChatMessage]
    ) -> ModelResponse:
        """Anthropic is streamed, since networks drop a connection that is idle for as long as its replies can take."""
        model_messages = conversation.build_history(prompt.system, messages, self.model.system)
        settings = _build_settings(endpoint, prompt)
        parameters = ModelRequestParameters(
            function_tools=[conversation.build_tool_definition(tool) for tool in prompt.tools]
        )
        response: ModelResponse | None = None
        stream: StreamedResponse | None = None
        try:
            if endpoint.provider == "anthropic":
                async with model_request_stream(
                    self.model,
                    model_messages,
                    model_settings=settings,
                    model_request_parameters=parameters,
                    instrument=False,
                ) as stream:
                    async for _ in stream:
                        pass
                return stream.get()
            response = await model_request(
                self.model,
                model_messages,
                model_settings=settings,
                model_request_parameters=parameters,
                instrument=False,
            )
            return response
        except CancelledError:
            response = ModelResponse([])  # A provider bills the prompt of a request that the client abandons.
            raise
        finally:
            if billed_response := stream.get() if stream else response:
                metering.add_usage(call, endpoint, billed_response, prompt, messages)

    async def _record_response_headers(self, response: httpx2.Response) -> None:
        self.has_received_response = True
        request_id = response.headers.get("request-id") or response.headers.get("x-request-id")
        _current_call.get().request_id = errors.sanitize_text(request_id)


def _build_settings(endpoint: Endpoint, prompt: Prompt) -> ModelSettings:
    settings: dict[str, object] = {
        "max_tokens": endpoint.max_tokens,
        "temperature": endpoint.temperature,
        "extra_body": endpoint.extra_body,
    }
    if endpoint.provider == "anthropic":
        settings["max_tokens"] = endpoint.max_tokens or ANTHROPIC_MAX_TOKENS
        settings["thinking"] = False if endpoint.reasoning_effort == "none" else endpoint.reasoning_effort
        settings["anthropic_cache_instructions"] = True
        # A tool conversation is resent in full with the next call.
        settings["anthropic_cache_messages"] = bool(prompt.tools)
    else:
        # The library's own `thinking` setting is dropped for any model that it does not know.
        settings["openai_reasoning_effort"] = endpoint.reasoning_effort
    return cast(ModelSettings, {name: value for name, value in settings.items() if value is not None})
