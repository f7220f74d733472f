"""Converts Pydantic AI's errors and unusable responses to `ModelCallError`s that contain no credentials."""

import re
from collections.abc import Sequence

from pydantic_ai import exceptions
from pydantic_ai.messages import ModelResponse

from game.engines.core.replies import parse_text_field
from game.research.llm.call import Endpoint
from game.research.llm.failures import FailureKind, ModelCallError
from game.research.llm.urls import redact_url, split_userinfo

NO_REPLY_MESSAGE = "The provider's answer held no reply. Check its address and kind."
FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
FAILURE_KIND_BY_EXCEPTION = {
    exceptions.ModelQuotaExceededError: FailureKind.SPEND_LIMIT,
    exceptions.ModelContextWindowExceededError: FailureKind.CONTEXT_OVERFLOW,
    exceptions.ModelRateLimitError: FailureKind.BUSY,
    exceptions.ModelOverloadedError: FailureKind.BUSY,
    exceptions.ModelUnavailableError: FailureKind.OUTAGE,
    exceptions.ModelServerError: FailureKind.OUTAGE,
    exceptions.ModelConnectionError: FailureKind.OUTAGE,
}
OVERFLOW_MESSAGE = re.compile(
    r"""
    (exceed|longer\ than|greater\ than).{0,60}context\ (length|window|size|limit)  # OpenAI, SGLang, llama.cpp
    | maximum\ (context|prompt)\ length | context_length_exceeded  # vLLM, xAI
    | (prompt|input)\ is\ too\ long  # Anthropic, Bedrock
    | input\ (token\ count|length).{0,40}exceeds  # Gemini, SGLang
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""The library matches each message only for its own vendor, but a gateway forwards those of any vendor."""
OVERFLOW_FINISH_REASONS = ("model_context_window_exceeded", "model_length")
FAULT_FINISH_REASONS = ("error", "abort", "insufficient_system_resource", "network_error", "cancelled", "failed")


def convert_error(error: Exception, endpoint: Endpoint, secrets: Sequence[str]) -> ModelCallError:
    match error:
        # A 403 may be a firewall's response to one player's text, which must not disable the model for everyone.
        case exceptions.ModelAuthenticationError() if (status := getattr(error, "status_code", 401)) != 403:
            # Such an error's own text quotes part of the key.
            return ModelCallError(FailureKind.KEY, f"The provider {_describe_key_failure(endpoint)}.", status=status)
        case exceptions.ModelHTTPError():
            message = _extract_message(error.body)
            text = f"The provider answered {error.status_code}: {sanitize_text(message, secrets)}"
            return ModelCallError(
                _classify_error(error, message), text, status=error.status_code, retry_after=error.retry_after
            )
        case exceptions.ModelConnectionError(phase="connect"):
            address = redact_url(endpoint.base_url) or "the provider"
            return ModelCallError(FailureKind.OUTAGE, f"Nothing answered at {address}.")
        case exceptions.ModelConnectionError():
            return ModelCallError(FailureKind.OUTAGE, "The connection to the provider was dropped.")
        case exceptions.UnexpectedModelBehavior() | exceptions.ModelAPIError(__cause__=ValueError()):
            return ModelCallError(
                FailureKind.OUTAGE, NO_REPLY_MESSAGE
            )  # The body of a 200 was blank, not JSON, or not a reply.
    # An API error with no status arrived in a 200, so the provider had accepted the request.
    default_kind = FailureKind.OUTAGE if type(error) is exceptions.ModelAPIError else FailureKind.OTHER
    return ModelCallError(_classify_error(error, str(error), default_kind), sanitize_text(error, secrets))


def check_response(response: ModelResponse, secrets: Sequence[str]) -> None:
    """Raise `ModelCallError` unless `response` is a reply that the model ended, or that reached `max_tokens`."""
    finish_reason = get_finish_reason(response)
    if response.finish_reason == "content_filter":
        reason = (response.provider_details or {}).get("refusal") or response.text or ""
        text = f"The model or its content filter refused to answer. {sanitize_text(reason, secrets)}"
        raise ModelCallError(FailureKind.REFUSAL, text.strip())
    if finish_reason in OVERFLOW_FINISH_REASONS:
        raise ModelCallError(FailureKind.CONTEXT_OVERFLOW, f"The reply ended with the finish reason {finish_reason}.")
    if finish_reason in FAULT_FINISH_REASONS:
        raise ModelCallError(
            FailureKind.OUTAGE, f"The provider ended the reply with the finish reason {finish_reason}."
        )
    if response.state != "complete":
        raise ModelCallError(FailureKind.OUTAGE, "The provider's response ended before the reply was complete.")
    if not (finish_reason or response.tool_calls or response.thinking or (response.text or "").strip()):
        raise ModelCallError(FailureKind.OUTAGE, NO_REPLY_MESSAGE)


def get_finish_reason(response: ModelResponse) -> str:
    """Return the provider's own value, which is empty if it sent none. The library removes that of a refusal."""
    default = "refusal" if response.finish_reason == "content_filter" else ""
    return str((response.provider_details or {}).get("finish_reason") or default)


def sanitize_text(value: object, secrets: Sequence[str] = ()) -> str:
    """Return a provider's `value` as one printable line of at most 300 characters, without any of `secrets`."""
    text = str(value or "")
    for secret in secrets:
        text = text.replace(secret, "…")
    return parse_text_field(text, "error", 300, one_line=True)


def _describe_key_failure(endpoint: Endpoint) -> str:
    if split_userinfo(endpoint.base_url)[1]:
        return "refused the user name and password in its address"
    return (
        f"refused the key in {endpoint.effective_key_variable}"
        if endpoint.effective_key_variable
        else "wants a key, and no key variable is named"
    )


def _classify_error(error: Exception, message: str, default_kind: FailureKind = FailureKind.OTHER) -> FailureKind:
    if getattr(error, "provider_error_code", None) in FILTER_CODES:
        return FailureKind.REFUSAL
    kind = next(
        (kind for category, kind in FAILURE_KIND_BY_EXCEPTION.items() if isinstance(error, category)), default_kind
    )
    if kind in (FailureKind.OTHER, FailureKind.OUTAGE) and OVERFLOW_MESSAGE.search(message):
        return FailureKind.CONTEXT_OVERFLOW
    return kind


def _extract_message(body: object) -> str:
    """Gemini wraps its error in a list. OpenRouter puts the upstream provider's error in `metadata.raw`."""
    match body:
        case [inner] | {"error": dict(inner)}:
            return _extract_message(inner)
        case {"message": message, "metadata": {"raw": upstream_error}}:
            return f"{message}: {upstream_error}"
        case {"message": message}:
            return str(message)
    return str(body or "")
