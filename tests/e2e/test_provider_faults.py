"""What goes wrong with a service: which faults pass, which cost a question, which stop the run."""

import json
import socket
import threading
import time
from email.utils import formatdate

import pytest
from model_server import PROTOCOLS, ModelServer, Reply, Usage

each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
TEXT = "A long enough answer to be broken off in the middle."


def bad_request(message, **members):
    return Reply(raw=(400, json.dumps({"error": {"message": message} | members})))


@each_protocol
def test_faults_that_pass_are_retried_and_announced(ask, protocol):
    faults = [Reply(fault=fault) for fault in ("rate_limit", "overloaded", "gateway")]
    with ModelServer(protocol, [*faults, Reply(TEXT, usage=Usage(30, 0, 9))]) as server:
        asked = ask(server)
    assert (asked.only["text"], asked.only["input"], asked.only["output"]) == (TEXT, 30, 9)
    for words, note in zip(("HTTP 429: Rate", "Overloaded", "HTTP 502"), asked.notes, strict=True):
        assert words in note and "asking again" in note


@each_protocol
def test_a_broken_stream_is_asked_again_and_both_tries_are_counted(ask, protocol):
    faults = ("stream_error", "cut", "no_end")
    seen = set()

    def script(request):
        fault = None if request.user in seen else request.user
        seen.add(request.user)
        return Reply(TEXT, fault=fault, usage=Usage(30, 0, 20))

    with ModelServer(protocol, script) as server:
        asked = ask(server, *faults)
    assert asked.texts() == dict.fromkeys(faults, TEXT)
    assert any("Overloaded" in note for note in asked.notes)
    for fault, answer in asked.answers.items():
        first, second = (each.max_tokens for each in server.requests if each.user == fault)
        assert first - second == answer["output"] - 20 > 0
        assert answer["input"] > 30 and answer["estimated"]


def test_a_silent_stream_is_given_up_and_asked_again(ask):
    with ModelServer("openai", [Reply(TEXT, fault="silence"), TEXT]) as server:
        asked = ask(server, timeout=0.5)
    assert asked.only["text"] == TEXT and "nothing arrived for 500 ms" in asked.notes[0]


def test_an_answer_that_keeps_breaking_off_fails_alone(ask):
    def script(request):
        return Reply(TEXT, fault="stream_error" if request.user == "unlucky" else None)

    with ModelServer("openai", script) as server:
        answers = ask(server, "unlucky", "lucky").answers
    assert (answers["unlucky"]["stop"], answers["unlucky"]["text"]) == ("failed", "")
    assert answers["lucky"]["stop"] == "done" and len(server.requests) == 4


@each_protocol
def test_a_prompt_that_is_too_long_fails_alone(ask, protocol):
    with ModelServer(protocol, [Reply(fault="too_long"), TEXT]) as server:
        answers = ask(server, "long", "short", concurrency=1).answers
    assert answers["long"]["stop"] == "failed" and "HTTP 400" in answers["long"]["reason"]
    assert (answers["long"]["input"], answers["short"]["text"]) == (0, TEXT)


@each_protocol
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("bad_key", ": Incorrect API key provided"),
        ("quota", "HTTP 429: You exceeded your current quota"),
        ("unknown_model", "HTTP 404: The model does not exist"),
    ],
)
def test_a_fatal_fault_stops_at_once_with_the_providers_words(ask, protocol, fault, words):
    with ModelServer(protocol, [Reply(fault=fault)]) as server:
        asked = ask(server, "a", "b", concurrency=1, status=1)
    assert f"{protocol}:test-model: HTTP 4" in asked.error and words in asked.error
    assert (asked.end, asked.answers, len(server.requests)) == ("failed", {}, 1)


def test_an_answer_under_way_survives_a_fatal_fault(ask):
    gate = threading.Event()

    def script(request):
        return Reply(TEXT, gate=gate) if request.user == "paid" else Reply(fault="quota")

    def watch(line):
        if line["kind"] == "progress" and line["running"] == 1:
            gate.set()

    with ModelServer("openai", script) as server:
        asked = ask(server, "paid", "refused", "never", concurrency=2, watch=watch, status=1)
    assert asked.texts() == {"paid": TEXT} and len(server.requests) == 2


def test_a_lasting_outage_stops_the_run(ask):
    with ModelServer("openai", [Reply(fault="overloaded")]) as server:
        asked = ask(server, status=1)
    assert "HTTP 503: Overloaded (given up at try 8)" in asked.error
    assert (asked.end, len(server.requests)) == ("failed", 8)


@pytest.mark.parametrize("headers", [{"Retry-After": "0.7"}, {"retry-after-ms": "700"}])
def test_no_question_is_asked_before_retry_after(ask, headers):
    times = []

    def script(request):
        times.append(time.monotonic())
        return Reply(fault="rate_limit", headers=headers) if len(times) == 1 else TEXT

    with ModelServer("openai", script) as server:
        asked = ask(server, "a", "b", concurrency=1)
    assert times[1] - times[0] >= 0.7 and "in 0.7 s" in asked.notes[0]


@pytest.mark.parametrize(
    ("headers", "words"),
    [
        ({"Retry-After": "3600"}, "a wait of 3600 s"),
        ({"Retry-After": formatdate(time.time() + 86400, usegmt=True)}, "a wait of 8"),
        ({"x-should-retry": "false"}, "Rate limit reached"),
    ],
    ids=["seconds", "date", "told"],
)
def test_a_server_that_wants_no_retry_soon_gets_none(ask, headers, words):
    with ModelServer("openai", [Reply(fault="rate_limit", headers=headers)]) as server:
        assert words in ask(server, status=1).error
    assert len(server.requests) == 1


def test_the_token_limit_is_renamed_for_a_server_that_asks_for_it(ask):
    complaint = bad_request("Use 'max_completion_tokens' instead", code="unsupported_parameter")
    with ModelServer("openai", lambda r: complaint if "max_tokens" in r.body else TEXT) as server:
        assert ask(server, "a", "b", concurrency=1).texts() == {"a": TEXT, "b": TEXT}
    assert [each.body.get("max_completion_tokens") for each in server.requests] == [
        None,
        1000,
        1000,
    ]


def test_a_token_limit_that_the_context_cannot_hold_is_lowered(ask):
    complaint = bad_request("'max_tokens' is too large. The maximum context length is 8192")
    with ModelServer("openai", lambda r: complaint if r.max_tokens > 5000 else TEXT) as server:
        assert ask(server, max_tokens=16000).only["text"] == TEXT
    assert [each.max_tokens for each in server.requests] == [16000, 8000, 4000]


def test_a_url_of_something_else_is_reported(ask):
    with ModelServer("openai", [Reply(raw=(200, "<html>\x1b[2JWelcome</html>"))]) as server:
        assert "not a model's answer: <html>?[2JWelcome" in ask(server, status=1).error
        without_version = server.url.removesuffix("/v1")
        asked = ask(server, base_url=without_version, status=1)
    assert f"HTTP 404: 404 page not found (from {without_version})" in asked.error


def test_endless_headers_are_cut_off(ask):
    headers = {f"X-Filler-{number}": "x" * 8000 for number in range(35)}
    with ModelServer("openai", [Reply(raw=(200, ""), headers=headers)]) as server:
        assert "over the limit of 256 KiB" in ask(server).only["reason"]


def test_a_host_that_cannot_be_reached_is_told_apart(ask):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        asked = ask("openai:m", "a", "b", base_url=url, status=1)
    assert (asked.end, asked.answers) == ("unreachable", {})
    assert f"cannot reach {url}" in asked.error
