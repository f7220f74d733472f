"""Models for OpenAI's two APIs: Responses, and Chat Completions, which most other servers implement."""

from typing import Any, override

from game.research.llm import openai_v2_shim  # Must be imported before Pydantic AI.

# isort: split
from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from game.research.llm.call import Endpoint
from game.research.llm.conversation import ECHOED_FIELDS_KEY
from game.research.llm.metering import TOTAL_TOKENS

UNMATCHABLE_THINKING_TAGS = ("\0<think>", "\0</think>")
"""Tags that no reply has. `parse_reply` must see an unclosed <think>, which the library would remove."""


def create_openai_model(endpoint: Endpoint, client: AsyncOpenAI) -> Model:
    """The library chooses the profile by the model's name. Only the fields given here override it."""
    overrides = OpenAIModelProfile(thinking_tags=UNMATCHABLE_THINKING_TAGS)
    if endpoint.provider == "compatible":
        overrides["openai_chat_supports_max_completion_tokens"] = False  # Ollama and DeepSeek read only `max_tokens`.
        compatible_provider = OpenAICompatibleProvider("compatible", openai_client=client)
        return ChatModel(endpoint.model, provider=compatible_provider, profile=overrides)
    provider = OpenAIProvider(openai_client=client)
    # OpenAI's reasoning models take tools only through Responses, which a gateway to its older ones may lack.
    supports_reasoning = openai_model_profile(endpoint.model).get("openai_supports_reasoning")
    if (supports_reasoning or not endpoint.base_url) and not openai_v2_shim.IS_INSTALLED:
        return OpenAIResponsesModel(endpoint.model, provider=provider)
    if endpoint.base_url:  # A gateway may translate the request to Responses, so only it can refuse the tools.
        overrides["openai_chat_function_tools_require_reasoning_off"] = False
    return ChatModel(endpoint.model, provider=provider, profile=overrides)


class ChatModel(OpenAIChatModel):
    """Keeps what the library drops: `total_tokens`, DeepSeek's empty `reasoning_content`, and OpenRouter's details."""

    @override
    def _process_provider_details(self, response: ChatCompletion) -> dict[str, Any]:
        extra = response.choices[0].message.model_extra or {}
        echoed = {}
        if extra.get("reasoning_content") == "":
            echoed["reasoning_content"] = ""
        if extra.get("reasoning_details"):
            echoed["reasoning_details"] = extra["reasoning_details"]
        details = {ECHOED_FIELDS_KEY: echoed, TOTAL_TOKENS: response.usage.total_tokens if response.usage else 0}
        return (super()._process_provider_details(response) or {}) | details

    @override
    def _map_model_response(self, message: ModelResponse) -> ChatCompletionMessageParam | None:
        mapped = super()._map_model_response(message)
        return mapped and mapped | (message.provider_details or {}).get(ECHOED_FIELDS_KEY, {})
