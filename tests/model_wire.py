"""The three providers' wire formats, from the server's side. test_provider_sdks.py holds them to
the official SDKs."""

import json
import re
import threading
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Request:
    model: str | None
    system: str
    user: str
    max_tokens: int
    body: Json
    headers: dict[str, str] = field(default_factory=dict)  # by lower-case name
    path: str = ""


@dataclass
class Usage:
    input: int  # with the cached part
    cached: int
    output: int
    cost: float | None = None


@dataclass
class Reply:
    """What a server does with one request.

    `fault` is a name in ERRORS, or: "gateway" (a page that is not JSON), "stream_error" (an error
    after half of the text), "cut" (the connection drops there), "no_end" (the stream ends there),
    "silence" (nothing more is sent)."""

    text: str = ""
    thinking: str = ""
    stop: str = "done"  # or "truncated", "refused"
    fault: str | None = None
    usage: Usage | None = None  # None: a token for every four bytes
    gate: threading.Event | None = None  # the stream waits for it halfway
    headers: dict[str, str] | None = None  # None: for a fault that passes, a short Retry-After
    raw: tuple[int, str] | None = None  # a status and a body to send instead

    def usage_for(self, request: Request) -> Usage:
        asked, said = request.system + request.user, self.thinking + self.text
        return self.usage or Usage(len(asked) // 4 + 1, 0, len(said) // 4 + 1)


def pieces(text: str) -> list[str]:
    """Small enough for tags and keys to straddle them, and few enough to be quick."""
    size = max(5, len(text) // 40)
    return [text[i : i + size] for i in range(0, len(text), size)]


def text_of(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def event(data: Json) -> str:
    return f"data: {json.dumps(data)}\n\n"


# For each fault: its message, then each provider's status and name for it.
ERRORS: dict[str, tuple[str, dict[str, tuple[int, str]]]] = {
    "bad_key": (
        "Incorrect API key provided: {key}",
        {
            "openai": (401, "invalid_api_key"),
            "anthropic": (401, "authentication_error"),
            "gemini": (400, "INVALID_ARGUMENT"),
        },
    ),
    "quota": (
        "You exceeded your current quota",
        {
            "openai": (429, "insufficient_quota"),
            "anthropic": (429, "rate_limit_error"),
            "gemini": (429, "RESOURCE_EXHAUSTED"),
        },
    ),
    "unknown_model": (
        "The model does not exist",
        {
            "openai": (404, "model_not_found"),
            "anthropic": (404, "not_found_error"),
            "gemini": (404, "NOT_FOUND"),
        },
    ),
    "rate_limit": (
        "Rate limit reached",
        {
            "openai": (429, "rate_limit_exceeded"),
            "anthropic": (429, "rate_limit_error"),
            "gemini": (429, "RESOURCE_EXHAUSTED"),
        },
    ),
    "overloaded": (
        "Overloaded",
        {
            "openai": (503, "server_error"),
            "anthropic": (529, "overloaded_error"),
            "gemini": (503, "UNAVAILABLE"),
        },
    ),
    "too_long": (
        "prompt is too long: the input token count exceeds the maximum",
        {
            "openai": (400, "context_length_exceeded"),
            "anthropic": (400, "invalid_request_error"),
            "gemini": (400, "INVALID_ARGUMENT"),
        },
    ),
}


class Wire:
    name: str
    base = ""
    key_variable: str
    path: re.Pattern[str]

    def key(self, headers: dict[str, str]) -> str:
        raise NotImplementedError

    def parse(self, path: str, body: Json) -> Request:
        raise NotImplementedError

    def stream(self, request: Request, reply: Reply) -> tuple[list[str], list[str], list[str]]:
        """The events before the text, those of the text, and those after it."""
        raise NotImplementedError

    def error_body(self, fault: str, status: int, code: str, message: str) -> Json:
        raise NotImplementedError

    def error(self, fault: str, key: str = "") -> tuple[int, Json]:
        message, codes = ERRORS[fault]
        status, code = codes[self.name]
        return status, self.error_body(fault, status, code, message.format(key=key))

    def stream_error(self) -> str:
        return event(self.error("overloaded")[1])


class OpenAI(Wire):
    name = "openai"
    base = "/v1"
    key_variable = "OPENAI_API_KEY"
    path = re.compile("/v1/chat/completions")
    stops = {"done": "stop", "truncated": "length", "refused": "stop"}

    def key(self, headers: dict[str, str]) -> str:
        return headers.get("authorization", "").removeprefix("Bearer ")

    def parse(self, path: str, body: Json) -> Request:
        said = {message["role"]: text_of(message["content"]) for message in body["messages"]}
        limit = body.get("max_completion_tokens") or body["max_tokens"]
        return Request(body.get("model"), said.get("system", ""), said["user"], limit, body)

    def usage(self, usage: Usage) -> Json:
        return {
            "prompt_tokens": usage.input,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
        } | ({} if usage.cost is None else {"cost": usage.cost})

    def envelope(self, request: Request, kind: str, **members: object) -> Json:
        return {"id": "c-1", "object": kind, "created": 1, "model": request.model or "m"} | members

    def stream(self, request: Request, reply: Reply) -> tuple[list[str], list[str], list[str]]:
        def chunk(**members: object) -> str:
            return event(self.envelope(request, "chat.completion.chunk", **members))

        def delta(finish: str | None = None, **members: object) -> str:
            return chunk(choices=[{"index": 0, "delta": members, "finish_reason": finish}])

        head = [": keep-alive\n\n", delta(role="assistant", content=None)]
        head += [delta(reasoning_content=piece) for piece in pieces(reply.thinking)]
        member = "refusal" if reply.stop == "refused" else "content"
        text = reply.text or ("I cannot help with that." if reply.stop == "refused" else "")
        tail = [delta(self.stops[reply.stop])]
        if request.body.get("stream_options", {}).get("include_usage"):
            tail.append(chunk(choices=[], usage=self.usage(reply.usage_for(request))))
        body = [delta(None, **{member: piece}) for piece in pieces(text)]
        return head, body, [*tail, "data: [DONE]\n\n"]

    def completion(self, request: Request, reply: Reply) -> Json:
        """A response that is not streamed."""
        message = {"role": "assistant", "content": reply.text, "refusal": None}
        if reply.stop == "refused":
            message |= {"content": None, "refusal": reply.text or "I cannot help with that."}
        choice = {"index": 0, "message": message, "finish_reason": self.stops[reply.stop]}
        usage = self.usage(reply.usage_for(request))
        return self.envelope(request, "chat.completion", choices=[choice], usage=usage)

    def error_body(self, fault: str, status: int, code: str, message: str) -> Json:
        kind = code if status >= 429 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}


class Anthropic(Wire):
    name = "anthropic"
    key_variable = "ANTHROPIC_API_KEY"
    path = re.compile("/v1/messages")
    stops = {"done": "end_turn", "truncated": "max_tokens", "refused": "refusal"}

    def key(self, headers: dict[str, str]) -> str:
        return headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")

    def parse(self, path: str, body: Json) -> Request:
        system, user = text_of(body.get("system", "")), text_of(body["messages"][0]["content"])
        return Request(body["model"], system, user, body["max_tokens"], body)

    def named(self, kind: str, **members: object) -> str:
        return f"event: {kind}\n" + event({"type": kind} | members)

    def block(self, index: int, kind: str, text: str, **start: str) -> list[str]:
        deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces(text)]
        block = {"type": kind, kind: ""} | start
        return [
            self.named("content_block_start", index=index, content_block=block),
            *(self.named("content_block_delta", index=index, delta=delta) for delta in deltas),
            self.named("content_block_stop", index=index),
        ]

    def stream(self, request: Request, reply: Reply) -> tuple[list[str], list[str], list[str]]:
        usage = reply.usage_for(request)
        message = {"id": "m-1", "type": "message", "role": "assistant", "model": request.model}
        counts = {
            "input_tokens": usage.input - usage.cached,
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": 0,
            "output_tokens": 1,
        }
        head = [
            self.named("message_start", message=message | {"content": [], "usage": counts}),
            self.named("ping"),
        ]
        if reply.thinking:
            head += self.block(0, "thinking", reply.thinking, signature="")
        start, *body, stop = self.block(int(bool(reply.thinking)), "text", reply.text)
        delta = {"stop_reason": self.stops[reply.stop], "stop_sequence": None}
        counts_at_end = {"input_tokens": None, "output_tokens": usage.output}
        end = self.named("message_delta", delta=delta, usage=counts_at_end)
        return [*head, start], body, [stop, end, self.named("message_stop")]

    def error_body(self, fault: str, status: int, code: str, message: str) -> Json:
        error: Json = {"type": code, "message": message}
        if fault == "quota":
            error["details"] = {"error_code": "enforced_spend_limit_reached"}
        return {"type": "error", "error": error, "request_id": "r-1"}

    def stream_error(self) -> str:
        return "event: error\n" + super().stream_error()


class Gemini(Wire):
    name = "gemini"
    key_variable = "GEMINI_API_KEY"
    path = re.compile(r"/v1beta/models/([^/:]+):streamGenerateContent\?alt=sse")
    stops = {"done": "STOP", "truncated": "MAX_TOKENS", "refused": "SAFETY"}
    details: dict[str, tuple[str, Json]] = {
        "bad_key": ("ErrorInfo", {"reason": "API_KEY_INVALID"}),
        "quota": ("QuotaFailure", {"violations": [{"quotaId": "GenerateRequestsPerDay"}]}),
        "rate_limit": ("RetryInfo", {"retryDelay": "0.01s"}),
    }

    def key(self, headers: dict[str, str]) -> str:
        return headers.get("x-goog-api-key", "")

    def parse(self, path: str, body: Json) -> Request:
        system = text_of(body.get("systemInstruction", {}).get("parts", ""))
        user = text_of(body["contents"][0]["parts"])
        limit = body["generationConfig"]["maxOutputTokens"]
        return Request(self.path.findall(path)[0], system, user, limit, body)

    def stream(self, request: Request, reply: Reply) -> tuple[list[str], list[str], list[str]]:
        usage = reply.usage_for(request)
        counts = {"promptTokenCount": usage.input, "cachedContentTokenCount": usage.cached}

        def chunk(part: Json, counts: Json, **candidate: str) -> str:
            content = {"role": "model", "parts": [part]}
            data = {"candidates": [{"content": content} | candidate], "usageMetadata": counts}
            return event(data).replace("\n", "\r\n")

        thoughts = usage.output // 2 if reply.thinking else 0
        spent = {"candidatesTokenCount": usage.output - thoughts, "thoughtsTokenCount": thoughts}
        return (
            [chunk({"text": piece, "thought": True}, counts) for piece in pieces(reply.thinking)],
            [chunk({"text": piece}, counts) for piece in pieces(reply.text)],
            [chunk({"text": ""}, counts | spent, finishReason=self.stops[reply.stop])],
        )

    def error_body(self, fault: str, status: int, code: str, message: str) -> Json:
        error: Json = {"code": status, "message": message, "status": code}
        if fault in self.details:
            kind, members = self.details[fault]
            error["details"] = [{"@type": f"type.googleapis.com/google.rpc.{kind}"} | members]
        return {"error": error}

    def stream_error(self) -> str:
        """Bare, and over several lines."""
        return json.dumps(self.error("overloaded")[1], indent=2) + "\n"


WIRES: dict[str, Wire] = {wire.name: wire for wire in (OpenAI(), Anthropic(), Gemini())}
