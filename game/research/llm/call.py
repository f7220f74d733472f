"""Provider-independent types for a conversation with a model, and the record of one call."""

from typing import Any, Literal, get_args

from game.common.structs import JsonStruct
from game.research.llm.failures import FailureKind, InvalidCause

DEFAULT_KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
DEFAULT_BASE_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
BASE_URL_VARIABLES = {"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL"}
"""The SDKs would read these. They are never used, since a run would not record where its key and prompts went."""
DEFAULT_CALL_TIMEOUT = 1200.0
"""The timeout in seconds of a call whose endpoint sets no `call_seconds`."""

ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
REASONING_EFFORTS: tuple[ReasoningEffort, ...] = get_args(ReasoningEffort)


class Price(JsonStruct):
    """In dollars per million tokens."""

    input: float
    output: float

    def compute_cost(self, tokens_in: float, tokens_out: float) -> float:
        return (tokens_in * self.input + tokens_out * self.output) / 1_000_000


class Endpoint(JsonStruct):
    """`provider` is anthropic, openai or compatible. `key_variable` names an environment variable."""

    provider: str
    model: str
    base_url: str = ""
    key_variable: str = ""
    max_tokens: int | None = None
    temperature: float | None = None
    reasoning_effort: ReasoningEffort | None = None
    extra_body: dict[str, Any] | None = None
    """Fields that are merged into each request body, overriding ours."""
    call_seconds: float | None = None
    """The timeout of a call, including its retries."""
    price: Price | None = None
    """Overrides the model's listed price."""

    @property
    def effective_key_variable(self) -> str:
        """The key's environment variable. With `base_url` there is no default, so no key is sent implicitly."""
        return self.key_variable or ("" if self.base_url else DEFAULT_KEY_VARIABLES.get(self.provider, ""))


class ToolCall(JsonStruct):
    id: str
    name: str
    arguments: dict[str, Any] | str
    """The model's own text, if that was not a JSON object."""


class ChatMessage(JsonStruct, omit_defaults=True):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    cut_off: bool = False
    thinking: str = ""
    """The part of the model's reasoning that its provider exposes as text."""
    parts: list[dict[str, Any]] = []
    """The reply in Pydantic AI's format, if it has reasoning or signatures that must be resent in order."""
    reasoning: dict[str, Any] | list[dict[str, Any]] | None = None
    """Other data to resend unchanged: chat completion fields or, in 0.1.0 calls, Anthropic's thinking blocks."""


class ModelCall(JsonStruct, omit_defaults=True):
    """In a multi-call conversation, only the first call stores `system`, and `sent` has only new messages."""

    system: str
    sent: list[ChatMessage]
    reply: ChatMessage | None = None
    results: list[ChatMessage] = []
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    """The part of `tokens_in` that was read from the provider's cache."""
    tokens_reasoning: int = 0
    """The part of `tokens_out` that was reasoning."""
    cost: float | None = None
    """In dollars. It is None if the price is unknown, or nothing was billed. Like the tokens, it includes retries."""
    usage_estimated: bool = False
    """Whether the provider reported no usage, so that the tokens and the cost are estimated from the text's length."""
    response_model: str = ""
    """The model that answered, as the provider named it."""
    finish_reason: str = ""
    """The provider's own value, such as `end_turn` or `tool_calls`."""
    request_id: str = ""
    """From the response's request ID header, or else the `id` in its body."""
    seconds: float = 0.0
    retries: int = 0
    error: str = ""
    failure: FailureKind | None = None
    """Why there was no reply."""
    status: int = 0
    """The HTTP status of that failure, if it had one."""
    invalid: list[InvalidCause] = []
    """The cause of each invalid action in the reply."""
    heard: int = 0
    """The number of team messages that had been delivered."""
