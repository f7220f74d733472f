"""A scripted loopback provider for the Chat Completions, Responses and Anthropic APIs.

A script receives each `RecordedRequest`, and returns text, a `MockReply`, a `MockError`, a `MockDisconnect`, a
`MockRawResponse`, or a dictionary to send as JSON.
"""

import json
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import override
from unittest.mock import patch

from game.research.llm import retries


@dataclass
class MockReply:
    """A reply: text, and tool calls as pairs of a name and its arguments."""

    text: str = ""
    calls: list = field(default_factory=list)
    delay: float = 0
    cut_off: bool = False
    refusal: bool = False
    thinking: str = ""
    tokens_in: int = 100
    tokens_out: int = 10
    tokens_cached: int = 60
    tokens_reasoning: int = 0
    usage: bool = True
    """Whether the response reports its token counts."""
    model: str = "m"
    finish_reason: str | None = None
    """Overrides the `finish_reason` of Chat Completions, the `status` of Responses or Anthropic's `stop_reason`."""


@dataclass
class MockError:
    """An error with an HTTP status, which is also the code inside a 200's body or stream."""

    status: int = 429
    inside: str = ""
    retry_after: str | None = "0"
    message: str = "Slow down."
    code: str | None = None
    location: str | None = None


class MockDisconnect:
    """Close the connection without a response."""


@dataclass
class MockRawResponse:
    """A response body that is sent verbatim."""

    body: str = ""
    status: int = 200
    content_type: str = "application/json"


def build_error_response(body):
    return MockRawResponse(json.dumps(body), 400)


OVERFLOW = MockError(
    400, message="prompt is too long: the maximum context length is 4096 tokens", code="context_length_exceeded"
)
OUT_OF_CREDIT = MockError(429, message="You exceeded your current quota.", code="insufficient_quota")

GEMINI_OVERFLOW = "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."
SGLANG_OVERFLOW = "The input (9000 tokens) is longer than the model's context length (8192 tokens)."
UPSTREAM_OVERFLOW = json.dumps({"type": "error", "error": {"message": "prompt is too long: 210000 tokens > 200000"}})
OPENROUTER_ERROR = {"message": "Provider returned error", "code": 400, "metadata": {"raw": UPSTREAM_OVERFLOW}}
OVERFLOWS = {
    "openai": OVERFLOW,
    "openrouter": build_error_response({"error": OPENROUTER_ERROR}),
    "openrouter-200": MockRawResponse(json.dumps({"error": OPENROUTER_ERROR})),
    "gemini": build_error_response(
        [{"error": {"code": 400, "message": GEMINI_OVERFLOW, "status": "INVALID_ARGUMENT"}}]
    ),
    "sglang": build_error_response({"object": "error", "message": SGLANG_OVERFLOW, "type": "BadRequest", "code": 400}),
    "anthropic": MockReply("I think", finish_reason="model_context_window_exceeded"),
}
"""How each server reports a context overflow. The `compatible` provider can receive all of them."""
PROVIDER_FAULTS = {
    "error": MockReply("I think", finish_reason="error"),
    "abort": MockReply("I think", finish_reason="abort"),
    "insufficient_system_resource": MockReply(finish_reason="insufficient_system_resource"),
    "cancelled": MockReply(finish_reason="cancelled"),
    "null-choices": MockRawResponse('{"id": "x", "object": "chat.completion", "model": "m", "choices": null}'),
    "blank": MockRawResponse(""),
    "whitespace": MockRawResponse("\n \n", content_type="text/plain"),
}
"""Responses with the status 200 that contain no reply, through no fault of the model."""


@dataclass
class RecordedRequest:
    body: dict
    headers: dict
    path: str
    request_id: str = field(default_factory=lambda: f"req_{uuid.uuid4().hex}")

    @property
    def anthropic(self):
        return "/messages" in self.path

    @property
    def responses(self):
        return self.path.endswith("/responses")

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["input" if self.responses else "messages"]

    @property
    def system(self):
        return extract_texts(self.body["system"] if self.anthropic else self.messages[0]["content"])[0]

    @property
    def input_texts(self):
        """The text of each user and tool message after the system prompt, oldest first."""
        input_messages = [
            message for message in self.messages if message.get("role") in ("user", "tool") or "output" in message
        ]
        return [
            text for message in input_messages for text in extract_texts(message.get("content") or message["output"])
        ]


def extract_texts(content):
    if isinstance(content, str):
        return [content]
    return [text for block in content for text in extract_texts(block.get("text") or block["content"])]


def build_valid_strips_reply(request):
    return json.dumps({"publish": True, "experiment": "RBGY", "answers": ["PASS"] * 6, "notes": "from the model"})


class MockProvider(ThreadingHTTPServer):
    daemon_threads, request_queue_size = True, 1024

    def __init__(self, script, *, keep=True):
        super().__init__(("127.0.0.1", 0), MockProviderHandler)
        self.script, self.keep, self.recorded_requests = script, keep, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.backoff_patch = patch.object(retries, "INITIAL_BACKOFF_SECONDS", 0.001)

    def __enter__(self):
        """Start serving, and shorten this process's initial retry delay to 1 ms until exit."""
        self.backoff_patch.start()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
        self.backoff_patch.stop()

    @override
    def handle_error(self, request, client_address):
        """Ignore errors, which occur when a client times out and disconnects."""


class MockProviderHandler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = RecordedRequest(body, {name.lower(): value for name, value in self.headers.items()}, self.path)
        self.request_id = request.request_id
        if self.server.keep:
            self.server.recorded_requests.append(request)
        match step := self.server.script(request):
            case MockDisconnect():
                self.close_connection = True
            case MockRawResponse():
                self.send_body(step.status, step.content_type, step.body)
            case {"type": "message"} if body.get("stream"):
                self.send_document(200, None, build_message_events(step))
            case dict():
                self.send_document(200, step)
            case MockError():
                self.send_mock_error(request, step)
            case _:
                self.send_mock_reply(request, MockReply(step) if isinstance(step, str) else step)

    def send_mock_error(self, request, step):
        kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
        error = {"message": step.message}
        if request.anthropic:
            error["type"] = kinds.get(step.status, "api_error")
        if step.code or not request.anthropic:
            error["code"] = step.code or step.status
        play_reply = MockReply("", [("play", {"card": "AH"})])
        if request.anthropic:
            events = [
                *build_message_events(build_anthropic_message(play_reply))[:-2],
                {"type": "error", "error": error},
            ]
        else:
            events = [build_chat_completion(play_reply, "delta"), {"error": error}]
        events = events if step.inside == "stream" else None
        self.send_document(
            200 if step.inside else step.status, {"error": error}, events, step.retry_after, step.location
        )

    def send_mock_reply(self, request, step):
        time.sleep(step.delay)
        build_body = (
            build_anthropic_message
            if request.anthropic
            else build_responses_body
            if request.responses
            else build_chat_completion
        )
        events = None
        if request.body.get("stream"):
            events = (
                build_message_events(build_anthropic_message(step))
                if request.anthropic
                else [build_chat_completion(step, "delta"), "[DONE]"]
            )
        self.send_document(200, build_body(step), events)

    def send_document(self, status, document, events=None, retry_after=None, location=None):
        content_type = "text/event-stream" if events else "application/json"
        self.send_body(status, content_type, format_events(events or ()) or json.dumps(document), retry_after, location)

    def send_body(self, status, content_type, body, retry_after=None, location=None):
        data = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("request-id" if "/messages" in self.path else "x-request-id", self.request_id)
        if retry_after is not None:
            self.send_header("Retry-After", retry_after)
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(data)

    @override
    def log_message(self, *arguments):
        pass


def format_events(events):
    """Encode server-sent events. Those of Anthropic are named by their `type`."""
    lines = []
    for event in events:
        if isinstance(event, dict) and "type" in event:
            lines.append(f"event: {event['type']}\n")
        lines.append(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n")
    return "".join(lines)


def build_message_events(document):
    """Split an Anthropic message into the events of its stream."""
    usage = document["usage"]
    start = document | {
        "content": [],
        "stop_reason": None,
        "usage": usage | {"output_tokens": min(1, usage["output_tokens"])},
    }
    events = [{"type": "message_start", "message": start}]
    for index, block in enumerate(document["content"]):
        match block:
            case {"type": "text", "text": text}:
                block, deltas = block | {"text": ""}, [{"type": "text_delta", "text": text}]
            case {"type": "thinking", "thinking": thinking, "signature": signature}:
                block = block | {"thinking": "", "signature": ""}
                deltas = [
                    {"type": "thinking_delta", "thinking": thinking},
                    {"type": "signature_delta", "signature": signature},
                ]
            case {"type": "tool_use", "input": arguments}:
                block, text = block | {"input": {}}, json.dumps(arguments) if arguments else ""
                deltas = [{"type": "input_json_delta", "partial_json": chunk} for chunk in (text[:5], text[5:])]
            case _:
                deltas = []
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    delta = {"stop_reason": document["stop_reason"]}
    final_usage = {"output_tokens": usage["output_tokens"]}
    return [*events, {"type": "message_delta", "delta": delta, "usage": final_usage}, {"type": "message_stop"}]


def build_chat_completion(reply, key="message"):
    calls = [
        {
            "index": n,
            "id": f"c{time.monotonic_ns()}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for n, (name, arguments) in enumerate(reply.calls)
    ]
    finish = "content_filter" if reply.refusal else "length" if reply.cut_off else "tool_calls" if calls else "stop"
    choice = {
        "index": 0,
        "finish_reason": reply.finish_reason or finish,
        key: {
            "role": "assistant",
            "content": reply.text,
            "tool_calls": calls or None,
            "reasoning": reply.thinking or None,
        },
    }
    kind = "chat.completion.chunk" if key == "delta" else "chat.completion"
    usage = {
        "prompt_tokens": reply.tokens_in,
        "completion_tokens": reply.tokens_out,
        "total_tokens": reply.tokens_in + reply.tokens_out,
        "prompt_tokens_details": {"cached_tokens": min(reply.tokens_cached, reply.tokens_in)},
        "completion_tokens_details": {"reasoning_tokens": reply.tokens_reasoning},
    }
    document = {"id": "x", "object": kind, "created": 0, "model": reply.model, "choices": [choice]}
    return document | ({"usage": usage} if reply.usage else {})


def build_responses_body(reply):
    part = {"type": "refusal", "refusal": "No."} if reply.refusal else {"type": "output_text", "text": reply.text}
    summary = [{"type": "summary_text", "text": reply.thinking}] if reply.thinking else []
    calls = [
        {"type": "function_call", "id": f"fc_{n}", "call_id": f"c{n}", "name": name, "arguments": json.dumps(arguments)}
        for n, (name, arguments) in enumerate(reply.calls, time.monotonic_ns())
    ]
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 0,
        "model": reply.model,
        "status": reply.finish_reason or ("incomplete" if reply.cut_off else "completed"),
        "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_off else None,
        "output": [
            {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "sealed"},
            {"type": "message", "id": "msg_1", "role": "assistant", "content": [part | {"annotations": []}]},
            *calls,
        ],
        "usage": {
            "input_tokens": reply.tokens_in,
            "output_tokens": reply.tokens_out,
            "input_tokens_details": {"cached_tokens": min(reply.tokens_cached, reply.tokens_in)},
            "output_tokens_details": {"reasoning_tokens": reply.tokens_reasoning},
        }
        if reply.usage
        else None,
    }


def build_anthropic_message(reply):
    tool_uses = [
        {"type": "tool_use", "id": f"c{n}", "name": name, "input": arguments}
        for n, (name, arguments) in enumerate(reply.calls, time.monotonic_ns())
    ]
    cached = min(reply.tokens_cached, reply.tokens_in)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": [
            {"type": "thinking", "thinking": reply.thinking or "hm", "signature": "s"},
            {"type": "text", "text": reply.text},
            *tool_uses,
        ],
        "stop_reason": reply.finish_reason
        or ("refusal" if reply.refusal else "max_tokens" if reply.cut_off else "end_turn"),
        "usage": {
            "input_tokens": reply.tokens_in - cached,
            "cache_read_input_tokens": cached,
            "output_tokens": reply.tokens_out,
        }
        if reply.usage
        else {"input_tokens": 0, "output_tokens": 0},
    }
