"""The kinds of failed calls and invalid replies, with advice for each."""

from enum import StrEnum

from game.engines.core.replies import IllegalMoveError


class FailureKind(StrEnum):
    """Why a call gave no reply."""

    KEY = "key"
    BUSY = "busy"
    LATE = "late"
    OUTAGE = "outage"
    SPEND_LIMIT = "spend_limit"
    CONTEXT_OVERFLOW = "context_overflow"
    REFUSAL = "refusal"
    OTHER = "other"

    @property
    def is_model_fault(self) -> bool:
        """Whether the model failed, and not its provider. Such a failure counts against its score."""
        return self in (FailureKind.CONTEXT_OVERFLOW, FailureKind.REFUSAL)

    @property
    def needs_operator(self) -> bool:
        """Whether every later call will also fail until an operator fixes the key or the account."""
        return self in (FailureKind.KEY, FailureKind.SPEND_LIMIT)

    @property
    def summary(self) -> str:
        """A description that is safe to show to any user."""
        return FAILURE_SUMMARIES[self]

    @property
    def advice(self) -> str:
        return FAILURE_ADVICE[self]


FAILURE_SUMMARIES = {
    FailureKind.KEY: "The key to the provider was missing or refused.",
    FailureKind.BUSY: "The provider was too busy to answer.",
    FailureKind.LATE: "No reply came in time.",
    FailureKind.OUTAGE: "The provider was down.",
    FailureKind.SPEND_LIMIT: "The spend limit with the provider was reached.",
    FailureKind.CONTEXT_OVERFLOW: "The conversation outgrew the model's context.",
    FailureKind.REFUSAL: "The model or its content filter refused to answer.",
    FailureKind.OTHER: "The provider gave an error.",
}
FAILURE_ADVICE = {
    FailureKind.KEY: "Set the key, or name another variable with --api-key-var.",
    FailureKind.BUSY: "The provider kept asking for fewer calls. Play fewer episodes at a time.",
    FailureKind.LATE: "Replies took too long. Raise --call-seconds, or lower --reasoning-effort.",
    FailureKind.OUTAGE: "The provider could not be reached, or kept failing. Check its address, or try again later.",
    FailureKind.SPEND_LIMIT: "The account is out of credit or at its spend limit. Raise that with the provider.",
    FailureKind.CONTEXT_OVERFLOW: "The conversation outgrew the model's context. Serve it with a longer one.",
    FailureKind.REFUSAL: "The model or a content filter refused to answer. The trace has the reason given.",
    FailureKind.OTHER: "The provider refused the request. Check the model's name, the address and --extra-body.",
}


class ModelCallError(Exception):
    """A call that returned no reply. The message never contains an API key."""

    def __init__(self, kind: FailureKind, text: str, *, status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(text)
        self.kind = kind
        self.status = status
        self.retry_after = retry_after
        self.should_back_off = True


class InvalidCause(StrEnum):
    """Why a reply, or one of its tool calls, was an invalid action."""

    NO_TOOL_CALL = "no_tool_call"
    TOOL_CALL_IN_TEXT = "tool_call_in_text"
    UNKNOWN_TOOL = "unknown_tool"
    CUT_OFF = "cut_off"
    NO_JSON = "no_json"
    BAD_JSON = "bad_json"
    ILLEGAL_MOVE = "illegal_move"

    @property
    def advice(self) -> str:
        return INVALID_ADVICE[self]


INVALID_ADVICE = {
    InvalidCause.NO_TOOL_CALL: "The model wrote text and called no tool. Check that it supports tools, "
    """or try --extra-body '{"tool_choice": "required"}'.""",
    InvalidCause.TOOL_CALL_IN_TEXT: "The server left the model's tool calls in the text. Start vLLM with "
    "--enable-auto-tool-choice and the model's --tool-call-parser, or llama.cpp with --jinja.",
    InvalidCause.UNKNOWN_TOOL: "The model called tools that it was not given. Check the server's chat template.",
    InvalidCause.CUT_OFF: "Replies stopped at the token limit. Raise --max-tokens, or lower --reasoning-effort.",
    InvalidCause.NO_JSON: "Replies held no move in JSON. A local server can enforce JSON: "
    """try --extra-body '{"response_format": {"type": "json_object"}}'.""",
    InvalidCause.BAD_JSON: "The model's JSON could not be read. Lower --temperature, or have the server constrain it.",
    InvalidCause.ILLEGAL_MOVE: "The replies were read, but the rules refused their moves. The trace has each hint.",
}


class ReplyParseError(IllegalMoveError):
    """A reply from which no move could be parsed."""

    def __init__(self, cause: InvalidCause, hint: str) -> None:
        super().__init__(hint)
        self.cause = cause


def get_invalid_cause(error: IllegalMoveError) -> InvalidCause:
    return error.cause if isinstance(error, ReplyParseError) else InvalidCause.ILLEGAL_MOVE
