"""The providers' official Python SDKs as the authority on the protocols. They must understand the
loopback servers, and must send, given our requests as arguments, exactly what we sent."""

import json
import re
from dataclasses import replace

import pytest
from model_server import KEY, ModelServer, Reply, Usage, answer_batch

TEXT = 'Use "×":\n```c\nint f(void);\n```\n'
FULL = Reply(TEXT, thinking="Let me think about it.", usage=Usage(900, 700, 51))
LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("ANTHROPIC_AUTH_TOKEN", "GOOGLE_GENAI_USE_VERTEXAI"):
        monkeypatch.delenv(name, raising=False)


def sdk(module):
    return pytest.importorskip(module, reason="pip install openai anthropic google-genai")


def check_types(params, bodies):
    """The SDKs pass nested arguments on unseen, so hold them to the types that they declare."""
    adapter = sdk("pydantic").TypeAdapter(params)

    def unroll(value):  # iterables are validated only as they are read
        if hasattr(value, "to_dict"):  # a union may also offer the type of a response
            value = value.to_dict()
        if isinstance(value, dict):
            return {key: unroll(member) for key, member in value.items()}
        return [*map(unroll, value)] if hasattr(value, "__next__") or type(value) is list else value

    for body in bodies:
        assert unroll(adapter.validate_python(body)) == body  # unknown members would be dropped


def ours(ask, server, efforts):
    for effort in efforts:
        ask(server, "kernel: why?", shared=len("kernel:"), effort=effort, max_tokens=4000)
    return list(server.requests)


def assert_same(ours, theirs, *headers):
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    for name in ("content-type", *headers):
        assert ours.headers[name] == theirs.headers[name]


def test_openai(ask):
    openai = sdk("openai")
    chat = openai.types.chat
    with ModelServer("openai", [FULL]) as server:
        client = openai.OpenAI(api_key=KEY, base_url=server.url, max_retries=0)
        requests = ours(ask, server, [None, *LEVELS])
        for request in requests:
            chunks = list(client.chat.completions.create(**request.body))
            assert_same(request, server.requests[-1], "authorization")
        params = chat.completion_create_params.CompletionCreateParamsStreaming
        check_types(params, [request.body for request in requests])

        for chunk in chunks:
            chat.ChatCompletionChunk.model_validate(chunk.to_dict())
        assert "".join(c.choices[0].delta.content or "" for c in chunks[:-1]) == TEXT
        usage = chunks[-1].usage
        assert (usage.prompt_tokens, usage.completion_tokens) == (900, 51)
        assert usage.prompt_tokens_details.cached_tokens == 700

        def read(reply):
            server.script = [reply]
            with client.chat.completions.stream(model="m", messages=messages, max_tokens=9) as s:
                return s.until_done().current_completion_snapshot.choices[0]

        messages = requests[0].body["messages"]
        assert read(Reply(TEXT, stop="truncated")).finish_reason == "length"
        assert read(Reply("No.", stop="refused")).message.refusal == "No."
        for fault, error, code in [
            ("bad_key", openai.AuthenticationError, "invalid_api_key"),
            ("quota", openai.RateLimitError, "insufficient_quota"),
            ("unknown_model", openai.NotFoundError, "model_not_found"),
            ("rate_limit", openai.RateLimitError, "rate_limit_exceeded"),
            ("too_long", openai.BadRequestError, "context_length_exceeded"),
            ("overloaded", openai.InternalServerError, "server_error"),
            ("stream_error", openai.APIError, "server_error"),
        ]:
            with pytest.raises(error) as caught:
                read(Reply(TEXT, fault=fault))
            assert caught.value.code == code


def test_openai_batch(ask, project):
    openai = sdk("openai")
    folder = project.root / "tray"
    ask("batch:tray", batch_model="m", effort="high", status=75)
    url = json.loads((folder / "requests.jsonl").read_text())["url"]
    batch = {"endpoint": url, "completion_window": "24h", "input_file_id": "f"}
    check_types(openai.types.BatchCreateParams, [batch])

    (request,) = answer_batch(folder, [FULL])
    chat = openai.types.chat
    check_types(chat.completion_create_params.CompletionCreateParamsNonStreaming, [request.body])
    body = json.loads((folder / "results-1.jsonl").read_text())["response"]["body"]
    assert chat.ChatCompletion.model_validate(body).choices[0].message.content == TEXT


def test_anthropic(ask):
    anthropic = sdk("anthropic")
    with ModelServer("anthropic", [FULL]) as server:
        client = anthropic.Anthropic(api_key=KEY, base_url=server.url, max_retries=0)
        requests = ours(ask, server, [None, "2000", *LEVELS])
        events = sdk("pydantic").TypeAdapter(anthropic.types.RawMessageStreamEvent)
        for request in requests:
            for event in client.messages.create(**request.body):
                events.validate_python(event.to_dict())
            theirs = server.requests[-1]
            # The SDKs for later versions of the API than ours put the key in another header.
            same_version = theirs.headers["anthropic-version"] == "2023-06-01"
            assert_same(request, theirs, *["x-api-key", "anthropic-version"] * same_version)
        params = anthropic.types.message_create_params.MessageCreateParamsStreaming
        check_types(params, [request.body for request in requests])

        def read(reply):
            server.script = [reply]
            messages = requests[0].body["messages"]
            with client.messages.stream(model="m", messages=messages, max_tokens=9) as stream:
                return stream.get_final_message()

        message = read(FULL)
        assert (message.content[0].thinking, message.content[1].text) == (FULL.thinking, TEXT)
        usage = message.usage
        assert (usage.input_tokens, usage.cache_read_input_tokens) == (200, 700)
        assert (usage.output_tokens, message.stop_reason) == (51, "end_turn")
        assert read(Reply(TEXT, stop="truncated")).stop_reason == "max_tokens"
        assert read(Reply(stop="refused")).stop_reason == "refusal"
        for fault, error in [
            ("bad_key", anthropic.AuthenticationError),
            ("quota", anthropic.RateLimitError),
            ("unknown_model", anthropic.NotFoundError),
            ("rate_limit", anthropic.RateLimitError),
            ("too_long", anthropic.BadRequestError),
            ("overloaded", anthropic.APIStatusError),
            ("stream_error", anthropic.APIStatusError),
        ]:
            with pytest.raises(error) as caught:
                read(Reply(TEXT, fault=fault))
            anthropic.types.ErrorResponse.model_validate(caught.value.body)


@pytest.mark.filterwarnings("error:.*is not a valid")  # how this SDK takes an unknown enum value
def test_gemini(ask):
    genai = sdk("google.genai")
    with ModelServer("gemini", [FULL]) as server:
        options = {"base_url": server.url, "api_version": "v1beta"}
        client = genai.Client(api_key=KEY, http_options=options)

        def read(reply, body):
            server.script = [reply]
            config = body["generationConfig"] | {"systemInstruction": body["systemInstruction"]}
            return list(
                client.models.generate_content_stream(
                    model="test-model", contents=body["contents"], config=config
                )
            )

        for request in ours(ask, server, [None, "2000", *LEVELS]):
            chunks = read(FULL, request.body)
            theirs = server.requests[-1]
            # Protocol buffers take a field's name in either case, and the SDK mixes them.
            text = re.sub(
                r'_(\w)(?=\w*":)', lambda found: found[1].upper(), json.dumps(theirs.body)
            )
            assert_same(request, replace(theirs, body=json.loads(text)), "x-goog-api-key")

        assert "".join(chunk.text or "" for chunk in chunks) == TEXT
        usage = chunks[-1].usage_metadata
        assert (usage.prompt_token_count, usage.cached_content_token_count) == (900, 700)
        assert usage.candidates_token_count + usage.thoughts_token_count == 51
        reasons = genai.types.FinishReason
        for stop, reason in [("truncated", reasons.MAX_TOKENS), ("refused", reasons.SAFETY)]:
            assert read(Reply(stop=stop), request.body)[-1].candidates[0].finish_reason == reason
        for fault, error, words in [
            ("bad_key", genai.errors.ClientError, "400 INVALID_ARGUMENT"),
            ("quota", genai.errors.ClientError, "429 RESOURCE_EXHAUSTED"),
            ("unknown_model", genai.errors.ClientError, "404 NOT_FOUND"),
            ("rate_limit", genai.errors.ClientError, "429 RESOURCE_EXHAUSTED"),
            ("too_long", genai.errors.ClientError, "400 INVALID_ARGUMENT"),
            ("overloaded", genai.errors.ServerError, "503 UNAVAILABLE"),
            ("stream_error", genai.errors.ServerError, "503 UNAVAILABLE"),
        ]:
            with pytest.raises(error, match=words):
                read(Reply(TEXT, fault=fault), request.body)
